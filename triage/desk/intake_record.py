"""What is handed over with a request: to its lawyer, on paper, and to a case management system.

It holds no demographic group, no staff notes, and nothing that rests on another request.
"""

from dataclasses import dataclass
from datetime import date

from triage.desk.models import Deadline, Flag
from triage.desk.questions.display import answers_of
from triage.desk.related import decided_areas
from triage.intake import languages
from triage.intake.models import Contact, Request


@dataclass(frozen=True)
class Due:
    date: date
    kind: str
    confirmed: bool
    limit: str
    unanchored: bool


@dataclass(frozen=True)
class Outline:
    """What identifies nobody. Flags and deadlines come without their quotes from the story."""

    areas: list[str]
    flags: list[str]
    deadlines: list[Due]
    running_limits: list[str]
    language: str
    interpreter: bool


@dataclass(frozen=True)
class Client:
    reference: str
    name: str
    former_names: list[str]
    other_party: str
    phone: str
    email: str
    safe_channels: list[str]
    safe_times: str
    postcode: str
    asked_by: str
    relationship: str


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    given: str


@dataclass(frozen=True)
class Danger:
    """A flag, with the words that raised it and what staff did about it."""

    flag: str
    quotes: list[str]
    acted_on: bool
    note: str


@dataclass(frozen=True)
class Story:
    received: date | None
    text: str
    language: str
    translation: str
    answers: list[Answer]
    warnings: list[Danger]


def outline(request: Request) -> Outline:
    contact = _contact(request)
    return Outline(
        areas=decided_areas([request.pk])[request.pk],
        flags=[flag.label for flag in request.flags.warnings()],
        deadlines=[_due(it) for it in request.deadlines.exclude(state=Deadline.State.DISMISSED)],
        running_limits=[
            f"{it.limit}, {it.limit.spec.period}"
            for it in request.running_limits.select_related("limit")
            if it.to_ask
        ],
        language=languages.name_of(contact.language) or request.case.language_name,
        interpreter=contact.interpreter,
    )


def _due(deadline: Deadline) -> Due:
    kind, confirmed = deadline.get_kind_display(), deadline.state == Deadline.State.CONFIRMED
    return Due(deadline.date, kind, confirmed, deadline.limit, deadline.in_doubt)


def client(request: Request) -> Client:
    contact = _contact(request)
    return Client(
        reference=request.reference,
        name=request.client_name,
        former_names=request.former_names,
        other_party="; ".join(request.opponents),
        phone=contact.phone,
        email=contact.email,
        safe_channels=contact.safe_channel_names,
        safe_times=contact.safe_times,
        postcode=contact.postcode,
        asked_by=contact.asked_by,
        relationship=contact.relationship,
    )


def story(request: Request) -> Story:
    return Story(
        received=request.received,
        text=request.text,
        language=request.case.language,
        translation=request.translation,
        answers=[
            *(
                Answer(asked, said, "On the intake form")
                for asked, said in _contact(request).answers
            ),
            *(Answer(it.question, it.text, it.source) for it in answers_of(request)),
        ],
        warnings=[_danger(flag) for flag in request.flags.warnings()],
    )


def _danger(flag: Flag) -> Danger:
    return Danger(flag.label, flag.quotes, flag.acted_on, flag.note)


def _contact(request: Request) -> Contact:
    return getattr(request, "contact", None) or Contact()
