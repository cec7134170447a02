"""The areas as the review page offers them: the likely ones first, then the rest by theme."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from triage.areas.models import Area
from triage.desk.evidence import Support
from triage.desk.reviews import Shown
from triage.learning.models import Suggestion
from triage.learning.trust import TrackRecord, track_records

# A few runners-up save a search when the model has missed an area.
RUNNERS_UP = 3
WORTH_A_LOOK = 0.1


@dataclass(frozen=True)
class Option:
    area: Area
    ticked: bool
    probability: float | None = None
    record: TrackRecord | None = None
    support: Support | None = None


@dataclass
class Picker:
    suggested: list[Option] = field(default_factory=list)
    possible: list[Option] = field(default_factory=list)
    added: list[Option] = field(default_factory=list)
    themes: dict[str, list[Option]] = field(default_factory=dict)

    @classmethod
    def build(
        cls,
        areas: list[Area],
        suggestion: Suggestion | None,
        shown: Shown,
        ticked: Collection[str],
        support: Mapping[int, Support],
    ) -> "Picker":
        picker, rest = cls(), list(areas)
        if suggestion:
            records, scores = track_records(suggestion.version), suggestion.probabilities
            for area in sorted(areas, key=lambda area: -scores.get(str(area.pk), 0)):
                key = str(area.pk)
                if key in shown.suggested:
                    section = picker.suggested
                elif scores.get(key, 0) >= WORTH_A_LOOK and len(picker.possible) < RUNNERS_UP:
                    section = picker.possible
                else:
                    continue
                record = records.get(area.pk, TrackRecord())
                section.append(
                    Option(area, key in ticked, scores[key], record, support.get(area.pk))
                )
                rest.remove(area)
        for area in rest:
            option = Option(area, str(area.pk) in ticked)
            theme = area.theme or "Other areas"
            (picker.added if option.ticked else picker.themes.setdefault(theme, [])).append(option)
        return picker

    @property
    def unmeasured(self) -> bool:
        return any(option.record and not option.record.tier for option in self.suggested)
