"""The fields of a file of requests, and guessing which of a sheet's own columns holds each."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import lru_cache

from triage.intake.importing import outcomes, values
from triage.tables import fold

PAST_CLIENT_FIELDS = {
    "id": "The request's id",
    "received": "The date received",
    "client_name": "Full name",
    "first_name": "First or middle name",
    "surname": "Surname",
    "former_names": "Former or other names",
    "other_party": "The other party's name",
    "other_parties": "Further parties",
}
FIELDS = {
    "text": "The story",
    **PAST_CLIENT_FIELDS,
    "phone": "Phone number",
    "email": "E-mail address",
    "language": "Preferred language",
    "outcome": "Status or outcome",
    "closed": "Closed, or date closed",
    "groups": "Demographic groups",
    "areas": "Labels: all its areas",
    "consent": "Consent to training",
    "refusal": "Consent: only a no counts",
}
# Several columns may fill one of these, and are read from left to right.
JOINED = {"text", "client_name", "first_name", "phone", "outcome", "groups"}
JOINED |= {"former_names", "other_parties"}
# A column of this name may be anything, so these go through the guessing like any other header.
_GUESSED_ONLY = {"first_name", "surname", "closed", "refusal"}
NAMED = [field for field in FIELDS if field not in _GUESSED_ONLY]

_CASE = "(?:request|enquiry|inquiry|intake|case|matter|file|ticket|application|submission|referral)"
_NUMBER = "(?:id|no|nr|num|number)"
_WHEN = "date(?: ?(?:and )?time)?"
_WHO = "(?:client|applicant|caller|customer|enquirer|person)"
_SIDE = "(?:other|opposing|adverse|counter) ?(?:party|side)"
# Each field's headers, the surest first. A header must match whole, so that the other party's
# phone is not taken for the client's.
_HEADERS = {
    "id": [
        f"(?:our |{_CASE} )?ref(?:erence)?(?: {_NUMBER}| code)?|{_CASE} ?{_NUMBER}",
        f"(?:record|response|unique|entry|job) {_NUMBER}|id {_NUMBER}|uu?id|{_CASE}",
    ],
    "received": [
        f"(?:{_WHEN} |when )?(?:{_CASE} )?(?:received|rec ?v?d)(?: {_WHEN}| on| at)?",
        f"(?:date (?:of )?)(?:first |initial )?(?:{_CASE}|contact|call)"
        f"|(?:first )?(?:{_CASE}|contact|call) date",
        "(?:date )?(?:submitted|lodged|opened|created|logged|contacted)(?: date| on| at)?"
        f"|(?:open|entry|lodgement) date|date in|{_WHEN}|time ?stamp|start time",
    ],
    "client_name": [f"(?:full )?name(?: of (?:the )?{_WHO})?|{_WHO}(?: name)?"],
    "first_name": ["(?:first|given|fore|christian|middle) ?names?(?: s)?|first|fname"],
    "surname": ["(?:sur|last|family) ?name|last|lname"],
    "former_names": [
        "(?:former|previous|other|maiden) names?(?: s)?|alias(?:es)?|aka|also known as"
    ],
    "other_party": [
        f"(?:name of (?:the )?)?{_SIDE}(?: s| ies)?(?: name)?|opponent|respondent|against"
    ],
    "other_parties": ["(?:other|further|opposing|related|adverse) parties(?: names)?"],
    "phone": [
        "(?:(?:best|safe|home|work|main|phone|mobile|cell|daytime) )?(?:contact )?"
        f"(?:phone|telephone|tel|ph|mobile|mob|cell|landline)(?: {_NUMBER}| \\d)?"
        "|(?:best )?contact (?:no|number)"
    ],
    "email": ["e ?mail(?: address)?"],
    "language": [
        "(?:(?:preferred|main|first|primary|home|spoken|interpreter) )?lang(?:uage)?"
        "(?: spoken| preferred| preference| required| needed)?(?: at home)?"
    ],
    "outcome": [
        f"(?:(?:{_CASE}|final|current) )?(?:status|outcome|result|disposition|resolution)"
        f"|outcome of (?:the )?{_CASE}|stage"
        "|clos(?:ed?|ure|ing) (?:reason|code)|reason (?:for )?clos(?:ed|ure|ing)"
        "|open (?:or )?closed"
    ],
    "closed": [
        f"(?:date (?:of )?|is )?(?:{_CASE} )?(?:closed?|closure|finali[sz]ed)(?: date| on| at)?"
    ],
    "groups": ["(?:(?:demographic|priority|equity)(?: client)? )?group(?:s| s)?|demographics?"],
    "refusal": [
        "(?:(?:research|training|data) )?consent(?:ed|s)?(?: given| obtained| status)?"
        "(?: (?:to|for) (?:research|training|annotation|use)[\\w ]*)?"
    ],
}
_PATTERNS = {field: [*map(re.compile, patterns)] for field, patterns in _HEADERS.items()}
_WHOSE = re.compile(
    r"^(?:what is )?(?:client|applicant|customer|caller|contact|your|their)s?(?: s)? "
)
_STORY = re.compile(r"\b(?:story|narrative|what happened)\b")
_MAY_BE_STORY = re.compile(
    r"\b(?:descri(?:be|ption)|details?|summary|problems?|issues?|enquiry|inquiry|query|question"
    r"|request|message|situation|facts|background|body|content|text|help|complaint)\b"
)
_NOTES = re.compile(r"\b(?:notes?|comments?)\b")
_NOT_THEIRS = re.compile(
    r"lawyer|solicitor|staff|worker|officer|volunteer|other|oppos|refer|owner|assign|\bby\b|agen"
    r"|emergency|kin|landlord|employer|respondent|party|firm|service|carer|support|fax|unsafe|not"
    r"|advi[cs]e|outcome|action|clos"
)
_LIKE_A_STORY = re.compile(r"\b(?:i|my|me)\b|@|[.!]$")
_A_SENTENCE = 4


def _words(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b)", " ", header).replace("#", " no ")
    # What stands in brackets is advice, such as (dd/mm/yyyy), unless it says whose it is.
    spaced = re.sub(
        r"\([^()]*\)", lambda it: it[0] if _NOT_THEIRS.search(fold(it[0])) else "", spaced
    )
    return " ".join(re.findall(r"[^\W_]+", fold(spaced))).removesuffix(" y n")


@lru_cache(4096)
def _by_header(header: str) -> tuple[int, str] | None:
    """How sure it is, from 0 up, and the field."""
    words = _words(header)
    for spelling in (words, _WHOSE.sub("", words)):
        for field, patterns in _PATTERNS.items():
            for rank, pattern in enumerate(patterns):
                if pattern.fullmatch(spelling):
                    return rank, field
    return None


def is_likely(header: str) -> bool:
    """Whether a cell reads like a header in a file of requests."""
    if not 0 < len(header) <= 60:
        return False
    words = _words(header)
    brief = len(words.split()) <= 3 and (_STORY.search(words) or _MAY_BE_STORY.fullmatch(words))
    return bool(brief or words in FIELDS or _by_header(header))


def is_headerless(headers: Sequence[str]) -> bool:
    """Whether the first row is someone's request, which must be neither lost nor repeated."""
    told = (len(it) > 200 or _LIKE_A_STORY.search(fold(it)) for it in headers if "?" not in it[-3:])
    return any(told) and not any(map(is_likely, headers))


def guess(
    samples: Mapping[str, Sequence[str]], wanted: Container[str], areas: Container[str]
) -> dict[str, str]:
    """The field of each column that seems to hold a `wanted` one. `samples` has its first cells.

    It never gives `consent`, since only a person may say what was consented to.
    """
    found: dict[str, str] = {}
    ranked = sorted(
        (rank[0], at, header, rank[1])
        for at, header in enumerate(samples)
        if len(header) < 200 and (rank := _by_header(header))
    )
    for _, _, header, field in ranked:
        several = field in JOINED and field != "client_name"
        is_open = field in wanted and (several or field not in found.values())
        if is_open and _fits(field, samples[header]):
            found[header] = field
    if {"first_name", "surname"} <= {*found.values()}:
        found = {header: field for header, field in found.items() if field != "client_name"}
    for field, columns in _by_values(samples, found, areas):
        if field in wanted and field not in found.values() and len(columns) == 1:
            found[columns[0]] = field
    if "text" in wanted and (story := _story({h: c for h, c in samples.items() if h not in found})):
        found[story] = "text"
    return found


def _most(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    return sum(1 for cell in cells if test(cell)) > len(cells) / 2


def _fits(field: str, cells: Sequence[str]) -> bool:
    """A column headed “Mobile” may hold yes and no, and one headed “Request” the story."""
    tests: dict[str, Callable[[str], object]] = {
        "id": lambda cell: len(cell.split()) <= 2 and re.search(r"\d|^[A-Z-]+$", cell),
        "received": lambda cell: re.search(r"\d", cell),
        "phone": lambda cell: re.search(r"\d{3}", cell),
        "email": lambda cell: "@" in cell,
        "client_name": lambda cell: not re.fullmatch(r"\S*\d\S*|(?i:yes|no|y|n)", cell),
    }
    return not cells or _most(cells, tests.get(field, bool))


def _by_values(
    samples: Mapping[str, Sequence[str]], taken: Container[str], areas: Container[str]
) -> Iterator[tuple[str, list[str]]]:
    """Dates are left out: one of birth, or of a hearing, looks like any other."""
    rest = {header: cells for header, cells in samples.items() if cells and header not in taken}
    theirs = [header for header in rest if not _NOT_THEIRS.search(_words(header))]
    yield "email", [it for it in theirs if _most(rest[it], values.EMAIL.fullmatch)]
    yield "phone", [it for it in theirs if _most(rest[it], values.DIALLED.fullmatch)]
    yield "outcome", [it for it in rest if _most(rest[it], outcomes.PLAIN_STATUS.fullmatch)]
    # Labels take a request out of the queue, so only an annotation tool's own column gives them.
    labels = [it for it in rest if _words(it) in ("label", "labels")]
    yield "areas", [it for it in labels if _most(rest[it], lambda cell: _names_one(cell, areas))]


def _names_one(cell: str, areas: Container[str]) -> bool:
    return any(fold(name) in areas for name in values.split_areas(cell, areas))


def _story(samples: Mapping[str, Sequence[str]]) -> str | None:
    """One that is called a story, or else the longest of the likeliest that hold sentences."""

    def length(header: str) -> float:
        cells = samples[header]
        return sum(max(len(it.split()), len(it.encode()) / 8) for it in cells) / (len(cells) or 1)

    def called(pattern: re.Pattern[str]) -> list[str]:
        spelled = ((header, _words(header)) for header in samples)
        return [it for it, words in spelled if pattern.search(words) and not _is_staffs(words)]

    unnamed = [it for it in samples if len(it.split()) <= 4 or "?" in it or it.endswith(":")]
    told = [
        [header for header in headers if length(header) >= _A_SENTENCE]
        for headers in (called(_MAY_BE_STORY), called(_NOTES), unnamed)
    ]
    choices = (called(_STORY), *told, called(_MAY_BE_STORY))
    return next((max(headers, key=length) for headers in choices if headers), None)


def _is_staffs(words: str) -> bool:
    return len(words.split()) <= 4 and bool(re.search("advice|outcome|action|clos|staff", words))
