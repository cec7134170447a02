"""The errors behind a figure. They show released text only, and are never chosen by group."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django import forms
from django.db.models import F, QuerySet
from django.db.models.functions import Abs
from django.utils import timezone

from reporting.figures import BANDS
from reporting.models import Mistake, Report
from reporting.tables import Row
from triage.areas.models import Area
from triage.core.batches import batched
from triage.learning.data import usable_labels
from triage.learning.evaluation import HeldOut
from triage.learning.models import ModelVersion, create_unless_erased
from triage.nlp.evaluation.tiers import TIERS
from triage.nlp.interface import THRESHOLD

COLUMNS = ("id", "area", "error", "probability", "labels", "text")


def store(version: ModelVersion, held_out: HeldOut, exposed: Collection[int]) -> None:
    """Make the stored errors those of today's labels, leaving out the `exposed` requests."""
    wrong = ~np.isnan(held_out.truth) & ((held_out.truth == 1) != held_out.suggested)
    wrong[np.isin(held_out.request_ids, list(exposed))] = False
    rows, columns = np.nonzero(wrong)
    keys = zip(
        held_out.request_ids[rows].tolist(),
        [held_out.areas[column].pk for column in columns],
        (held_out.truth[wrong] == 1).tolist(),
        strict=True,
    )
    wanted = dict(zip(keys, held_out.probabilities[wrong].tolist(), strict=True))
    had = Mistake.objects.filter(version=version).values_list("pk", "request", "area", "missed")
    gone = [row[0] for row in had if wanted.pop(row[1:], None) is None]
    for ids in batched(gone):
        Mistake.objects.filter(pk__in=ids).delete()
    new = (
        Mistake(version=version, request_id=pk, area_id=area, missed=missed, probability=p)
        for (pk, area, missed), p in wanted.items()
    )
    create_unless_erased(Mistake, new)


class MistakeFilter(forms.Form):
    """Narrows a report's errors to those behind one figure. There is no choice of group."""

    area = forms.ChoiceField(required=False)
    error = forms.ChoiceField(
        required=False, choices=[("", "Any"), ("wrong", "Wrongly suggested"), ("missed", "Missed")]
    )
    instead = forms.ChoiceField(label="Also wrongly suggested", required=False)
    tier = forms.ChoiceField(required=False, choices=[("", "Any"), *((t, t) for t in TIERS)])
    band = forms.ChoiceField(label="Probability", required=False)
    month = forms.ChoiceField(label="Arrived", required=False)

    def __init__(self, report: Report, data: Any) -> None:
        super().__init__(data)
        self.report, tables = report, report.data
        areas = [(area["id"], area["name"]) for area in tables["areas"]]
        options: dict[str, list[Any]] = {
            "area": areas,
            "instead": areas,
            "band": [
                (b["band"], f"{b['start']:.0%} to {b['end']:.0%}") for b in tables["calibration"]
            ],
            "month": [(row["month"], row["month"]) for row in tables["months"]],
        }
        for name, choices in options.items():
            self.fields[name].choices = [("", "Any"), *choices]  # type: ignore[attr-defined]

    def mistakes(self) -> QuerySet[Mistake]:
        """Those of which the model was surest come first. The form must be valid."""
        chosen = self.cleaned_data
        found = every = Mistake.objects.filter(version=self.report.version_id)
        if chosen["area"]:
            found = found.filter(area=chosen["area"])
        if chosen["error"]:
            found = found.filter(missed=chosen["error"] == "missed")
        if chosen["instead"]:
            offered = every.filter(area=chosen["instead"], missed=False)
            found = found.filter(request__in=offered.values("request"))
        if chosen["tier"]:
            areas = self.report.data["areas"]
            found = found.filter(area__in=[a["id"] for a in areas if a["tier"] == chosen["tier"]])
        if chosen["band"]:
            band = int(chosen["band"])
            found = found.filter(probability__gte=band / BANDS)
            if band + 1 < BANDS:
                found = found.filter(probability__lt=(band + 1) / BANDS)
        if chosen["month"]:
            # A range, because SQLite would call back into Python to find each row's month.
            start = timezone.make_aware(datetime.fromisoformat(f"{chosen['month']}-01"))
            end = (start + timedelta(days=32)).replace(day=1)
            found = found.filter(request__created_at__gte=start, request__created_at__lt=end)
        return found.order_by(Abs(F("probability") - THRESHOLD).desc(), "pk")


def describe(found: Iterable[Mistake]) -> Iterator[Row]:
    """Rows of `COLUMNS`, and `request`. A text that is no longer usable is left out at once."""
    names = Area.objects.names()
    for batch in batched(found):
        labels = usable_labels().filter(pk__in=[mistake.request_id for mistake in batch])
        fields = ("pk", "request__reference", "request__release__text", "majority")
        usable = {pk: rest for pk, *rest in labels.values_list(*fields)}
        for mistake in batch:
            if mistake.request_id in usable:
                reference, text, majority = usable[mistake.request_id]
                yield {
                    "request": mistake.request_id,
                    "id": reference,
                    "area": names[str(mistake.area_id)],
                    "error": "missed" if mistake.missed else "wrongly suggested",
                    "probability": round(mistake.probability, 4),
                    "labels": [name for pk, name in names.items() if majority.get(pk) == 1],
                    "text": text,
                }
