"""What follows when consent is withdrawn. The request stays, and gets the same help."""

from collections.abc import Sequence
from typing import Any

from annotation.models import Text
from annotation.tally import lock_texts
from reporting import reports
from reporting.experiments.models import Entry
from triage.intake.models import Labels, Removal, Request
from triage.learning import training
from triage.learning.models import Decision
from triage.service.privacy import checkpoints, ledger


def withdrawn(request_id: int, **_: Any) -> None:
    """Receives `consent_withdrawn`, inside its transaction."""
    unlearn([request_id])
    ledger.record(Removal.Kind.WITHDRAWN, Request.objects.filter(pk=request_id))
    checkpoints.delete_spoiled()


def unlearn(request_ids: Sequence[int]) -> None:
    """Delete all that annotation, training and reports made of up to 500 requests."""
    # An annotator who is submitting holds this lock, and would write the labels back.
    lock_texts(request_ids)
    reports.forget(request_ids)
    training.withdraw(request_ids)
    for table in Text, Labels, Decision, Entry:
        table._default_manager.filter(request__in=request_ids).delete()
