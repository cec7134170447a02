"""The deadlines that follow from a request's answers. Screening stores them as unconfirmed.

An answer never dates or dismisses a running limit itself, so staff are still told to ask when.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date

from django.utils import timezone

from triage.desk.models import Answer, Case, Deadline, QuestionKind
from triage.desk.placing import Grounds
from triage.desk.questions.question import UNKNOWN
from triage.desk.time_limits import Rules
from triage.intake import languages
from triage.intake.models import Contact
from triage.nlp.deadlines import Deadline as Found
from triage.nlp.deadlines import limit_deadline, read_deadlines
from triage.nlp.language import identify
from triage.nlp.urgency import Signs, grade, most_pressing

FROM_AN_ANSWER = "From the person's answer, which nobody has checked."


def from_answers(grounds: Grounds, rules: Rules, others: Collection[Found]) -> list[Found]:
    """`others` are the deadlines that the request has without them."""
    answers = Answer.objects.filter(request=grounds.case.pk)
    found = [
        replace(deadline, rule=f"{FROM_AN_ANSWER} {deadline.rule}".strip(), relative=False)
        for answer in answers
        for deadline in _deadlines(answer, grounds, rules)
    ]
    confirmed = [it.date for it in grounds.deadlines if it.state == Deadline.State.CONFIRMED]
    days, today = [*confirmed, *(it.date for it in others)], timezone.localdate()
    received = timezone.localdate(grounds.case.received_at)

    def priority(*more: date) -> float:
        due = most_pressing([*days, *more], received, today)
        return grade(Signs(due=due, received=received), today).priority

    # A distant deadline would take the place of one that has passed, and so lower the request.
    return [it for it in found if priority(it.date) >= priority()]


def _deadlines(answer: Answer, grounds: Grounds, rules: Rules) -> Iterator[Found]:
    if answer.kind == QuestionKind.LOCAL and answer.typed:
        # The question may be all that says what a date is for.
        text = f"{answer.question.rstrip('?')}: {answer.text}"
        day = timezone.localdate(answer.at)
        for language in _languages(answer, grounds.case):
            read = read_deadlines(text, day, [], rules.day_first, language=language)
            yield from (replace(it, start=0, end=0) for it in read.deadlines)
    if answer.kind == QuestionKind.DATE and answer.value != UNKNOWN:
        running, day = {it.limit_id: it for it in grounds.running}, date.fromisoformat(answer.value)
        for pk in answer.about:
            # Once staff have dated or dismissed the limit, their word stands.
            if pk in rules.limits and (not (row := running.get(pk)) or row.to_ask):
                quoted = (row.start, row.end) if row else (0, 0)
                yield limit_deadline(rules.limits[pk], day, *quoted)


def _languages(answer: Answer, case: Case) -> list[str]:
    """An answer is often too short to show its language, so any of the person's may be it."""
    preferred = Contact.objects.filter(pk=case.pk).values_list("language", flat=True)
    theirs = {*preferred, case.language, case.other_language, identify(answer.text).code or ""}
    return sorted(theirs & languages.names().keys() | {"en"})
