"""Disputed texts, and an admin's rulings on them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models.functions import Left
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation import rulings, summary
from annotation.answers import Answer
from annotation.models import Annotation, Ruling, State, Text
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.intake.models import Labels, Release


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
        messages.success(request, "The ruling is withdrawn, so the votes decide again.")
        return redirect("annotation:dispute", pk)
    form = RulingForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            rulings.rule(pk, form.cleaned_data["areas"], request.user)
        except Refused as error:
            form.add_error("areas", str(error))
        else:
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
        for choice in Answer(annotation.areas, annotation.spans).listed(names):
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
