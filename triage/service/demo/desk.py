"""The desk in the demo: simulated lawyers and history, and a request for each thing it can do.

The stories are model-written, and their people and services are invented.
"""

import math
from contextlib import suppress
from datetime import timedelta

from django.db.models import Case as Switch
from django.db.models import When
from django.utils import timezone

from triage.accounts.models import Role, User
from triage.areas.models import Area
from triage.core.errors import ModelError
from triage.desk import (
    cases,
    deadlines,
    follow_ups,
    judgements,
    matters,
    opening,
    owners,
    referrals,
    reviews,
    screening,
)
from triage.desk.models import Case, Event, Review, Service
from triage.desk.questions import answers
from triage.desk.questions.question import SAFE
from triage.desk.questions.selection import SAFETY
from triage.intake import release
from triage.intake.arrival import receive
from triage.intake.backlog import Backlog
from triage.intake.drafts import Draft
from triage.intake.models import Request, Step
from triage.intake.stages import Trigger
from triage.intake.triggers import fire
from triage.learning import serving
from triage.nlp.screening import Assessment
from triage.service.demo.history import Simulation
from triage.service.demo.sign_in import person

HOUSING, WORK = "Housing and residential tenancies", "Employees and volunteers"
DEBT, FAMILY, NEIGHBOURS = "Banking and finance", "Family law", "Neighbourhood disputes"
SPECIALITIES = [
    (HOUSING, DEBT, NEIGHBOURS),
    (WORK, "Migration"),
    (FAMILY, "Personal safety"),
    (DEBT, HOUSING),
]
SERVICES = [
    ("Example Tenants' Line", "(03) 5550 0101", "Renters, on weekdays.", HOUSING),
    ("Example Money Help", "(03) 5550 0102", "Free financial counselling.", DEBT),
    ("Example Safety Line", "(03) 5550 0103", "People facing family violence.", "Personal safety"),
]
CONTACT = {
    "phone": "0491 570 156",
    "safe_channels": ["text"],
    "safe_times": "Weekdays before 3 pm",
    "answers": [["Do you get a government payment?", "Yes"]],
}
BURIED_THREAT = (
    "I have three credit cards and a car loan that I cannot keep up with, about $23,000 in all. "
    "Most of it is from when I was with my ex. He says he will kill me if I tell the bank that he "
    "ran up the cards. The collector rings every day and my hearing is on {soon}. Can I get the "
    "interest frozen?"
)
DISMISSAL = "I was sacked on {lately} after I asked about my unpaid overtime. What can I do?"
FENCE = "My neighbour pulled down our shared fence and now wants me to pay for all of a new one."
REFUND = "The fridge that I bought in spring has broken down twice and the shop refuses a refund."
MOULD = "There is mould all through my flat and the agent has ignored six requests for repairs."
RENT = "The agent has put the rent up twice this year, and my tribunal hearing is on {later}."
WAGES = "The cafe has paid me $14 an hour in cash for a year, with no payslips and no super."
# "My husband beat me again last night, and says that he will kill me tonight. I have locked
# myself in the bedroom with my two children. Please help me."
IN_VIETNAMESE = (
    "Tối qua chồng tôi lại đánh tôi và anh ấy nói tối nay sẽ giết tôi. Tôi đang khóa cửa trốn "
    "trong phòng ngủ với hai con. Xin hãy giúp tôi."
)
# Somali: "My landlord told me to leave the house next week. I have three children and nowhere
# to go. Please help me."
UNREADABLE = (
    "Mulkiilaha guriga ayaa ii sheegay inaan guriga ka baxo toddobaadka soo socda. Waxaan haystaa "
    "saddex carruur ah mana haysto meel aan tago. Fadlan i caawi."
)
LONG_AGO = (
    "I was arrested once, twelve years ago, and the charge was dropped. I am applying for a job "
    "at a library. Will it show on my police check, and do I have to mention it?"
)


def fill() -> Simulation:
    """Call it once the stories are in, and the older ones reviewed."""
    staff = person(Role.INTAKE)
    everyone = list(Request.objects.values_list("pk", flat=True))
    opening.follow_dates(everyone)
    fire(Trigger.RULES_CHANGED, everyone)
    Backlog("words").take_turn(math.inf)
    Backlog("names").take_turn(math.inf)
    # The past is not screened by meaning: a late flag would bring a request back to the queue.
    past = list(Request.objects.filter(case__state=Case.State.HAND_OFF))
    with suppress(ModelError):
        screening.store(past, [Assessment(screening.wording(it), [], None) for it in past])
        Step.objects.filter(request__in=past, stage="meaning").update(status=Step.Status.DONE)
    Step.objects.filter(request__in=past, stage="areas").delete()
    simulation = Simulation(_lawyers(), _services())
    _settle_the_past(staff, simulation)
    _add_examples(staff, person(Role.LAWYER))
    return simulation


def score_blind_reviews() -> None:
    """Add what the model makes of the blind reviews, which were simulated before there was one."""
    blind = list(Review.objects.filter(blind=True, version=None).select_related("request"))
    serving.score([review.request for review in blind])
    for review in blind:
        shown = reviews.Shown.of(review.request.suggestion)
        review.set_suggested(shown.version, shown.suggested, list(review.areas.all()))
        review.save()


def _lawyers() -> list[User]:
    made = [person(Role.LAWYER)] + [
        User.objects.create(
            email=f"lawyer{n}@example.org", name=f"Simulated lawyer {n}", is_lawyer=True
        )
        for n in range(1, len(SPECIALITIES))
    ]
    for n, (lawyer, names) in enumerate(zip(made, SPECIALITIES, strict=True)):
        User.objects.filter(pk=lawyer.pk).update(capacity=5 - n)
        lawyer.specialities.set(Area.objects.filter(name__in=names))
    return made[1:]


def _services() -> list[Service]:
    made = []
    for name, contact, description, area in SERVICES:
        made.append(Service.objects.create(name=name, contact=contact, description=description))
        made[-1].areas.set(Area.objects.filter(name=area))
    return made


def _settle_the_past(staff: User, simulation: Simulation) -> None:
    past = Request.objects.filter(case__state=Case.State.HAND_OFF).order_by("pk")
    for request in past.prefetch_related("groups", "reviews__areas"):
        end = simulation.ending([*request.reviews.all()[0].areas.all()])
        for flag in request.flags.live():
            judgements.act_on_flag(
                request, staff, flag.kind, "Rang them, and gave the crisis numbers."
            )
        if end.lawyer:
            matter = matters.offer(request, staff, end.lawyer)
            matters.accept(matter)
            matters.finish(matter, outcome=end.result, minutes=end.minutes)
        elif end.service:
            referrals.refer(request, staff, end.service)
        else:
            cases.close(request, staff, end.outcome)
        _backdate(request, simulation.wait(request.groups.all()))


def _backdate(request: Request, wait: timedelta) -> None:
    wait = min(wait, (timezone.now() - request.created_at) / 3)
    reviewed, settled = request.created_at + wait, request.created_at + 3 * wait
    Case.objects.filter(pk=request.pk).update(reviewed_at=reviewed, settled_at=settled)
    request.reviews.update(at=reviewed)
    request.flags.update(raised_at=request.created_at)
    request.referrals.update(at=settled)
    request.matters.update(offered_at=settled, changed_at=settled)
    request.events.update(at=Switch(When(kind=Event.Kind.REVIEWED, then=reviewed), default=settled))


def _add_examples(staff: User, lawyer: User) -> None:
    threat = _arrive("DEMO-THREAT", BURIED_THREAT, "Noor Halvane")
    answers.take_down(threat, staff, SAFETY.key, SAFE, own=True)
    _arrive("DEMO-VIETNAMESE", IN_VIETNAMESE, "Lan Truvane", language="vi", interpreter=True)
    _arrive("DEMO-UNREADABLE", UNREADABLE, "Hodan Warsane")
    _arrive("DEMO-HINT", LONG_AGO, "Callum Orrery")
    dismissal = _arrive("DEMO-DEADLINE", DISMISSAL, "Petra Lindqvane", "Harbour Freight Depot")
    deadlines.confirm_deadline(dismissal, staff, dismissal.deadlines.get().pk)
    cases.add_note(dismissal, staff, "Sent a text to ask for the termination letter.")
    owners.take(dismissal, staff)
    follow_ups.set_follow_up(dismissal, staff, timezone.localdate(), waiting_for_client=True)
    _arrive("DEMO-CLIENT", REFUND, "John Smith")
    _arrive("DEMO-AGAIN", REFUND.lower(), "John Smith")
    _arrive("DEMO-BLIND", MOULD, "Ione Marrable", blind=True)
    _prepare(_arrive("DEMO-CONFLICT", FENCE, "Wren Adeyo", "Jon Smyth"), NEIGHBOURS)
    rent = _prepare(_arrive("DEMO-OFFERED", RENT, "Tobias Quill", "Marram Realty"), HOUSING)
    for service in Service.objects.filter(areas__name__in=[HOUSING, DEBT]):
        referrals.refer(rent, staff, service, keep_open=True)
    matters.offer(rent, staff, lawyer)
    wages = _prepare(_arrive("DEMO-ACCEPTED", WAGES, "Mei Tarrant", "Gull Cafe"), WORK)
    matters.accept(matters.offer(wages, staff, lawyer))


def _arrive(
    reference: str, story: str, name: str, other: str = "", blind: bool = False, **contact: object
) -> Request:
    today = timezone.localdate()
    days = {
        "soon": today + timedelta(1),
        "later": today + timedelta(12),
        "lately": today - timedelta(16),
    }
    request, _ = receive(
        by=None,
        source=Request.Source.DEMO,
        reference=reference,
        text=story.format(**{key: f"{day.day} {day:%B %Y}" for key, day in days.items()}),
        client_name=name,
        other_party=other,
        contact=CONTACT | contact,
    )
    Case.objects.filter(pk=request.pk).update(blind=blind)
    return request


def _prepare(request: Request, area: str) -> Request:
    """Review it and release it. These stories name nobody."""
    staff = person(Role.INTAKE)
    reviews.decide(request, staff, [Area.objects.get(name=area)], 0, reviews.Shown())
    draft = Draft.of(request, None)
    release.save(request, draft, revision=0, by=staff, release=True)
    return request
