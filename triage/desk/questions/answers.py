"""Recording an answer, and what follows from it. An answer can raise urgency, but not lower it."""

from contextlib import suppress
from datetime import date

from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format

from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import Conflict, Refused
from triage.desk import cases, names
from triage.desk.models import Answer, Case, Event, Flag, Outcome, QuestionKind
from triage.desk.models.questions import MAX_ANSWER_LENGTH
from triage.desk.questions import display, selection, wording
from triage.desk.questions.question import (
    EARLIEST_YEAR,
    NONE_OF_THESE,
    SAFE,
    UNKNOWN,
    UNSAFE,
    Question,
)
from triage.desk.stored import Stored
from triage.intake import proposals
from triage.intake.models import MAX_NAME_LENGTH, Party, Request
from triage.intake.public_languages import in_english
from triage.intake.signals import revising
from triage.intake.stages import Trigger
from triage.intake.triggers import fire
from triage.nlp.screening import by_words
from triage.nlp.urgency import THREATS_TO_LIFE

Kind = QuestionKind
NOT_ASKED = "That question is not one of those that this request now has."


@transaction.atomic
def record(request: Request, question: Question, value: str, by: User | None, own: bool) -> bool:
    """False if the question has an answer already, which stands.

    That they are not safe is taken beside whatever they said before, unless it is still flagged.
    """
    with in_english():
        text = _in_words(question, value)
        with cases.changing(request) as case:
            earlier = set(request.answers.filter(key=question.key).values_list("value", flat=True))
            is_unsafe = question.kind == Kind.SAFETY and value == UNSAFE
            is_known = UNSAFE in earlier and request.flags.live().filter(from_answer=True).exists()
            if earlier and (is_known or not is_unsafe):
                return False
            kinds = _in_danger_of(request) if is_unsafe else _signs_in(question, value)
            answer = request.answers.create(
                kind=question.kind,
                key=question.key,
                question=question.in_full,
                value=value,
                text=text,
                about=question.about,
                typed=question.is_typed,
                flagged=bool(kinds),
                own=own,
                by=by,
            )
            _tell_staff(request, case, answer)
            if kinds:
                _raise_alarm(request, case, kinds)
            if question.kind == Kind.PARTY:
                _add_party(request, value, by)
        if kinds and not case.set_aside:
            # Otherwise its alert would wait, with those of a flood, for the rest to be read.
            request.steps.filter(stage="meaning").update(bulk=False)
        if _may_hold_a_date(answer):
            fire(Trigger.DATED, [request.pk])
    return True


def _in_words(question: Question, value: str) -> str:
    """Raises `Refused` if the question cannot take it."""
    if question.is_date:
        return wording.DO_NOT_KNOW if value == UNKNOWN else date_format(_day(value))
    if question.is_typed:
        longest = MAX_NAME_LENGTH if question.kind == Kind.PARTY else MAX_ANSWER_LENGTH
        if not 0 < len(value) <= longest:
            raise Refused(f"Give an answer of up to {longest:,} characters.")
        return value
    if not (label := dict(question.options).get(value)):
        raise Refused("Choose one of the question's options.")
    if question.kind != Kind.AREA:
        return label
    if value == NONE_OF_THESE:
        return f"{label}: {'; '.join(name for _, name in question.options[:-1])}"
    return Area.objects.get(pk=value).name


def _day(value: str) -> date:
    with suppress(ValueError):
        if date(EARLIEST_YEAR, 1, 1) <= (day := date.fromisoformat(value)) <= timezone.localdate():
            return day
    raise Refused(f"Give a date that is today or earlier (YYYY-MM-DD), or “{UNKNOWN}”.")


def _may_hold_a_date(answer: Answer) -> bool:
    return answer.kind == Kind.DATE or (answer.kind == Kind.LOCAL and answer.typed)


def _in_danger_of(request: Request) -> list[str]:
    """They have not said what from, so it is whatever the story points to."""
    signs = selection.dangers(Stored(request)) or [it.kind for it in request.flags.all()]
    return [it for it in signs if it in THREATS_TO_LIFE][:1] or signs[:1] or ["violence"]


def _signs_in(question: Question, value: str) -> list[str]:
    """People tell of danger in whichever box is in front of them."""
    return sorted({sign.kind for sign in by_words(value)}) if question.is_typed else []


def _tell_staff(request: Request, case: Case, answer: Answer) -> None:
    if display.is_hidden(case, answer.kind) and not answer.flagged:
        audit.record(answer.by, audit.Action.CHANGED, Event.Kind.ANSWERED.label, [request.pk])
        return
    cases.log(request, answer.by, Event.Kind.ANSWERED, "" if answer.own else "Took down an answer")
    is_news = answer.typed or answer.value not in (SAFE, UNKNOWN, NONE_OF_THESE)
    if not answer.own:
        case.set_aside = False
    elif is_news:
        case.heard_from_client()
    if case.state in Case.FINISHED and (answer.flagged or (answer.own and is_news)):
        # Whoever sent junk still holds its questions, and could bring it all back.
        case.set_aside = answer.own and case.outcome == Outcome.SPAM
        case.return_to_staff()
        cases.log(request, None, Event.Kind.REOPENED, "Back in the queue, because of an answer")


def _raise_alarm(request: Request, case: Case, kinds: list[str]) -> None:
    """Nothing that the model or staff made of the story answers for what is said now."""
    for kind in kinds:
        flag = request.flags.filter(kind=kind).first() or Flag(request=request, kind=kind)
        if hint := request.hints.filter(kind=kind).first():
            flag.spans = hint.spans
            hint.delete()
        flag.by_screening = bool(flag.pk) and flag.by_screening
        flag.verdict, flag.cleared_by, flag.note = "", None, ""
        flag.from_answer, flag.raised_at = True, timezone.now()
        flag.save()
    if case.stated_level:
        case.stated_level, case.overruled = "", None
        cases.log(request, None, Event.Kind.LEVEL_LAPSED)
    # It becomes "now" afresh, so those on duty are told even if it has been opened.
    case.imminence, case.now_since = 1, None


def _add_party(request: Request, name: str, by: User | None) -> None:
    """Words such as "my landlord" stay an answer, since they cannot be compared with a name."""
    name = " ".join(name.split())
    if not names.is_name(name) or name in Request.objects.get(pk=request.pk).recorded_names:
        return
    revising.send(Request, request_ids=[request.pk])
    request.parties.update_or_create(name=name, defaults={"role": Party.Role.OTHER_PARTY})
    proposals.follow_record(request, by)
    fire(Trigger.NAMED, [request.pk])


def take_down(request: Request, by: User, question: str, answer: str, own: bool = False) -> None:
    """For staff and programs, who name a question by its key. A repeat changes nothing."""
    # Whether they are safe can be told at any time.
    asked = {it.key: it for it in (*display.questions_for(Stored(request)), selection.SAFETY)}
    if question in asked and record(request, asked[question], answer, by, own):
        return
    stored = request.answers.filter(key=question)
    earlier = [it.value for it in stored if not display.is_hidden(request.case, it.kind)]
    if answer in earlier:
        return
    if earlier:
        raise Conflict("Nothing was changed, as this question has an answer. Write a note instead.")
    raise Refused(NOT_ASKED)


@transaction.atomic
def withdraw(request: Request, by: User, answer: int) -> None:
    """Undo a slip by staff. A flag or a party that it added has its own undo."""
    with cases.changing(request) as case:
        row = request.answers.filter(pk=answer).first()
        if not row or display.is_hidden(case, row.kind):
            return
        if row.own:
            raise Refused("The person's own answer stays. Write a note instead.")
        row.delete()
        cases.log(request, by, Event.Kind.ANSWERED, "Took back an answer that staff took down")
    if _may_hold_a_date(row):
        fire(Trigger.DATED, [request.pk])
