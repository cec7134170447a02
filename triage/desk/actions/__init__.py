"""What staff can do to a request. The review page and the API take the same fields."""

from triage.desk.actions import dates, lawyers, questions, record, referring, urgency, work
from triage.desk.actions.base import Action

ACTIONS: dict[str, type[Action]] = {
    name: action
    for subject in (urgency, dates, record, lawyers, referring, work, questions)
    for name, action in subject.ACTIONS.items()
}
