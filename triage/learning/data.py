"""The labelled texts that models may learn from and be scored on, as matrices."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from triage.areas.models import Area, default_areas
from triage.intake.models import Group, Labels, Release, Request, Scheme
from triage.learning.models import Decision
from triage.nlp import stories
from triage.nlp.debiasing import FEWEST_TEXTS
from triage.nlp.evaluation.folds import family_key
from triage.nlp.interface import Matrix, TrainingData
from triage.nlp.language import identify
from triage.nlp.routing import is_english

# More than this many unlabelled texts add time and nothing else.
UNLABELLED_SAMPLE = 1000


def usable_labels() -> QuerySet[Labels]:
    """Labels whose text is de-identified and consented to, in a fixed order."""
    return Labels.objects.filter(request__in=Release.objects.usable().values("pk")).order_by("pk")


def usable_decisions() -> QuerySet[Decision]:
    usable = Release.objects.usable().values("pk")
    return Decision.objects.filter(request__in=usable).order_by("pk")


def has_group_to_debias() -> bool:
    """A quick look, before a job is queued. Training counts again, on the texts that it uses."""
    usable = Release.objects.usable()
    labelled = usable.filter(pk__in=Labels.objects.values("pk")) | usable.filter(
        pk__in=Decision.objects.values("pk")
    )
    sides = (
        (labelled.filter(request__groups=group), labelled.exclude(request__groups=group))
        for group in Group.objects.filter(retired=False, approved=True)
    )
    return any(all(side[FEWEST_TEXTS - 1 :].exists() for side in pair) for pair in sides)


def matrix(rows: Iterable[Mapping[str, float]], area_ids: Sequence[int]) -> Matrix:
    """Weights by area id, as `Labels` holds them, with NaN for what was not judged."""
    keys = [str(area_id) for area_id in area_ids]
    cells = [[weights.get(key, np.nan) for key in keys] for weights in rows]
    return np.array(cells, dtype=np.float32).reshape(len(cells), len(keys))


def memberships(request_ids: NDArray[np.int64], groups: list[Group]) -> NDArray[np.bool_]:
    """A row per request and a column per group."""
    members = np.zeros((len(request_ids), len(groups)), bool)
    for column, group in enumerate(groups):
        links = Request.groups.through.objects.filter(group=group)
        members[:, column] = np.isin(request_ids, list(links.values_list("request", flat=True)))
    return members


@dataclass
class Labelled:
    """Every usable text with a judged area. `targets[scheme]` may be all NaN on some rows.

    Those not in English have rows only with `every_language`. Either way, `foreign` maps each of
    their request ids to whether the multilingual encoder can read it. `spans` holds the passages
    that were marked, by request id, as `Labels` does.
    """

    areas: Sequence[Area]
    request_ids: list[int]
    texts: list[str]
    targets: dict[str, Matrix]
    every_language: bool = False
    foreign: dict[int, bool] = field(default_factory=dict)
    spans: dict[int, list[list[int]]] = field(default_factory=dict)

    @classmethod
    def load(cls, areas: Sequence[Area], every_language: bool = False) -> "Labelled":
        area_ids = [area.pk for area in areas]
        request_ids, texts, blocks = [], [], []
        foreign: dict[int, bool] = {}
        spans = {}
        columns = ("pk", "request__release__text", "request__stated_language", "spans")
        rows = usable_labels().values_list(*columns, *Scheme.values)
        for pk, text, stated, marked, *weights in rows.iterator():
            block = matrix(weights, area_ids)
            if np.isnan(block).all():
                continue
            foreign |= _if_foreign(pk, text, stated)
            if every_language or pk not in foreign:
                request_ids.append(pk)
                texts.append(text)
                blocks.append(block)
                if marked:
                    spans[pk] = marked
        stacked = np.array(blocks, np.float32).reshape(len(blocks), len(Scheme), len(areas))
        targets = {scheme: stacked[:, i] for i, scheme in enumerate(Scheme.values)}
        return cls(areas, request_ids, texts, targets, every_language, foreign, spans)

    @classmethod
    def none(cls, areas: Sequence[Area]) -> "Labelled":
        return cls(areas, [], [], dict.fromkeys(Scheme.values, np.empty((0, len(areas)))))

    def with_decisions(self) -> "Labelled":
        """These texts, then the usable ones that only staff have decided. For training only."""
        decided = usable_decisions().exclude(
            request__in=usable_labels().exclude(majority={}).values("pk")
        )
        columns = ("request", "request__release__text", "weights", "request__stated_language")
        rows, foreign = list(decided.values_list(*columns)), dict(self.foreign)
        for pk, text, _, stated in rows:
            foreign |= _if_foreign(pk, text, stated)
        rows = [row for row in rows if self.every_language or row[0] not in foreign]
        added = matrix((row[2] for row in rows), [area.pk for area in self.areas])
        return Labelled(
            self.areas,
            self.request_ids + [row[0] for row in rows],
            self.texts + [row[1] for row in rows],
            {scheme: np.concatenate([held, added]) for scheme, held in self.targets.items()},
            self.every_language,
            foreign,
            self.spans,
        )

    def without_examples(self) -> "Labelled":
        """For where every text takes a turn as a test."""
        is_example = example_check(self.areas)
        rows = [row for row, text in enumerate(self.texts) if not is_example(text)]
        return replace(
            self,
            request_ids=[self.request_ids[row] for row in rows],
            texts=[self.texts[row] for row in rows],
            targets={scheme: held[rows] for scheme, held in self.targets.items()},
        )

    def judged(self, scheme: str) -> list[int]:
        """The rows that have a label under this scheme."""
        return np.flatnonzero(~np.isnan(self.targets[scheme]).all(axis=1)).tolist()

    def training_data(
        self, scheme: str, rows: Sequence[int], unlabelled: Sequence[str] = ()
    ) -> TrainingData:
        return TrainingData(
            areas=[area.spec for area in self.areas],
            texts=[self.texts[row] for row in rows],
            targets=self.targets[scheme][list(rows)],
            unlabelled=[*unlabelled, *sample_stories()],
            passages=self._passages(scheme, rows),
        )

    def _passages(self, scheme: str, rows: Sequence[int]) -> list[list[tuple[int, int, int]]]:
        """Only those of areas that apply to the text under this scheme."""
        columns = {area.pk: column for column, area in enumerate(self.areas)}
        passages = [
            [
                (columns[area], start, end)
                for area, start, end in self.spans.get(self.request_ids[row], ())
                if area in columns and self.targets[scheme][row, columns[area]] > 0
            ]
            for row in rows
        ]
        return passages if any(passages) else []


def _if_foreign(request_id: int, text: str, stated: str) -> dict[int, bool]:
    return {} if is_english(text, stated) else {request_id: identify(text, stated).readable}


def unlabelled_texts(every_language: bool = False) -> dict[str, int]:
    """Usable texts without labels, each with its request's id."""
    releases = Release.objects.usable().filter(request__labels__isnull=True).order_by("pk")
    rows = releases.values_list("text", "pk", "request__stated_language")[:UNLABELLED_SAMPLE]
    return {text: pk for text, pk, stated in rows if every_language or is_english(text, stated)}


def sample_stories() -> list[str]:
    """The default areas' model-written examples, which stand in for a service's own requests."""
    return [story for area in default_areas() for story in area["examples"]]


def example_check(areas: Iterable[Area]) -> Callable[[str], bool]:
    """Tells whether a text is a shipped story or one of these areas' examples.

    Models learn from those without labels, so one that is imported with labels is no test.
    """
    own = {family_hash(example) for area in areas for example in area.examples}
    return lambda text: (key := family_hash(text)) in own or key in _shipped()


def family_hash(text: str) -> int:
    """Shared by duplicates within this process, which can keep it without keeping the story."""
    return hash(family_key(text))


@cache
def _shipped() -> frozenset[int]:
    return frozenset(family_hash(story.text) for story in stories.read_area_stories())


def record_decision(request_id: int, chosen: Collection[Area]) -> None:
    """Keep what staff chose as training data, which counts only with consent and once released.

    Every current area that was not chosen is a no. Lawyers' labels, if any, take precedence.
    """
    yes = {area.pk for area in chosen}
    current = Area.objects.current().values_list("pk", flat=True)
    Decision(request_id=request_id, weights={str(pk): int(pk in yes) for pk in current}).save()
