"""Whether a person's answers and postcode meet the service's rules, and what staff decide.

The result is only ever shown to staff. It closes, moves and tells nobody.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db import models

from triage.accounts.models import User
from triage.desk import cases, postcodes
from triage.desk.models import Event
from triage.intake.models import (
    Contact,
    EligibilityDecision,
    EligibilityRules,
    PublicForm,
    Request,
)


class Result(models.TextChoices):
    """From the worst to the best."""

    NO = "does_not_qualify", "Does not qualify"
    UNKNOWN = "not_enough_answers", "Not enough answers"
    YES = "qualifies", "Qualifies"


def plain(words: str) -> str:
    """Case, spacing and closing punctuation reword nothing."""
    return " ".join(words.casefold().split()).rstrip(" ?.:!")


class Wording(NamedTuple):
    """A question as it was once asked, with those of its `choices` that are `qualifying`."""

    question: str
    qualifying: list[str]
    choices: list[str]

    def result(self, answer: str) -> Result:
        if plain(answer) in map(plain, self.qualifying):
            return Result.YES
        return Result.NO if plain(answer) in map(plain, self.choices) else Result.UNKNOWN


@dataclass(frozen=True)
class Rule:
    """Its wordings, the newest first. An answer is judged by the one that it was given to."""

    wordings: list[Wording]

    @property
    def question(self) -> str:
        return self.wordings[0].question

    def fits(self, asked: Mapping[str, Sequence[str]]) -> bool:
        """The form still has this question, with these choices. `asked` is by plain wording."""
        now = asked.get(plain(self.question), ())
        return set(map(plain, now)) == set(map(plain, self.wordings[0].choices))


class Reason(NamedTuple):
    """What one rule makes of a request. It is `outdated` if its question has since changed."""

    question: str
    answer: str
    result: Result
    outdated: bool = False


@dataclass(frozen=True)
class Assessment:
    """`result` is None if the service has no rules."""

    result: Result | None
    reasons: list[Reason]
    other_answers: list[list[str]]
    decision: EligibilityDecision | None


class Rules:
    def __init__(self) -> None:
        self.stored = EligibilityRules.load()
        self.rules = [Rule([Wording(*it) for it in rule]) for rule in self.stored.answers]

    @cached_property
    def asked(self) -> dict[str, list[str]]:
        return {plain(question): choices for question, choices in PublicForm.load().asked}

    def assess(self, request: Request) -> Assessment:
        contact = getattr(request, "contact", None) or Contact()
        reasons = [self._by_answer(rule, contact.answers) for rule in self.rules]
        combined = max if self.stored.any_answer else min
        results = [combined((it.result for it in reasons), key=_rank)] if reasons else []
        if self.stored.postcodes:
            reasons.append(self._by_postcode(contact.postcode))
            results.append(reasons[-1].result)
        decision = getattr(request, "eligibility", None)
        judged = {plain(it.question) for it in reasons if it.answer}
        rest = [pair for pair in contact.answers if plain(pair[0]) not in judged]
        return Assessment(min(results, key=_rank, default=None), reasons, rest, decision)

    def _by_answer(self, rule: Rule, answers: Iterable[Sequence[str]]) -> Reason:
        given = {plain(question): answer for question, answer in answers}
        outdated = not rule.fits(self.asked)
        judged = [
            Reason(it.question, answer, it.result(answer), outdated)
            for it in rule.wordings
            if (answer := given.get(plain(it.question)))
        ]
        known = [it for it in judged if it.result != Result.UNKNOWN]
        return (known or judged or [Reason(rule.question, "", Result.UNKNOWN, outdated)])[0]

    def _by_postcode(self, typed: str) -> Reason:
        inside = postcodes.holds(self.stored.postcodes, typed)
        result = Result.UNKNOWN if inside is None else Result.YES if inside else Result.NO
        return Reason("Postcode", typed, result)


def _rank(result: Result) -> int:
    return list(Result).index(result)


def decide(request: Request, by: User, eligible: bool, reason: str) -> None:
    """A later decision replaces this one, and the timeline keeps both."""
    with cases.changing(request):
        decided = {"eligible": eligible, "reason": reason}
        if EligibilityDecision.objects.filter(request=request, **decided).exists():
            return
        EligibilityDecision(request=request, by=by, **decided).save()
        what = f"Decided that they are {'eligible' if eligible else 'not eligible'}"
        cases.log(request, by, Event.Kind.ELIGIBILITY_DECIDED, what, reason)
