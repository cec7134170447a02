"""Reading an experiment's frozen data back, once for each process rather than for each fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Count, Sum

from reporting.experiments.models import Experiment
from triage.core.errors import Refused
from triage.intake.models import Scheme
from triage.learning.data import sample_stories
from triage.learning.embeddings import StoredEmbeddings
from triage.nlp.evaluation.crossvalidation import Corpus, Level
from triage.nlp.evaluation.metrics import Numbers
from triage.nlp.interface import AreaSpec, MemoryCache


class RememberedEmbeddings(StoredEmbeddings):
    """Asks the database for each text only once."""

    def __init__(self, owners: dict[str, int]) -> None:
        super().__init__(owners)
        self.memory = MemoryCache()

    def get(self, key: str, texts: Sequence[str]) -> list[bytes | None]:
        known = self.memory.values
        missing = [text for text in texts if (key, text) not in known]
        for text, value in zip(missing, super().get(key, missing), strict=True):
            if value is not None:
                known[key, text] = value
        return self.memory.get(key, texts)


@dataclass
class Frozen:
    """The entries that are still usable. `folds` has a row per text and a column per run."""

    entry_ids: Numbers
    folds: Numbers
    corpus: Corpus
    cache: RememberedEmbeddings


_held: dict[tuple[object, ...], Frozen] = {}


def load(experiment: Experiment) -> Frozen:
    """What this process last read, unless a request has since dropped out or been corrected."""
    state = experiment.entries.usable().aggregate(
        count=Count("pk"), ids=Sum("pk"), revisions=Sum("request__release__revision")
    )
    if not state["count"]:
        raise Refused("All of this experiment's texts have been erased or withdrawn.")
    key = (experiment.pk, experiment.created_at, *state.values())
    if key not in _held:
        forget()
        _held[key] = _read(experiment)
    return _held[key]


def forget() -> None:
    """Let go of the stories and their embeddings."""
    _held.clear()


def _read(experiment: Experiment) -> Frozen:
    columns = ("pk", "request", "request__release__text", "folds", "weights")
    entries = experiment.entries.usable().order_by("pk").values_list(*columns)
    ids, requests, texts, folds, packed = zip(*entries, strict=True)
    weights = np.frombuffer(b"".join(packed), "<f4").reshape(len(ids), len(Scheme), -1)
    levels, start = {}, 0
    for level in experiment.levels:
        areas = [AreaSpec(**a | {"examples": tuple(a["examples"])}) for a in level["areas"]]
        block = weights[:, :, start : start + len(areas)]
        targets = {scheme: block[:, index] for index, scheme in enumerate(Scheme.values)}
        levels[level["name"]] = Level(areas, targets)
        start += len(areas)
    cache = RememberedEmbeddings(dict(zip(texts, requests, strict=True)))
    return Frozen(np.array(ids), np.array(folds), Corpus(texts, levels, sample_stories()), cache)
