"""What the review page's buttons do."""

from itertools import chain
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.views.decorators.http import require_POST
from rest_framework.exceptions import ValidationError

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.core.errors import Conflict, Refused
from triage.desk import actions, dossier
from triage.desk.views.review import ReviewForm, back, page
from triage.intake.models import Request
from triage.intake.release import StillIdentifies
from triage.web.staleness import Stale, seen_by


@allow(Role.INTAKE)
@require_POST
def act(request: SignedInRequest, pk: int, action: str) -> HttpResponse:
    if action not in actions.ACTIONS:
        raise Http404
    sent = actions.ACTIONS[action](data=request.POST)
    try:
        sent.apply(dossier.fetch(pk=pk), request.user, seen_by(request))
    except Stale as stale:
        status, problems = 409, stale.lines
    except ValidationError:
        status, problems = 200, [line for lines in sent.errors.values() for line in _flat(lines)]
    except StillIdentifies as refusal:
        advice = "Choose “Correct it first” to replace it, or to say that it is an ordinary word."
        found = [f"Found: “{finding.words}”" for finding in refusal.found]
        status, problems = 200, [f"{refusal} {advice}", *found]
    except Refused as refusal:
        status, problems = 409 if isinstance(refusal, Conflict) else 200, [str(refusal)]
    else:
        messages.success(request, sent.done)
        return back(request, pk)
    subject = dossier.fetch(pk=pk)
    # What they typed goes back into the form that they typed it in.
    typed = {action.replace("-", "_"): request.POST}
    more: dict[str, Any] = {"problems": problems, "typed": typed}
    if not _still_offered(subject, action, request.POST.get("kind", "")):
        more["unplaced_note"] = request.POST.get("note", "")
    return page(request, subject, ReviewForm(None, subject), status, **more)


def _still_offered(subject: Request, action: str, kind: str) -> bool:
    """A colleague's change can take away the form that a note was typed in."""
    if action == "act-on-flag":
        return kind in subject.flags.live().values_list("kind", flat=True)
    return subject.case.with_staff or action not in ("refer", "close")


def _flat(errors: Any) -> list[str]:
    """A list field gives its errors by item."""
    return list(chain(*errors.values())) if isinstance(errors, dict) else errors
