"""The form on which the person answers one question."""

import unicodedata
from contextlib import suppress
from datetime import date
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.dates import MONTHS
from django.utils.translation import gettext, gettext_lazy

from triage.desk.models import QuestionKind
from triage.desk.models.questions import MAX_ANSWER_LENGTH
from triage.desk.questions.question import EARLIEST_YEAR, UNKNOWN, Question
from triage.intake.models import MAX_NAME_LENGTH
from triage.intake.public_languages import in_english

NO_ANSWER = gettext_lazy("Give an answer, or skip this question.")
TOO_LONG = gettext_lazy("This is too long. Please shorten it.")
NOT_A_DATE = gettext_lazy("Check the date. Use numbers, and the calendar that is used here.")
IN_THE_FUTURE = gettext_lazy("The date must be today or earlier.")
_SHORTEST_MONTH_NAME = 3


class AnswerForm(forms.Form):
    """Once valid, `cleaned_data["answer"]` is what `answers.record` takes."""

    def __init__(self, question: Question, data: Any = None) -> None:
        super().__init__(data)
        self.question = question
        for name in ("day", "month", "year") if question.is_date else ("answer",):
            self.fields[name] = forms.CharField(required=False)

    @property
    def problem(self) -> str:
        return next((str(errors[0]) for errors in self.errors.values()), "")

    @property
    def date_parts(self) -> list[tuple[forms.BoundField, str]]:
        labels = {"day": gettext("Day"), "month": gettext("Month"), "year": gettext("Year")}
        return [(self[name], label) for name, label in labels.items()]

    def clean(self) -> dict[str, str]:
        question, answer = self.question, self.cleaned_data.get("answer", "")
        if question.is_date:
            return {"answer": UNKNOWN if UNKNOWN in self.data else self._day().isoformat()}
        if not answer or (question.options and answer not in dict(question.options)):
            raise forms.ValidationError(NO_ANSWER)
        longest = MAX_NAME_LENGTH if question.kind == QuestionKind.PARTY else MAX_ANSWER_LENGTH
        if len(answer) > longest:
            raise forms.ValidationError(TOO_LONG)
        return {"answer": answer}

    def _day(self) -> date:
        """Without a day it is the first of the month, which gives the earliest deadline."""
        day, month, year = (_bare(self.cleaned_data.get(name, "")) for name in self.fields)
        if not (day or month or year):
            raise forms.ValidationError(NO_ANSWER)
        today = timezone.localdate()
        # `int` reads the digits of every script.
        with suppress(ValueError, OverflowError):
            full_year = int(year) + (today.year // 100 * 100 if len(year) == 2 else 0)
            given = date(full_year, _month(month), int(day or 1))
            if given > today:
                raise forms.ValidationError(IN_THE_FUTURE)
            if given.year >= EARLIEST_YEAR:
                return given
        raise forms.ValidationError(NOT_A_DATE)


def _bare(typed: str) -> str:
    """Without the marks of direction that some keyboards add, or a stop or slash after it."""
    return "".join(it for it in typed if unicodedata.category(it) != "Cf").strip(" ./,")


def _month(typed: str) -> int:
    """By its number, or by the start of its name in English or the page's language."""
    names = [(number, str(name)) for number, name in MONTHS.items()]
    with in_english():
        names += [(number, str(name)) for number, name in MONTHS.items()]
    named = {number for number, name in names if name.casefold().startswith(typed.casefold())}
    return named.pop() if len(named) == 1 and len(typed) >= _SHORTEST_MONTH_NAME else int(typed)
