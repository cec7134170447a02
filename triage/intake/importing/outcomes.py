"""Whether a row says that its request is open or closed, and how it ended, in people's words."""

import re
from functools import lru_cache

from triage.tables import fold

OPEN = "open"
OTHER = "other"
REFERRED = "referred"
PLAIN_STATUS = re.compile(r"open|closed\b.{0,40}", re.IGNORECASE)

_CLOSED = (
    r"closed?|closure|completed?|finished|finali[sz]ed|done|resolved|archived|inactive|ended"
    r"|concluded|settled|declined|rejected|cancell?ed|nfa|no further action|turned away"
    r"|unable to (?:assist|help)"
)
# "Intake complete" closes nothing, so the word must be said of the request itself.
_SAYS_CLOSED = re.compile(
    rf"(?:^(?:\d+ )?|\b(?:file|case|matter|request|enquiry|and|now) )(?:{_CLOSED})\b|\bclosed$"
)
_STARTS_CLOSED = re.compile(r"(?:\d+ )?(?:file |case |matter )?(?:closed|archived)\b")
_SAYS_OPEN = re.compile(
    r"\b(?:(?:re ?)?open(?:ed)?|active|^new|pending|in progress|ongoing|current|live|on hold|urgent"
    r"|a?wait(?:ing|list(?:ed)?)?|to (?:do|be|call|review|refer|close)|follow up|call back|booked"
    r"|under review|in review|unresolved|incomplete|(?:un)?(?:assigned|allocated)|needs?"
    r"|(?<!action )required|with (?:a )?(?:lawyer|solicitor)|^accepted"
    r"|left (?:a )?(?:message|voicemail)"
    rf"|not (?:yet )?(?:{_CLOSED}|started|referred|advised))\b"
)
# The keys are the desk's outcomes. The first that matches is the one.
_ENDINGS = {
    "duplicate": r"duplicated?|dupe?",
    "spam": r"spam|junk",
    "conflict": r"(?<!no )conflict(?:ed)?(?! (?:check|clear))|coi",
    "not_legal": r"(?:not|non|no) ?(?:a )?legal(?! aid)",
    "not_eligible": r"(?:not |in)eligible|out(?:side)?(?: of)? (?:our )?(?:area|catchment|scope"
    r"|guidelines|jurisdiction)|over (?:the )?(?:income|means)|(?:does|did) not (?:qualify|meet)"
    r"|failed (?:the )?means",
    "no_capacity": r"(?:no|at|over|lack of) (?:capacity|lawyers?|solicitors?|resources)",
    "no_contact": r"(?:no|lost) contact|(?:could ?n.?t|could not|unable to|can ?not) "
    r"(?:be )?(?:reach|contact)(?:ed)?|uncontactable|unreachable|no (?:answer|response|reply|show)"
    r"|did not (?:attend|respond)",
    "withdrawn": r"withdr[ae]wn?|no longer (?:wants?|needs?|requires?|required|needed)"
    r"|client (?:declined|cancell?ed)|discontinued|abandoned",
    REFERRED: r"referred(?! (?:by|in|from|to us))|referral(?! (?:from|received))|signposted",
    "finished": r"represent(?:ed|ation)|by (?:a )?(?:lawyer|solicitor)|^finished$|pro bono",
    "advised": r"advi[cs]e(?! (?:booked|appointment))|advised|info(?:rmation)?",
}
_PATTERNS = {code: re.compile(rf"\b(?:{pattern})\b") for code, pattern in _ENDINGS.items()}
# These say how a closed request ended, but staff also write them of one that is still open.
_NO_PROOF = re.compile(
    r"no (?:answer|response|reply|show|contact)(?: yet)?|did not \w+|referral|advice|info\w*"
    r"|(?:legal )?represent\w+|pro bono.*"
    r"|.*\b(?:possible|potential|yet|check|seek\w*|want\w*|requested)\b.*"
)


@lru_cache(4096)
def read(cells: tuple[str, ...], is_closed: bool | None, history: bool) -> str:
    """`OPEN`, how it ended, or nothing if the row does not say.

    `cells` are its status and outcome, and `is_closed` what another column says of that. In
    `history`, a row is closed unless it says that it is open.
    """
    said = [" ".join(re.findall(r"[^\W_]+", fold(cell[:300]))) for cell in cells]
    plainly_closed = is_closed or any(map(_STARTS_CLOSED.match, said))
    if is_closed is False or any(_is_open(words, bool(plainly_closed)) for words in said):
        return OPEN
    endings = [
        (code, words) for words in said for code, it in _PATTERNS.items() if it.search(words)
    ]
    ended = any(not _NO_PROOF.fullmatch(words) or "_" in "".join(cells) for _, words in endings)
    if history or is_closed or ended or any(map(_SAYS_CLOSED.search, said)) or said == [OTHER]:
        return endings[0][0] if endings else OTHER
    return ""


def _is_open(words: str, plainly_closed: bool) -> bool:
    """Beside "Closed", an outcome such as "Referred to a new service" does not say open."""
    if plainly_closed:
        return bool(_SAYS_OPEN.fullmatch(words))
    return bool(_SAYS_OPEN.search(words)) and not _PATTERNS["withdrawn"].search(words)
