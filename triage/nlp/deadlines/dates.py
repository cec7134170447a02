"""Dates and lengths of time as people write them, and the days that each could mean.

The patterns read a sentence as `normalise` gives it, so that they can stay simple.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta

from triage.nlp.numerals import CARDINALS, ORDINALS

_ORDINAL = rf"(?:(twenty|thirty)[ -])?({'|'.join(ORDINALS)})(?= of )"
_SPELLINGS = {
    r"(?:christmas|xmas) eve": "24 december",
    r"(?:christmas|xmas) day": "25 december",
    r"boxing day": "26 december",
    r"new year'?s eve": "31 december",
    r"new year'?s day": "1 january",
    r"febuary|feburary": "february",
    r"tomm?orr?ow?|tmrw?|2moro": "tomorrow",
    r"yesturday|yesterdy|yday": "yesterday",
    r"wensday|wendsday|wedensday|weds": "wednesday",
    r"(?<=on )sat|sat(?= \d)": "saturday",
    r"(?<=on )sun|sun(?= \d)": "sunday",
    r"this past": "last",
    r"(this|next) month,? on (the \d\d?(?:st|nd|rd|th))": r"on \2 of \1 month",
    r"(?:this )?coming(?= \w+day)": "next",
}

_NUMBERS = CARDINALS | {"couple": 2, "few": 3}
_UNITS = {
    "d": relativedelta(days=1),
    "w": relativedelta(weeks=1),
    "f": relativedelta(weeks=2),
    "m": relativedelta(months=1),
    "y": relativedelta(years=1),
}
_NUMBER = "|".join(_NUMBERS)
_UNIT = r"(?:hours?|hrs?|days?|weeks?|wks?|fortnights?|months?|mths?|years?|yrs?)\b"
PERIOD = (
    rf"(?:(?<![\d.,$/])\d{{1,3}}|(?:an? )?(?:{_NUMBER})(?:[ -](?:{_NUMBER}|of))?|an?)"
    rf"[ -]?(?:(?:business|working|calendar|clear|more) )?{_UNIT}"
)

_NAMES = parserinfo()
_MONTH_NAMES = "|".join(name.lower() for names in _NAMES.MONTHS for name in reversed(names))
_MONTH = rf"(?P<month>(?!may (?:be|have|not|need|get|lose)\b)(?:{_MONTH_NAMES}))\b"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thur?s?|fri)\b"
_WHICH = "last|this|next"
_NAMED = rf"(?:(?:(?:{_WHICH}) )?{_WEEKDAY},? )?(?:the )?"
_DAY = r"(?<![$£€/])(?<!\d[.,:])(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = rf"(?:(?:,? |-| of )(?P<year>(?:19|20)\d\d(?! {_UNIT})|(?:{_WHICH}) year)\b)?"
_MEASURED = (
    r"(?:of|an?|share|pay|rent|inch|tank|price|way|times?|(?:my|his|her|the) (?:pay|rent|wages?"
    rf"|house|money|bond|time)|\w+ (?:st|street|rd|road|ave|avenue))\b|{_UNIT}"
)
_AFTER_A_DAY = "at|and|but|so|or|i|we|to|in|for|because|which|that|when|with|without|after|\\w+ing"


@dataclass(frozen=True)
class Mention:
    """A date, read as something that has happened (`past`) or is to come (`future`).

    `rough` words name no one day, and are read as early as they can be. `also` is a later past
    reading that is just as likely.
    """

    past: date
    future: date
    rough: bool = False
    also: date | None = None
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class Calendar:
    today: date
    day_first: bool

    def mentions(self, sentence: str) -> list[Mention]:
        """The dates in a sentence, in order. Where two forms overlap, the earlier form wins."""
        mentions = []
        for form, read in _FORMS.items():
            for found in whole_words(form).finditer(sentence):
                start, end = found.span()
                sentence = sentence[:start] + "_" * (end - start) + sentence[end:]
                if mention := read(self, found):
                    mentions.append(replace(mention, start=start, end=end))
        return sorted(mentions, key=lambda mention: mention.start)

    def in_words(self, found: re.Match[str]) -> Mention | None:
        return self._among(self._days(found["year"], _month(found), int(found["day"])))

    def iso(self, found: re.Match[str]) -> Mention | None:
        return self._among(self._days(found[1], int(found[2]), int(found[3])))

    def in_figures(self, found: re.Match[str]) -> Mention | None:
        day, month = int(found["first"]), int(found["second"])
        if not self.day_first:
            day, month = month, day
        year = found.groupdict().get("year")
        return self._among(self._days(year, month, day) or self._days(year, day, month))

    def day_of_month(self, found: re.Match[str]) -> Mention | None:
        months = (self.today + relativedelta(months=n) for n in _steps(found["which"]))
        return self._among(
            _valid_dates((month.year, month.month, int(found["day"])) for month in months)
        )

    def weekday(self, found: re.Match[str]) -> Mention | None:
        day = self._this_week(_NAMES.weekday(found["name"][:3]) or 0)
        before, after = day - timedelta(7), day + timedelta(7)
        if week := found["week"] or found["week_first"]:
            return self._among([day + timedelta(7 * _steps(week)[0])])
        if found["which"] == "last":
            unsure = day < self.today
            return Mention(before, before, rough=unsure, also=day if unsure else None)
        if found["which"] == "next":
            return self._among([day if day > self.today else after])
        if day == self.today:
            return Mention(before, day, rough=True, also=day)
        return self._among([before, day, after])

    def near_day(self, found: re.Match[str]) -> Mention | None:
        ahead = ("tomorrow" in found[0]) - found[0].endswith(("yesterday", "last night"))
        return self._among([self.today + timedelta(ahead * (2 if found["twice"] else 1))])

    def counted(self, found: re.Match[str]) -> Mention:
        sign = -1 if found[0].endswith(("ago", "back", "since")) else 1
        day = shift(self.today, found["period"], sign)
        return Mention(day, day, rough=bool(re.search("few|couple|month", found[0])))

    def week_or_month(self, found: re.Match[str]) -> Mention:
        step = _steps(found["which"] or "this")[0]
        if found["unit"] == "month":
            day = self.today + relativedelta(months=step, day=31 if found["end"] else 1)
        else:
            weekday = 5 if found["unit"] == "weekend" else 4 if found["end"] else 0
            day = self._this_week(weekday) + timedelta(7 * step)
        return Mention(day, day if step else max(day, self.today), rough=not found["end"])

    def part_of_month(self, found: re.Match[str]) -> Mention | None:
        day = {"end": 31, "lat": 20, "mid": 10}.get(found["part"][:3], 1)
        firsts = self._days(found["year"], _month(found), 1)
        mention = self._among([first + relativedelta(day=day) for first in firsts])
        if mention and mention.past.replace(day=1) == self.today.replace(day=1):
            mention = replace(mention, future=self.today)
        return mention and replace(mention, rough=day != 31)

    def _among(self, days: Sequence[date]) -> Mention | None:
        if not days:
            return None
        past = max((day for day in days if day <= self.today), default=days[0])
        return Mention(past, min((day for day in days if day >= self.today), default=days[-1]))

    def _this_week(self, weekday: int) -> date:
        return self.today + timedelta(weekday - self.today.weekday())

    def _days(self, year: str | None, month: int, day: int) -> list[date]:
        if not (year and year.isdecimal()):
            return _valid_dates((self.today.year + step, month, day) for step in _steps(year))
        latest = self.today.year + 10
        in_full = int(year) if len(year) == 4 else latest - (latest - int(year)) % 100
        return _valid_dates([(in_full, month, day)])


@cache
def whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)")


def normalise(words: str) -> str:
    """In lower case, with single spaces, and with named days as figures."""
    words = " ".join(words.lower().replace("’", "'").split())
    for pattern, spelling in _SPELLINGS.items():
        words = whole_words(pattern).sub(spelling, words)
    return whole_words(_ORDINAL).sub(_in_figures, words)


def _in_figures(found: re.Match[str]) -> str:
    return f"{CARDINALS.get(found[1], 0) + ORDINALS[found[2]]}th"


def shift(day: date, period: str, sign: int = 1) -> date:
    """The day that is `period` after `day`, or before it. Business days skip only weekends."""
    words = re.findall(r"\d+|[a-z]+", period)
    count = sum(int(word) if word.isdecimal() else _NUMBERS.get(word, 0) for word in words)
    count = count or int(not words[0].isdecimal())
    if words[-1][0] == "h":
        return day + relativedelta(days=sign * (count // 24))
    if "business" not in words and "working" not in words:
        return day + _UNITS[words[-1][0]] * (sign * count)
    for _ in range(count * (5 if words[-1][0] == "w" else 1)):
        day += relativedelta(days=sign)
        while day.weekday() > 4:
            day += relativedelta(days=sign)
    return day


def _month(found: re.Match[str]) -> int:
    return _NAMES.month(found["month"]) or 0


def _steps(which: str | None) -> tuple[int, ...]:
    return {"last": (-1,), "this": (0,), "next": (1,)}.get((which or "")[:4], (-1, 0, 1))


def _valid_dates(candidates: Iterable[tuple[int, int, int]]) -> list[date]:
    days = []
    for year, month, day in candidates:
        with suppress(ValueError):
            days.append(date(year, month, day))
    return days


_FORMS: dict[str, Callable[[Calendar, re.Match[str]], Mention | None]] = {
    r"((?:19|20)\d\d)[-/](\d\d?)[-/](\d\d?)": Calendar.iso,
    rf"{_NAMED}(?<![$£€/.-])(?P<first>\d\d?)(?P<mark>[/.-])(?P<second>\d\d?)(?P=mark)"
    r"(?P<year>(?:19|20)?\d\d)(?![/.-]\d)": Calendar.in_figures,
    rf"{_NAMED}{_DAY}(?: of |[ -])?{_MONTH}{_YEAR}": Calendar.in_words,
    rf"{_NAMED}{_MONTH}\.? ?(?:the )?{_DAY}\b(?! {_UNIT}|[:.,]\d\d\b){_YEAR}": Calendar.in_words,
    rf"{_NAMED}(?<![$£€/.])(?<!unit )(?<!flat )(?!(?<!on )(?<!by )24/7)"
    rf"(?P<first>\d\d?)/(?P<second>\d\d?)\b(?!/| (?:{_MEASURED}))": Calendar.in_figures,
    rf"(?:{_WEEKDAY},? (?:the )?|the |(?<=on )|(?<=by ))(?P<day>\d\d?)(?:st|nd|rd|th)(?: (?:of )?"
    rf"(?P<which>{_WHICH}) month|(?= ?(?:[^\w\s]|$)| (?:{_AFTER_A_DAY})\b))": Calendar.day_of_month,
    rf"(?:in (?:the )?)?(?P<part>end of|late|mid|middle of|early|start of|in)[ -]{_MONTH}"
    + _YEAR: Calendar.part_of_month,
    rf"(?:(?P<week_first>{_WHICH}) week,? (?:on )?)?(?:(?P<which>{_WHICH}) )?(?<!every )"
    rf"(?P<name>{_WEEKDAY})(?: (?:of )?(?P<week>{_WHICH}) week)?": Calendar.weekday,
    rf"(?P<period>{PERIOD}) (?:ago|back|since|from (?:now|today)|away)": Calendar.counted,
    rf"in (?:about |just |only |less than |under )?(?P<period>{PERIOD})": Calendar.counted,
    r"(?P<twice>day (?:after|before) )?(?:tomorrow|yesterday)|last night|today|tonight"
    r"|this (?:morning|afternoon|arvo|evening)": Calendar.near_day,
    rf"(?P<end>end of (?:the )?)?(?:(?<!the )(?P<which>{_WHICH}) |(?(end)|(?!)))"
    r"(?P<unit>weekend|week|month)(?!'?s)": Calendar.week_or_month,
}
