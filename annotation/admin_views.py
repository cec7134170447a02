"""The admin's pages: progress, settings, rulings and downloads."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation import exports, flags, line, rulings, summary
from annotation.models import (
    Annotation,
    Policy,
    Ruling,
    State,
    Text,
    list_choices,
)
from annotation.tally import Rules
from annotation.views import list_openings
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role, User
from triage.areas.models import Area
from triage.intake.models import Labels, Release, Scheme
from triage.nlp.interface import GROUPINGS
from triage.tables import FORMATS
from triage.web.forms import form_page, posted, refusals
from triage.web.responses import as_file, done
from triage.web.staleness import guard, guarded, is_stale

EXPORTS = {
    "labels": "A label set: a row for each weight above zero.",
    "annotations": "A row for each area that each annotator chose.",
    "spans": "A row for each passage that was marked, with its released text.",
    "texts": "Each annotated text with all its annotations and spans.",
}
_SETTINGS = ["minimum", "maximum", "lease_minutes", "random_percent"]
# In a number field, the mouse's wheel would change what was typed.
_DIGITS = forms.TextInput({"inputmode": "numeric", "size": 6})
PolicyForm = forms.modelform_factory(
    Policy, fields=_SETTINGS, widgets=dict.fromkeys(_SETTINGS, _DIGITS)
)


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
@guarded
def settings(request: SignedInRequest) -> HttpResponse:
    form = guard(PolicyForm(request.POST or None, instance=Policy.load()))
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
@ensure_csrf_cookie
def disputes(request: SignedInRequest) -> HttpResponse:
    ruled = request.GET.get("show") == "ruled"
    texts = summary.disputed().order_by("-votes", "pk")
    if ruled:
        texts = Text.objects.filter(ruling__isnull=False, usable=True).order_by("-ruling__at")
    page = Paginator(texts, 25).get_page(request.GET.get("page"))
    shown = list_openings(request.user, [text.pk for text in page], "Listed disputed texts")
    rows = [(text, shown[text.pk]) for text in page if text.pk in shown]
    return render(request, "annotation/disputes.html", {"page": page, "rows": rows, "ruled": ruled})


@allow(Role.ADMIN)
@guarded
def dispute(request: SignedInRequest, pk: int) -> HttpResponse:
    release = Release.objects.usable().filter(pk=pk, request__labels__annotators__gt=0).first()
    if release is None:
        unsaved = " Nothing was saved." if request.POST else ""
        messages.error(request, f"That text has been withdrawn, so it cannot be ruled on.{unsaved}")
        return redirect("annotation:disputes")
    facts = {"The text": release.text, "The ruling": rulings.described(pk)}
    form = guard(RulingForm(posted(request)), also=facts)
    if "withdraw" in request.POST and not is_stale(form):
        rulings.withdraw(pk, request.user)
        return done(
            request, "The ruling is withdrawn, so the votes decide again.", "annotation:dispute", pk
        )
    if form.is_valid():
        with refusals(form, "areas"):
            rulings.rule(pk, form.cleaned_data["areas"], request.user)
            messages.success(request, f"Your ruling on {release.request.reference} is saved.")
            following = summary.disputed().order_by("-votes", "pk").first()
            if following:
                return redirect("annotation:dispute", following.pk)
            return redirect("annotation:disputes")
    rulings.excuse(request.user, pk)
    audit.record(request.user, audit.Action.VIEWED, "Opened to rule on", [pk])
    ticket = str(flags.Ticket(request.user.pk, pk, release.revision))
    return render(request, "annotation/dispute.html", _evidence(release, form) | {"ticket": ticket})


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


def download(
    by: User, kind: str, form: ExportForm, for_program: bool = False
) -> StreamingHttpResponse:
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
    return as_file(f"{name}.{format}", StreamingHttpResponse(chunks, FORMATS[format]), for_program)


@allow(Role.ADMIN)
def export(request: SignedInRequest, kind: str) -> StreamingHttpResponse:
    form = ExportForm(request.GET)
    if not form.is_valid():
        raise BadRequest
    return download(request.user, kind, form)
