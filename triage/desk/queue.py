"""The queue: which requests it holds, in what order, and what it says of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from triage.areas.models import Area
from triage.desk import search
from triage.desk.models import Case, Deadline, Flag, Matter, Review, Stage
from triage.desk.models.cases import OPEN_STAGES, QUEUE_ORDER
from triage.desk.related.others import EXCERPT, decided_areas, shortened, standing
from triage.intake.models import Request
from triage.learning.models import Suggestion
from triage.nlp.screening import KINDS

OPEN, REVIEWED, ANY = "open", "reviewed", "any"


class QueueForm(forms.Form):
    """Narrows the queue. Its query string follows a reviewer from one request to the next."""

    q = forms.CharField(
        label="Words, name or id", max_length=200, required=False, widget=forms.SearchInput
    )
    status = forms.ChoiceField(
        choices=[(OPEN, "All open"), *Stage.choices, (REVIEWED, "Reviewed"), (ANY, "Any")],
        required=False,
    )
    area = forms.ChoiceField(required=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["area"].choices = [  # type: ignore[attr-defined]
            ("", "Any"),
            ("none", "No suggestion shown"),
            *Area.objects.current().values_list("pk", "name"),
        ]

    def cases(self) -> QuerySet[Case]:
        """Open ones by safety, then deadline, then age. Of others, the latest come first."""
        if not self.is_valid():
            return Case.objects.none()
        status = self.cleaned_data["status"] or OPEN
        chosen = {OPEN: Q(open=True), REVIEWED: Q(reviewed_at__isnull=False), ANY: Q()}
        found = Case.objects.filter(chosen.get(status, Q(stage=status)))
        if self.cleaned_data["q"]:
            found = found.filter(pk__in=search.matching(self.cleaned_data["q"]))
        if self.cleaned_data["area"]:
            found = found.filter(_in_area(self.cleaned_data["area"]))
        return found.order_by(*QUEUE_ORDER if status in (OPEN, *OPEN_STAGES) else ["-request_id"])


def _in_area(area: str) -> Q:
    """By the decision where there is one, and otherwise by the suggestion, unless it is hidden."""
    suggested = Suggestion.areas.through.objects.values("suggestion")
    if area == "none":
        return Q(reviewed_at=None) & (Q(blind=True) | ~Q(pk__in=suggested))
    decided = Review.areas.through.objects.filter(area=int(area), review__latest=True)
    by_model = Q(pk__in=suggested.filter(area=int(area)), blind=False, reviewed_at=None)
    return Q(pk__in=decided.values("review__request")) | by_model


@dataclass
class Row:
    pk: int
    reference: str
    received_at: datetime
    stage: str
    standing: str
    excerpt: str
    due: date | None
    blind: bool
    screened: bool
    reviewed: bool
    scored: bool
    due_confirmed: bool = False
    came_back: bool = False
    flags: list[str] = field(default_factory=list)
    suggested: list[str] = field(default_factory=list)
    decided: list[str] = field(default_factory=list)


def rows(pks: Sequence[int]) -> list[Row]:
    found = _bare_rows(pks)
    raised = Flag.objects.filter(request__in=pks, cleared_by=None)
    for pk, kind in raised.values_list("request", "kind"):
        found[pk].flags.append(KINDS[kind])
    dated = [pk for pk, row in found.items() if row.due]
    confirmed = Deadline.objects.filter(request__in=dated, state=Deadline.State.CONFIRMED)
    for pk, day in confirmed.values_list("request", "date"):
        found[pk].due_confirmed |= day == found[pk].due
    shown = [pk for pk, row in found.items() if not (row.blind or row.reviewed)]
    suggested = Suggestion.areas.through.objects.filter(suggestion__in=shown, area__retired=False)
    for pk, name in suggested.order_by("pk").values_list("suggestion", "area__name"):
        found[pk].suggested.append(name)
    for pk, names in decided_areas([pk for pk, row in found.items() if row.reviewed]).items():
        found[pk].decided = names
    returned = [pk for pk, row in found.items() if row.stage == Stage.HAND_OFF]
    for pk in Matter.objects.filter(request__in=returned).values_list("request", flat=True):
        found[pk].came_back = True
    return [found[pk] for pk in pks if pk in found]


def _bare_rows(pks: Sequence[int]) -> dict[int, Row]:
    own = ("stage", "outcome", "due", "blind", "screened_with", "unreadable", "reviewed_at")
    stored = Request.objects.filter(pk__in=pks).values_list(
        *("pk", "reference", "created_at", "suggestion", *(f"case__{name}" for name in own)),
        Left("text", EXCERPT + 1),
        named=True,
    )
    return {
        it.pk: Row(
            pk=it.pk,
            reference=it.reference,
            received_at=it.created_at,
            stage=it.case__stage,
            standing=standing(it.case__stage, it.case__outcome),
            excerpt=shortened(it[-1]),
            due=it.case__due,
            blind=it.case__blind,
            screened=bool(it.case__screened_with) and not it.case__unreadable,
            reviewed=it.case__reviewed_at is not None,
            scored=it.suggestion is not None,
        )
        for it in stored
    }
