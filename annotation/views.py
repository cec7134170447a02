"""The annotator's pages, and the calls that they make."""

import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.db.models.functions import Left
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, RawPostDataException
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt, ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotation import flags, line, submissions
from annotation.area_words import area_words
from annotation.models import (
    BEGUN,
    SUBMITTED,
    Annotation,
    State,
)
from annotation.serializers import Outdated
from annotation.tally import Rules
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow, public
from triage.accounts.models import Role, User
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.intake.models import Release


@allow(Role.ANNOTATOR)
@ensure_csrf_cookie
def start(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    """The page holds no text: its script fetches one after another, or the one asked for."""
    own = Annotation.objects.filter(annotator=request.user)
    asked_for = None if pk is None else get_object_or_404(own, pk=pk)
    # Read first, so that if the areas change in between, the page finds itself out of date.
    area_list = Rules.load().area_list
    themes: dict[str, list[Area]] = {}
    for area in Area.objects.current().brief():
        themes.setdefault(area.theme, []).append(area)
    context = {
        "themes": themes.items(),
        "area_list": area_list,
        "first": pk,
        "revising": asked_for and asked_for.state in SUBMITTED,
        "done": own.filter(state__in=SUBMITTED).count(),
    }
    return render(request, "annotation/annotate.html", context)


@allow(Role.ANNOTATOR)
@require_POST
def next_text(request: SignedInRequest) -> HttpResponse:
    return _reply(lambda: line.next_text(request.user) or {})


@allow(Role.ANNOTATOR)
@require_POST
def act(request: SignedInRequest, pk: int, action: str) -> HttpResponse:
    return _reply(lambda: submissions.act(request.user, pk, action, _sent(request)))


@allow(Role.ANNOTATOR)
def search_words(request: SignedInRequest) -> HttpResponse:
    specs = tuple(area.spec for area in Area.objects.current())
    return HttpResponse(area_words(specs), content_type="application/json")


@public
@csrf_exempt
@require_POST
def flag(request: HttpRequest) -> HttpResponse:
    """The ticket says who is flagging what, so no cookie plays any part."""

    def pull_back() -> submissions.Body:
        sent = _sent(request)
        flags.flag_by_ticket(sent.get("ticket"), sent.get("note", ""))
        return {}

    return _reply(pull_back)


@allow(Role.ANNOTATOR, Role.ADMIN)
@require_POST
def still_shown(request: SignedInRequest) -> HttpResponse:
    return _reply(lambda: {"tickets": flags.still_shown(_sent(request).get("tickets"))})


@allow(Role.ANNOTATOR)
@ensure_csrf_cookie
def mine(request: SignedInRequest) -> HttpResponse:
    own = Annotation.objects.filter(annotator=request.user)
    submitted = Q(state__in=SUBMITTED)
    counts = own.aggregate(
        done=Count("pk", filter=submitted),
        week=Count("pk", filter=submitted & Q(finished_at__gt=timezone.now() - timedelta(days=7))),
        complete=Count("pk", filter=Q(state=State.FINISHED, text__open_at__isnull=True)),
        drafts=Count("pk", filter=BEGUN & Q(text__usable=True)),
        skipped=Count("pk", filter=Q(state=State.SKIPPED)),
    )
    skipped = request.GET.get("show") == "skipped"
    listed = own.filter(Q(state=State.SKIPPED) if skipped else submitted)
    page = Paginator(listed.order_by("-finished_at", "-pk"), 20).get_page(request.GET.get("page"))
    openings = list_openings(request.user, [row.text_id for row in page], "Listed their own work")
    names = Area.objects.names()
    rows = [
        (row, openings.get(row.text_id), [(names[pk], sure) for pk, sure in row.areas.items()])
        for row in page
    ]
    context = {"counts": counts, "page": page, "rows": rows, "skipped": skipped}
    return render(request, "annotation/mine.html", context)


def list_openings(user: User, request_ids: list[int], why: str) -> dict[int, dict[str, Any]]:
    """How each usable text begins, for a list of them. Showing them goes in the audit trail."""
    usable = Release.objects.usable().filter(pk__in=request_ids)
    rows = usable.values_list("pk", "revision", "request__reference", Left("text", 241))
    openings = {
        pk: {"words": words, "reference": name, "ticket": str(flags.Ticket(user.pk, pk, revision))}
        for pk, revision, name, words in rows
    }
    if openings:
        audit.record(user, audit.Action.VIEWED, why, list(openings))
    return openings


def _sent(request: HttpRequest) -> submissions.Body:
    try:
        return submissions.as_body(json.loads(request.body))
    except (ValueError, RecursionError, RawPostDataException):
        raise Refused("The body is not valid JSON.") from None


def _reply(action: Callable[[], submissions.Body]) -> HttpResponse:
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
