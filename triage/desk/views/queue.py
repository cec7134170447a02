from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.desk import reviews, screening
from triage.desk.models import Case
from triage.desk.queue import QueueForm, rows
from triage.intake.backlog import Backlog
from triage.jobs.models import Queue, Worker

PAGE_SIZE = 25


@allow(Role.INTAKE)
def queue(request: SignedInRequest) -> HttpResponse:
    unscreened, form = screening.unscreened().steps().count(), QueueForm(request.GET)
    # Paging over ids alone keeps the stories of skipped rows unread.
    found = form.cases()
    pages = Paginator(found.values_list("pk", flat=True), PAGE_SIZE)
    page = pages.get_page(request.GET.get("page"))
    shown = rows(pks := list(page))
    if pks:
        audit.record(request.user, audit.Action.VIEWED, "Saw the opening words in the queue", pks)
    context = {
        "form": form,
        "page": page,
        "rows": shown,
        "filters": filters(request),
        "any_waiting": any(row.state == Case.State.WAITING for row in shown)
        or (page.has_other_pages() and found.filter(state=Case.State.WAITING).exists()),
        "unscreened": unscreened,
        "unindexed": request.GET.get("q") and Backlog("search").steps().count(),
        "worker_down": unscreened and _worker_down(),
    }
    return render(request, "desk/queue.html", context)


def _worker_down() -> bool:
    return not Worker.objects.by_queue()[Queue.BACKGROUND]


@allow(Role.INTAKE)
@require_POST
def screen_more(request: SignedInRequest) -> HttpResponse:
    """Say how many are left to screen. With no worker to do it, do some first."""
    scripted = request.headers.get("Accept") == "application/json"
    if _worker_down() or not scripted:
        screening.unscreened().take_turn(seconds=1 if scripted else 10)
    left = screening.unscreened().steps().count()
    return JsonResponse({"left": left}) if scripted else redirect("desk:queue")


def filters(request: SignedInRequest) -> str:
    kept = request.GET.copy()
    for name in set(kept) - set(QueueForm.base_fields):
        del kept[name]
    return f"?{kept.urlencode()}" if kept else ""


@allow(Role.INTAKE)
def next_request(request: SignedInRequest, pk: int = 0) -> HttpResponse:
    """Open the most urgent request to review other than `pk`, within the queue's filters."""
    if found := reviews.next_waiting(QueueForm(request.GET).cases(), request.user, after=pk):
        return redirect(reverse("desk:review", args=[found]) + filters(request))
    return redirect(reverse("desk:queue") + filters(request))
