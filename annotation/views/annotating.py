"""The annotator's pages, and the calls that they make."""

import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.db.models.functions import Left
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotation import actions, leasing, work
from annotation.answers import Outdated
from annotation.models import SUBMITTED, Annotation, State
from annotation.rules import Rules
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.intake.models import Release


@allow(Role.ANNOTATOR)
@ensure_csrf_cookie
def start(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    """The page holds no text: its script fetches one after another, or the one to revise."""
    own = Annotation.objects.filter(annotator=request.user, state__in=SUBMITTED)
    if pk is not None:
        get_object_or_404(own, pk=pk)
    # Read first, so that if the areas change in between, the page finds itself out of date.
    area_list = Rules.load().area_list
    themes: dict[str, list[Area]] = {}
    for area in Area.objects.current().brief():
        themes.setdefault(area.theme, []).append(area)
    context = {
        "themes": themes.items(),
        "area_list": area_list,
        "revising": pk,
        "done": own.count(),
    }
    return render(request, "annotation/annotate.html", context)


@allow(Role.ANNOTATOR)
@require_POST
def next_text(request: SignedInRequest) -> HttpResponse:
    return _reply(lambda: leasing.next_text(request.user) or {})


@allow(Role.ANNOTATOR)
@require_POST
def act(request: SignedInRequest, pk: int, action: str) -> HttpResponse:
    return _reply(lambda: actions.act(request.user, pk, action, _sent(request)))


@allow(Role.ANNOTATOR)
def mine(request: SignedInRequest) -> HttpResponse:
    own = Annotation.objects.filter(annotator=request.user)
    submitted = Q(state__in=SUBMITTED)
    counts = own.aggregate(
        done=Count("pk", filter=submitted),
        week=Count("pk", filter=submitted & Q(finished_at__gt=timezone.now() - timedelta(days=7))),
        complete=Count("pk", filter=submitted & Q(text__open_at__isnull=True)),
        drafts=Count("pk", filter=Q(state=State.DRAFT, draft__isnull=False, text__usable=True)),
    )
    listed = own.filter(submitted).order_by("-finished_at", "-pk")
    page = Paginator(listed, 20).get_page(request.GET.get("page"))
    usable = Release.objects.usable().filter(pk__in=[row.text_id for row in page])
    openings = dict(usable.values_list("pk", Left("text", 200)))
    if openings:
        audit.record(request.user, audit.Action.VIEWED, "Listed their own work", list(openings))
    names = {str(pk): name for pk, name in Area.objects.values_list("pk", "name")}
    rows = [
        (row, openings.get(row.text_id), [(names[pk], sure) for pk, sure in row.areas.items()])
        for row in page
    ]
    return render(request, "annotation/mine.html", {"counts": counts, "page": page, "rows": rows})


def _sent(request: SignedInRequest) -> Any:
    try:
        return json.loads(request.body)
    except (ValueError, RecursionError):
        raise Refused("The body is not valid JSON.") from None


def _reply(action: Callable[[], work.Sent]) -> HttpResponse:
    try:
        return JsonResponse(action())
    except Outdated as error:
        return JsonResponse({"detail": str(error), "reason": error.reason}, status=409)
    except Refused as error:
        return JsonResponse({"detail": str(error)}, status=400)
    except Http404:
        # Erasure and withdrawn consent take the annotation with them.
        gone = Outdated("withdrawn")
        return JsonResponse({"detail": str(gone), "reason": gone.reason}, status=404)
