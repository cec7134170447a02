"""What the desk knows about a request. All of it hangs off the request, and goes when that does."""

from triage.desk.models.cases import (
    Case,
    Hold,
    Level,
    Outcome,
    Unread,
)
from triage.desk.models.deadlines import Deadline, DeadlineRules, RunningLimit, TimeLimit
from triage.desk.models.history import Event, Review
from triage.desk.models.matters import Delivery, HandOffSettings, Matter
from triage.desk.models.questions import (
    Answer,
    AreaQuestion,
    Prompt,
    QuestionKind,
    QuestionSettings,
)
from triage.desk.models.referrals import Referral, Service
from triage.desk.models.related import (
    Clearance,
    Comparison,
    Finding,
    Meaning,
    NameKey,
    Neighbour,
    Side,
    SoughtKey,
)
from triage.desk.models.screening import (
    Evidence,
    Flag,
    Hint,
    Verdict,
)
from triage.desk.models.search import SearchEntry
