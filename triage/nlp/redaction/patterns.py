"""The details that regular expressions find: contacts, dates and identifying numbers.

Every repetition in a pattern is bounded, or possessive and anchored at the start of a word, so
that matching takes linear time.
"""

from collections.abc import Iterator

import phonenumbers
import regex

from triage.nlp.numerals import TEENS, UNITS
from triage.nlp.redaction.english import COUNTING, MONTHS, TENS
from triage.nlp.redaction.spans import Span


def pattern(source: str) -> regex.Pattern:
    """Compiled to ignore case, and the layout of the source."""
    return regex.compile(source, regex.IGNORECASE | regex.VERBOSE)


def either(words: str) -> str:
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})"


def matches(compiled: regex.Pattern, text: str, kind: str) -> Iterator[Span]:
    return (Span(match.start(), match.end(), kind) for match in compiled.finditer(text))


_CURRENCY = pattern(r"(?:\p{Sc}|\b(?:aud|usd|nzd|eur|gbp))[ ]?$")
_PAYING = either(
    """owe owes owed owing pay pays paid paying cost costs charged fined worth earn earns earned
    lent loaned borrowed spent stole quoted salary loan debt bond rent deposit refund wants"""
)
_FILLER = either("me us him her them of is was about around over nearly almost only another back")
_MONEY_TALK = pattern(rf"\b{_PAYING}[ ](?:{_FILLER}[ ]){{0,3}}$")
_MEASURES = either(
    """dollars? bucks euros? pounds aud usd grand k pw bond cash kms? kilometres miles kg metres
    hours? hrs days? weeks? months? years? yrs times people"""
)
_UNIT = pattern(rf"[ ]?(?:%|\p{{Sc}}|(?:(?:an?|per|each)[ ])?(?:{_MEASURES}|fortnight)\b)")


def _before(text: str, start: int) -> str:
    """The few words that lead up to a position."""
    return text[max(start - 48, 0) : start]


def is_amount(text: str, start: int, end: int) -> bool:
    """Whether a sign or unit shows that a number is money or a measure."""
    return bool(_CURRENCY.search(_before(text, start)) or _UNIT.match(text, end))


def follows_money_talk(text: str, start: int) -> bool:
    return bool(_MONEY_TALK.search(_before(text, start)))


_ENDINGS = either("com net org edu gov info biz io co au nz uk")
_PROVIDERS = either(r"g\s?mail hotmail outlook yahoo icloud bigpond optusnet iinet protonmail")
_DOT = r"(?:\.|[ ]\.[ ]|[ ]?[(\[]dot[)\]][ ]?|[ ]dot[ ])"
_JOINT = rf"(?:{_DOT}|[ ](?:underscore|dash|hyphen)[ ]|[ ](?=\d))"
_DIGIT_WORD = either(f"zero oh {COUNTING}")
_PART = r"[\w%+'-]{1,64}+"
_MAILBOX = rf"(?<![\w%+-])(?=\w){_PART}(?:{_JOINT}{_PART}){{0,5}}(?:[ ]{_DIGIT_WORD}){{0,4}}"
_HOST = r"[\w-]{1,63}+"
_DOMAIN = rf"{_HOST}(?:{_DOT}{_HOST}){{0,3}}{_DOT}{_ENDINGS}\b"

_EMAIL = pattern(
    rf"""{_MAILBOX}(?:
        @{_HOST}(?:\.{_HOST}){{0,5}}(?:{_DOT}{_ENDINGS}\b){{0,2}}
      | (?:[ ]?@[ ]?|[ ]?[(\[]at[)\]][ ]?|[ ]at[ ])
        (?:(?!www){_DOMAIN}|{_PROVIDERS}(?:[ ]{_ENDINGS}){{0,2}}\b)
    )
    | \b[\w.]{{2,64}}?at{_PROVIDERS}(?:(?:dot|\.){_ENDINGS}){{1,2}}\b"""
)
_PATH = r"""[^\s<>"]{0,2000}[^\s<>".,;:!?)\]']"""
_LINK = pattern(
    rf"""(?:https?://|\bwww\.){_PATH}
    | (?<![\w-]){_HOST}(?:(?:\.|[ ]dot[ ]){_HOST}){{0,3}}(?:\.|[ ]dot[ ]){_ENDINGS}\b(?:/{_PATH})?
    | (?<![\w@])(?:@|/?u/)(?=\d{{0,30}}[a-z_]{{3}})\w{{3,40}}(?:\.\w{{1,30}}){{0,3}}
    | \b(?:user[ ]?name|handle)(?:[ ]is|:)[ ]\K[\w.]{{2,40}}\w
    | (?<![\w.])[a-z][a-z\d.]{{0,30}}_[\w.]{{0,30}}\w"""
)
_SPELLED = pattern(
    r"""(?<![\w'’.])(?:
        \p{L}(?:(?:[ ,.]{1,2}\p{L}\b){3,40}|(?:[ ]?-[ ]?\p{L}\b){2,40})(?!['’])
      | (?![ap]\.m|p\.[os]|e\.g|i\.[de]|t\.v|o\.k|d\.o\.b|u\.[ks])(?-i:\p{Lu}(?:\.\p{Lu}\b){1,2})
        (?:\.(?=,|[ ](?-i:\p{Ll})))?
    )"""
)


def find_contacts(text: str) -> Iterator[Span]:
    """E-mail addresses, links and handles, however written, and names given letter by letter."""
    yield from matches(_EMAIL, text, "email")
    yield from matches(_LINK, text, "link")
    yield from matches(_SPELLED, text, "person")


_COUNT = rf"(?:{either(TENS)}(?:[ -]{either(UNITS)})?|{either(TEENS)}|{either(UNITS)})"
_ORDINALS = either(
    """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    \\w{3,5}teenth twentieth thirtieth"""
)
_ORDINAL = rf"(?:[0-3]?\d(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -]?)?{_ORDINALS})"
_DAY = rf"(?:{_ORDINAL}|[0-3]?\d(?!\d))"
_SHORT = "jan feb mar apr jun jul aug sep sept oct nov dec"
_MISSPELT = "janurary januray febuary feburary apirl agust augest septmber ocotber novmber decmber"
_MONTH = either(f"{MONTHS} {_SHORT} {_MISSPELT}")
_PLAIN_MONTH = either(f"{MONTHS} {_MISSPELT}".replace("march", "").replace("may", ""))
_YEAR = rf"""(?:(?:18|19|20)\d\d(?!\d)|['’]\d\d\b
    |(?:nineteen|twenty|two[ ]thousand(?:[ ]and)?)[ ](?:oh[ ])?{_COUNT}\b)"""
_GAP = r"[\s,./-]{0,3}"
_TIME = r"(?:[T ]\d\d?:\d\d(?::\d\d)?)?"
_WEEKDAY = either("monday tuesday wednesday thursday friday saturday sunday")

_DAYS = rf"(?:{_DAY}(?:[ ]?(?:and|to|or|[,&/-])[ ]?)){{0,3}}{_DAY}"

_DATE = pattern(
    rf"""(?:\b{_WEEKDAY},?[ ](?:the[ ])?)?(?:
        (?<![\d$]|\d[.,])(?:\b|(?=\d)){_DAYS}(?:[ ]of[ ]|[ ./-]?)(?!may[ ](?:be|have|not)\b)
        {_MONTH}(?![a-z])(?:{_GAP}{_YEAR}|[/-]?\d\d\b)?
      | \b{_MONTH}\.?[ ]?(?:the[ ])?{_DAY}(?![a-z])(?:{_GAP}{_YEAR})?
      | \b{_MONTH}(?:[ ]of)?{_GAP}{_YEAR}
      | (?<![\d$]|\d[./-])(?:
          (?:19|20)\d\d(?P<y>[/.-])[01]?\d(?P=y)[0-3]?\d
        | [0-3]?\d(?P<d>[ ]?[/.-][ ]?)[0-3]?\d(?P=d)(?:19|20)?\d\d
        | [01]?\d/(?:19|20)\d\d
      )(?![./-]?\d){_TIME}
    )"""
)
# Pieces of a date, most of which need the words before them to show that they are one.
_FRAGMENT = pattern(
    rf"""\b{_PLAIN_MONTH}\b
    | (?<!every[ ]|each[ ])\b{_WEEKDAY}\b
    | \b\d\d?[.:]\d\d[ ]?[ap]\.?m\b
    | \b(?:in|since|last|next|until|till|from|early|late|mid|by|of)[ -]\K{_MONTH}\b
    | \b(?:on|by|since|until|dated|due)[ ]\K(?!24/7)[0-3]?\d/[0-3]?\d(?![\d/])
    | \b(?:on|by|since|until)[ ]the[ ]\K[0-3]?\d(?:st|nd|rd|th)\b(?![ ](?:floor|day|time))
    | \b(?:born|dob|birth(?:day)?)\W{{1,2}}(?:(?:is|in|on)[ ])?
      \K(?:{_YEAR}|\d\d?[ ]\d\d?[ ]\d{{2,4}}|\d\d\b(?![ ](?:week|month|day)))"""
)
_LONE_YEAR = pattern(
    r"(?<![\w.,/-]|\bact[ ])(?:19|20)\d\d(?:[/–-](?:19|20)?\d\d)?(?!\w|[.,/-]\d|[ ]\d{3})"
)
# Penalties are published, so the exact length of one can be looked up.
_LENGTH = rf"""(?:\d\d?|{_COUNT})(?:[ ]and[ ]a[ ]half)?[ -](?:year|month|week|day|hour)s?
    (?:['’]s?)?"""
_MORE = rf"(?:,?[ ](?:and[ ])?{_LENGTH})"
_TERM = rf"\b{_LENGTH}{_MORE}{{0,2}}"
_PENALTIES = either(
    "sentenced? imprisonment imprisoned jailed detained detention disqualified banned suspension"
)
_EXACT_PERIOD = pattern(
    rf"""{_TERM}(?=[ ](?:(?:of|in)[ ])?(?:imprisonment|prison|jail|gaol|detention|probation))
    | \b{_PENALTIES}(?:[ ]\w{{1,12}}){{0,3}}?[ ](?:to|of|for)[ ]\K{_TERM}
    | \b(?:period|term)[ ]of[ ]\K{_TERM}
    | \b{_LENGTH}[ ]and[ ]{_LENGTH}"""
)
_RANGE_JOINT = pattern(r",?[ ](?:and|to|until|till)[ ](?:on[ ])?|[ ]?[–-][ ]?")


def find_dates(text: str) -> Iterator[Span]:
    """Dates that fix an event in time. Most lengths of time, such as "14 days' notice", stay.

    Spans may overlap or touch. A range, such as "July to December", is all one date.
    """
    spans = [s for form in (_DATE, _FRAGMENT, _EXACT_PERIOD) for s in matches(form, text, "date")]
    for span in matches(_LONE_YEAR, text, "date"):
        if not is_amount(text, span.start, span.end) and not follows_money_talk(text, span.start):
            spans.append(span)
    starts = {span.start for span in spans}
    for span in spans:
        joint = _RANGE_JOINT.match(text, span.end)
        yield Span(span.start, joint.end(), "date") if joint and joint.end() in starts else span


_SEPARATOR = r"(?:[^\S\n]{0,2}[\p{Pd}/][^\S\n]{0,2}|[^\S\n]{1,2}|\.|[ ]?\(|\)[ .-]?)"
_DIGIT_RUN = pattern(
    rf"""(?<!\d)(?!(?<=\d,)\d{{3}}\b)\+?(?:\((?=\+?\d{{1,5}}\))\+?)?
    \d++(?:{_SEPARATOR}\d++(?!,\d{{3}}\b)){{0,40}}+
    (?:[ ]?(?:x|ext\.?)[ ]?\d{{1,6}})?"""
)
# Prices, and ranges or lists of small numbers: "1250.50", "100-200", "10 20 30".
_QUANTITY = pattern(r"\d{1,6}\.\d\d?|[1-9]\d{0,3}0[ ]?[/\p{Pd}][ ]?[1-9]\d{0,3}0|[1-9]\d{1,3}000?")

_SPOKEN = either(rf"zero oh o nought nil {COUNTING} double triple \d{{1,4}}+")
# A digit may be mistyped or dictated wrongly: "sevn", "too", "for".
_MISHEARD = either("[efnstz][a-z]{1,4} won ate hundred dash")
_SPOKEN_RUN = pattern(
    rf"(?<![\w$])(?=[a-z\d]){_SPOKEN}(?:[ ,.-]{{0,2}}(?:{_MISHEARD}[ ])??{_SPOKEN}){{4,40}}\b"
)
_SPOKEN_WORD = pattern(either(f"zero oh double triple {COUNTING}"))

_LABELS = either(
    """number num no nr ref reference id licen[cs]e passport medicare tfn crn abn acn bsb iban
    account acct card policy claim case file matter docket rego registration plates? vin pin
    password postcode zip ssn invoice member(?:ship)? ending ends nos plot"""
)
_LINKING = r"(?:[ ](?:is|was|in|with|number)\b){0,2}+[\s.:\#-]{0,4}"
_CHUNK = r"(?:[a-z]{0,8}\d[a-z\d]{0,30}+|(?-i:[A-Z]{1,4})(?=[ /-]\d))"
_LABELLED = pattern(rf"\b{_LABELS}\b{_LINKING}\K{_CHUNK}(?:(?:[ /.-]|,[ ]){_CHUNK}){{0,20}}")
_SUBSTANTIAL = pattern(r"\d{3}|\d.{1,6}\d|[a-z]{2}\d")
_PLATE = pattern(
    rf"""\b(?:rego|registration|plates?){_LINKING}\K(?!(?:for|was|is|in|on|by|of|and)\b)
    (?:[a-z]{{2,3}}[ -]\d{{2,4}}(?:[ -][a-z]{{2}})?|\d{{3}}[ -][a-z]{{3}})\b"""
)
_CODE = pattern(r"(?<![a-z\d])[a-z\d]++(?:[/-][a-z\d]++){0,8}+")
# Mixtures that everyone uses: "3rd", "24hrs", "2-year-old", "s501", "covid19".
_EVERYDAY = pattern(
    r"""\d{1,4}[a-z]{1,2}|(?:\d{1,4}[/-]?){1,2}[a-z]{3,}(?:[/-][a-z]+)*|[a-z]{1,2}-?\d{1,3}[a-z]?
    |(?:covid|under|over|mid|section|subclass|form|year|grade)-?\d{1,4}[a-z]?
    |(?:\d{1,4}(?:am|pm|k|st|nd|rd|th)?[/-]?){2}"""
)
_WORD_THEN_PHONE = pattern(r"[a-z]{2,}+0\d{9}[a-z]*+|0\d{9}[a-z]{2,}+")
_PHONE_TALK = pattern(r"\b(?:phone|ph|mobile|mob|cell|tel|fax|call|ring|text|contact)\D{0,24}$")
_IPV6 = pattern(r"(?<![\w:])(?:[a-f\d]{0,4}:){4,7}[a-f\d]{1,4}\b")


def find_numbers(text: str) -> Iterator[Span]:
    """Phone numbers and identifying numbers, in digits or in words. Amounts and measures stay.

    Check digits are not tested: a mistyped card or Medicare number still gives most of it away.
    Spans may overlap, and then the earlier has the better kind.
    """
    for match in _CODE.finditer(text):
        if _is_code(match[0]) and not is_amount(text, *match.span()):
            yield Span(match.start(), match.end(), "number")
    for match in _DIGIT_RUN.finditer(text):
        if _identifies(text, *match.span()):
            yield Span(match.start(), match.end(), _number_kind(text, *match.span()))
    for match in _SPOKEN_RUN.finditer(text):
        if _SPOKEN_WORD.search(match[0]) and not is_amount(text, *match.span()):
            yield Span(match.start(), match.end(), _number_kind(text, *match.span()))
    for match in _LABELLED.finditer(text):
        is_whole = _SUBSTANTIAL.search(match[0]) and not _WORD_THEN_PHONE.fullmatch(match[0])
        if is_whole and not is_amount(text, *match.span()):
            yield Span(match.start(), match.end(), _number_kind(text, *match.span()))
    yield from matches(_PLATE, text, "number")
    yield from matches(_IPV6, text, "number")


def _identifies(text: str, start: int, end: int) -> bool:
    found = text[start:end]
    digits = sum(map(str.isdigit, found))
    if digits < 5:
        return False
    if _QUANTITY.fullmatch(found):
        return False
    return digits > 7 or not (is_amount(text, start, end) or follows_money_talk(text, start))


def _is_code(found: str) -> bool:
    letters, digits = sum(map(str.isalpha, found)), sum(map(str.isdigit, found))
    if _WORD_THEN_PHONE.fullmatch(found):
        return False
    return letters > 0 and digits > 1 and len(found) > 4 and not _EVERYDAY.fullmatch(found[:40])


def _number_kind(text: str, start: int, end: int) -> str:
    found = text[start:end].lower()
    if _PHONE_TALK.search(_before(text, start)) or found.startswith(("oh", "zero", "+")):
        return "phone"
    try:
        number = phonenumbers.parse(found, "AU")
    except phonenumbers.NumberParseException:
        return "number"
    is_dialled = found.startswith(("0", "(", "13", "18"))
    return "phone" if is_dialled and phonenumbers.is_valid_number(number) else "number"
