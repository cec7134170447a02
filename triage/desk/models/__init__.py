"""What the desk knows about a request. All of it hangs off the request, and goes when that does."""

from triage.desk.models.cases import (
    Case,
    Event,
    Hold,
    Level,
    Matter,
    Outcome,
    Review,
    Service,
    Unread,
)
from triage.desk.models.related import Clearance, Meaning, NameKey, Neighbour, Side
from triage.desk.models.screening import (
    Deadline,
    DeadlineRules,
    Evidence,
    Flag,
    Hint,
    TimeLimit,
    Verdict,
)
