"""What a lawyer must know before contacting a client, and what of it they have yet to read.

It is compared with what they last read, so a change counts whoever or whatever made it.
"""

from collections import defaultdict
from datetime import datetime

from django.db.models import QuerySet
from django.utils import formats, timezone

from triage.desk.models import Deadline, Matter
from triage.intake.models import Contact
from triage.web.staleness import Facts, changes, seal


def fetched(matters: QuerySet[Matter]) -> QuerySet[Matter]:
    """With all that `of` reads, in four queries."""
    joined = matters.select_related("request__contact")
    short = joined.defer("request__text", "request__translation")
    return short.prefetch_related("request__flags", "request__deadlines", "request__parties")


def of(matter: Matter) -> Facts:
    request = matter.request
    contact = getattr(request, "contact", None) or Contact()
    days = defaultdict(list)
    for deadline in request.deadlines.all():
        if deadline.state != Deadline.State.DISMISSED:
            days[f"Deadline: {deadline.label}"].append(formats.localize(deadline.date))
    changed = max((it.at for it in request.changes), default=None)
    return {
        **{
            f"Safety flag: {flag.label}": f"Raised on {_moment(flag.raised_at)}"
            for flag in request.flags.all()
            if not flag.cleared
        },
        **{
            label: "Safe" if channel in contact.safe_channels else "Not safe. Do not use it"
            for channel, label in Contact.Channel.choices
        },
        "Phone number": contact.phone or "None",
        "E-mail address": contact.email or "None",
        "Safe times": contact.safe_times or "None given",
        **{label: "; ".join(dates) for label, dates in days.items()},
        "Other parties": "; ".join(request.opponents) or "None",
        **({"Their story": f"Added to or corrected on {_moment(changed)}"} if changed else {}),
        **({"Message from staff": matter.message} if matter.message else {}),
    }


def _moment(at: datetime) -> str:
    return str(formats.localize(timezone.localtime(at)))


def unread(matter: Matter) -> Facts:
    """Nothing says what the lawyer of a matter accepted under 0.1.0 has read, so that is all."""
    if matter.state != Matter.State.ACCEPTED:
        return {}
    return changes(matter.precautions_read, of(matter)) if matter.precautions_read else of(matter)


def mark_read(matter: Matter) -> None:
    """The caller saves it."""
    matter.precautions_read = matter.precautions_told = seal(of(matter))
