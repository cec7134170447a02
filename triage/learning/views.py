import json
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.areas.models import Area
from triage.intake.backlog import Lane
from triage.jobs.models import Job
from triage.learning import gate, serving, succession, summaries, tasks
from triage.learning.comparison import FEWEST_REQUESTS
from triage.learning.data import usable_labels
from triage.learning.evaluation import track_records
from triage.learning.forms import OverrideForm, RetrainingForm, TrainForm, usual_scheme
from triage.learning.models import ModelVersion, Retraining
from triage.web.forms import posted, refusals
from triage.web.responses import done
from triage.web.staleness import Facts, acts_on, guard, guarded

FIGURES = {
    "f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "precision": "Precision",
    "recall": "Recall",
    "suggestions_per_request": "Suggestions a request",
}
MOST_COMPARED = 4


@allow(Role.ADMIN)
def versions(request: SignedInRequest) -> HttpResponse:
    listed = ModelVersion.objects.select_related("job").prefetch_related("activations")
    now = gate.Situation()
    active = now.active
    scoring = tasks.rescore.name, Lane("areas", bulk=True).task.name
    context = {
        "page": Paginator(listed.order_by("-pk"), 25).get_page(request.GET.get("page")),
        "active": active,
        "held_back": succession.held_back(now),
        "uncovered": active and sum(area.pk not in active.area_ids for area in now.areas),
        "outdated": serving.outdated().count(),
        "rescoring": Job.objects.open().filter(task__in=scoring).order_by("pk").first(),
    }
    return render(request, "learning/versions.html", context)


@allow(Role.ADMIN)
@guarded
def version(request: SignedInRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(ModelVersion.objects.select_related("job", "created_by"), pk=pk)
    in_use = _in_use()
    form = guard(OverrideForm(posted(request)), also=in_use)
    if shown.trained_at and form.is_valid():
        with refusals(form):
            gate.override(shown, request.user, form.cleaned_data["reason"])
            return done(request, f"{shown} is now active.", "learning:versions")
    losses = shown.record.get("losses") or (shown.job.detail.get("losses") if shown.job else None)
    context = {
        "version": shown,
        "job": shown.job,
        "facts": in_use,
        "form": form,
        "usable": shown.knows_any(Area.objects.current().brief()),
        "learned_from": summaries.of_data(shown),
        "figures": _figures([shown]),
        "losses": losses,
        "loss_chart": losses and _loss_chart(losses),
        "activations": shown.activations.select_related("by").order_by("-pk"),
    }
    return render(request, "learning/version.html", context)


@allow(Role.ADMIN)
@require_POST
@acts_on(lambda request, pk: _in_use())
def activate(request: SignedInRequest, pk: int) -> HttpResponse:
    candidate = get_object_or_404(ModelVersion.objects.trained(), pk=pk)
    if not (candidate.job and candidate.job.is_open):
        with transaction.atomic():
            candidate.job = tasks.activate.start(request.user, version_id=pk, by_id=request.user.pk)
            candidate.save(update_fields=["job"])
    return redirect(candidate)


@allow(Role.ADMIN)
def compare(request: SignedInRequest) -> HttpResponse:
    try:
        numbers = [int(number) for number in request.GET.getlist("version")]
    except ValueError:
        raise Http404 from None
    chosen = ModelVersion.objects.trained().filter(pk__in=[n for n in numbers if 0 < n < 2**31])
    compared = list(chosen.order_by("-pk"))
    if not 2 <= len(compared) <= MOST_COMPARED:
        messages.warning(request, f"Tick from 2 to {MOST_COMPARED} versions to compare.")
        return redirect("learning:versions")
    records = [track_records(each) for each in compared]
    areas = Area.objects.brief().filter(pk__in={pk for record in records for pk in record})
    context = {
        "versions": compared,
        "figures": _figures(compared),
        "areas": [(area, [record.get(area.pk) for record in records]) for area in areas],
    }
    return render(request, "learning/compare.html", context)


@allow(Role.ADMIN)
def train(request: SignedInRequest) -> HttpResponse:
    form = TrainForm(posted(request), initial={"scheme": usual_scheme()})
    if form.is_valid():
        asked = form.version()
        asked.created_by = request.user
        return redirect(tasks.start_training(asked))
    labelled = usable_labels().count()
    context = {
        "form": form,
        "title": "Train a model",
        "submit": "Start training",
        "labelled": labelled,
        "lacking": max(FEWEST_REQUESTS - labelled, 0),
        "version": ModelVersion.objects.active(),
    }
    return render(request, "learning/train.html", context)


@allow(Role.ADMIN)
@require_POST
def rescore(request: SignedInRequest) -> HttpResponse:
    tasks.rescore.start_once(request.user)
    return redirect("learning:versions")


@allow(Role.ADMIN)
@guarded
def retraining(request: SignedInRequest) -> HttpResponse:
    form = guard(RetrainingForm(posted(request), instance=Retraining.load()))
    if form.is_valid():
        form.save()
        audit.record(request.user, audit.Action.CHANGED, "Changed when to retrain")
        return done(request, "Saved.", "learning:retraining")
    context = {
        "form": form,
        "title": "Retraining",
        "new": tasks.new_labels(),
        "after": Retraining.load().after_labels,
    }
    return render(request, "learning/retraining.html", context)


def _in_use() -> Facts:
    return {"The version in use": str(ModelVersion.objects.active() or "")}


def _figures(compared: list[ModelVersion]) -> list[tuple[str, list[Any]]]:
    return [
        (label, [each.evaluation.get(name) for each in compared]) for name, label in FIGURES.items()
    ]


def _loss_chart(losses: list[dict[str, float]]) -> str:
    series = [
        {"name": name, "points": [(round(loss[key], 4), None, None) for loss in losses]}
        for key, name in (("validation", "Validation"), ("train", "Training"))
    ]
    axes = {"across": "Epoch", "axis": "Loss", "range": [0]}
    epochs = [loss["epoch"] for loss in losses]
    return json.dumps({"kind": "lines", "labels": epochs, "series": series, **axes})
