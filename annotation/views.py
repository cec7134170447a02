"""The annotator's pages and the calls that they make, then the admin's pages and downloads."""

import json
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.db.models.functions import Left
from django.http import Http404, HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotation import exports, line, rulings, submissions, summary
from annotation.models import SUBMITTED, Annotation, Policy, Ruling, State, Text, list_choices
from annotation.serializers import Outdated
from annotation.tally import Rules
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role, User
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.intake.models import Labels, Release, Scheme
from triage.nlp.interface import GROUPINGS
from triage.tables import FORMATS
from triage.web.forms import form_page, posted, refusals
from triage.web.responses import as_file, done

EXPORTS = {
    "labels": "A label set: a row for each weight above zero.",
    "annotations": "A row for each area that each annotator chose.",
    "spans": "A row for each passage that was marked, with its released text.",
    "texts": "Each annotated text with all its annotations and spans.",
}
PolicyForm = forms.modelform_factory(
    Policy, fields=["minimum", "maximum", "lease_minutes", "random_percent"]
)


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
    return _reply(lambda: line.next_text(request.user) or {})


@allow(Role.ANNOTATOR)
@require_POST
def act(request: SignedInRequest, pk: int, action: str) -> HttpResponse:
    return _reply(lambda: submissions.act(request.user, pk, action, _sent(request)))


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
    names = Area.objects.names()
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


@allow(Role.ADMIN)
def progress(request: SignedInRequest) -> HttpResponse:
    snapshot = summary.figures.latest()
    figures = snapshot.figures if snapshot else {}
    work = summary.work_counts()
    busiest = sorted(work, key=lambda pk: (-work[pk]["finished"], pk))
    page = Paginator(busiest, 50).get_page(request.GET.get("page"))
    people = User.objects.in_bulk(list(page))
    with_others = figures.get("with_others", {})
    context = {
        "texts": summary.text_counts(),
        "work": sum(work.values(), Counter[str]()),
        "snapshot": snapshot,
        "fresh": snapshot and summary.figures.is_fresh(snapshot),
        "areas": [_area_row(figures, *area) for area in Rules.load().names.items()],
        "totals": _area_row(figures, "", "Texts in the set") | {"alpha": figures.get("alpha")},
        "page": page,
        "annotators": [(people[pk], work[pk], with_others.get(str(pk))) for pk in page],
        "export": ExportForm(),
    }
    return render(request, "annotation/progress.html", context)


def _area_row(figures: dict[str, Any], pk: str, name: str) -> dict[str, Any]:
    cases = [figures.get("cases", {}).get(scheme, {}).get(pk, 0) for scheme in Scheme.values]
    return {"name": name, "cases": cases, "alpha": figures.get("area_alpha", {}).get(pk)}


@allow(Role.ADMIN)
def settings(request: SignedInRequest) -> HttpResponse:
    form = PolicyForm(request.POST or None, instance=Policy.load())
    if form.is_valid():
        line.set_policy(form.instance)
        audit.record(request.user, audit.Action.CHANGED, "Changed the annotation settings")
        return done(
            request,
            "Saved. The numbers apply to texts already started, too.",
            "annotation:settings",
        )
    return form_page(request, form, "Annotation settings")


class RulingForm(forms.Form):
    areas = forms.ModelMultipleChoiceField(
        Area.objects.current().brief(), error_messages={"required": "Choose at least one."}
    )


@allow(Role.ADMIN)
def disputes(request: SignedInRequest) -> HttpResponse:
    ruled = request.GET.get("show") == "ruled"
    texts = summary.disputed().order_by("-votes", "pk")
    if ruled:
        texts = Text.objects.filter(ruling__isnull=False, usable=True).order_by("-ruling__at")
    page = Paginator(texts, 25).get_page(request.GET.get("page"))
    usable = Release.objects.usable().filter(pk__in=[text.pk for text in page])
    shown = {
        row[0]: row for row in usable.values_list("pk", "request__reference", Left("text", 240))
    }
    if shown:
        audit.record(request.user, audit.Action.VIEWED, "Listed disputed texts", list(shown))
    rows = [(text, *shown[text.pk][1:]) for text in page if text.pk in shown]
    return render(request, "annotation/disputes.html", {"page": page, "rows": rows, "ruled": ruled})


@allow(Role.ADMIN)
def dispute(request: SignedInRequest, pk: int) -> HttpResponse:
    release = get_object_or_404(Release.objects.usable(), pk=pk, request__labels__annotators__gt=0)
    if "withdraw" in request.POST:
        rulings.withdraw(pk, request.user)
        return done(
            request, "The ruling is withdrawn, so the votes decide again.", "annotation:dispute", pk
        )
    form = RulingForm(posted(request))
    if form.is_valid():
        with refusals(form, "areas"):
            rulings.rule(pk, form.cleaned_data["areas"], request.user)
            messages.success(request, f"Your ruling on {release.request.reference} is saved.")
            following = summary.disputed().order_by("-votes", "pk").first()
            if following:
                return redirect("annotation:dispute", following.pk)
            return redirect("annotation:disputes")
    if request.user.is_annotator:
        rulings.excuse(request.user, pk)
    audit.record(request.user, audit.Action.VIEWED, "Opened to rule on", [pk])
    return render(request, "annotation/dispute.html", _evidence(release, form))


def _evidence(release: Release, form: RulingForm) -> dict[str, Any]:
    """Every current area with those who chose it, their confidence and their passages."""
    areas = {area.name: area for area in Area.objects.current().brief()}
    names = {str(area.pk): name for name, area in areas.items()}
    finished = Annotation.objects.filter(text=release.pk, state=State.FINISHED)
    annotations = list(finished.select_related("annotator").order_by("pk"))
    backers: dict[str, list[dict[str, Any]]] = {name: [] for name in areas}
    for annotation in annotations:
        for choice in list_choices(annotation.areas, annotation.spans, names):
            quotes = [release.text[start:end] for start, end in choice["spans"]]
            backers[choice["area"]].append(choice | {"by": annotation.annotator, "quotes": quotes})
    majority = Labels.objects.get(pk=release.pk).majority
    ticked = form["areas"].value() if form.is_bound else [pk for pk in majority if majority[pk]]
    rows: list[dict[str, Any]] = [
        {
            "area": area,
            "backers": backers[name],
            "asked": sum(str(area.pk) in annotation.judged for annotation in annotations),
            "ticked": str(area.pk) in ticked,
        }
        for name, area in areas.items()
    ]
    rows.sort(key=lambda row: -len(row["backers"]))
    return {
        "release": release,
        "form": form,
        "voted": [row for row in rows if row["backers"] or row["ticked"]],
        "others": [row for row in rows if not (row["backers"] or row["ticked"])],
        "ruling": Ruling.objects.filter(text=release.pk).select_related("by").first(),
    }


class ExportForm(forms.Form):
    scheme = forms.ChoiceField(label="Label set", choices=Scheme.choices, required=False)
    grouping = forms.ChoiceField(
        label="By", choices=[("", "Area"), *((g, g.title()) for g in GROUPINGS)], required=False
    )
    format = forms.ChoiceField(choices=[("csv", "CSV"), ("jsonl", "JSON Lines")], required=False)


def download(by: User, kind: str, form: ExportForm) -> StreamingHttpResponse:
    """Stream one of `EXPORTS`, as a valid form describes it."""
    format = "jsonl" if kind == "texts" else form.cleaned_data["format"] or "csv"
    name = kind
    if kind == "labels":
        scheme, grouping = form.cleaned_data["scheme"] or "majority", form.cleaned_data["grouping"]
        name = "-".join(filter(None, (kind, scheme, grouping)))
        chunks = exports.labels(by, format, scheme, grouping)
    elif kind == "texts":
        chunks = exports.texts(by)
    else:
        chunks = (exports.spans if kind == "spans" else exports.annotations)(by, format)
    return as_file(f"{name}.{format}", StreamingHttpResponse(chunks, FORMATS[format]))


@allow(Role.ADMIN)
def export(request: SignedInRequest, kind: str) -> StreamingHttpResponse:
    form = ExportForm(request.GET)
    if not form.is_valid():
        raise BadRequest
    return download(request.user, kind, form)
