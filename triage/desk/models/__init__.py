"""What the desk knows about a request. All of it hangs off the request, and goes when that does."""

from triage.desk.models.cases import Case, Event, Outcome, Rank
from triage.desk.models.handoff import Matter, Service
from triage.desk.models.related import Clearance, Meaning, NameKey, Neighbour, Side
from triage.desk.models.reviews import Evidence, Review
from triage.desk.models.screening import Deadline, DeadlineRules, Flag, TimeLimit

__all__ = [
    "Case",
    "Clearance",
    "Deadline",
    "DeadlineRules",
    "Event",
    "Evidence",
    "Flag",
    "Matter",
    "Meaning",
    "NameKey",
    "Neighbour",
    "Outcome",
    "Rank",
    "Review",
    "Service",
    "Side",
    "TimeLimit",
]
