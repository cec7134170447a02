"""The counterfactual test of each version: running it, storing it and reading it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from triage.core.errors import ModelError
from triage.core.progress import Progress, silent
from triage.core.turns import piece
from triage.learning import companions
from triage.learning.comparison import Finding, Outcome
from triage.learning.embeddings import StoredEmbeddings
from triage.learning.models import ModelVersion, VersionQuerySet
from triage.nlp.fairness import counterfactuals
from triage.nlp.fairness.counterfactuals import SIGNS, WORDINGS, Results
from triage.nlp.language import identify
from triage.nlp.levels import urgency_level
from triage.nlp.screening import Screen

# The stories as the default encoders read them. scripts/embed-examples writes it.
SHIPPED = Path(__file__).with_name("sign_embeddings.safetensors")
TITLE = "Testing whether it matters who writes"
Answer = TypeVar("Answer")


def texts() -> tuple[str, ...]:
    return counterfactuals.read_texts(Path(settings.SIGN_STORIES or counterfactuals.STORIES))


def summary(version: ModelVersion) -> list[dict[str, Any]] | None:
    """None until the test has run. The measures of urgency may come a little later."""
    return counterfactuals.summary(version.signs) if "first_area" in version.signs else None


def untested() -> VersionQuerySet:
    """The active version comes first. One that could not be tested is tried again each day."""
    done = ModelVersion.objects.filter(signs__screen=_screen_digest())
    failed = ModelVersion.objects.filter(signs__failed_on=timezone.localdate().isoformat())
    versions = ModelVersion.objects.trained().exclude(pk__in=done).exclude(pk__in=failed)
    return versions.order_by("-active", "-pk")


def run(version: ModelVersion, progress: Progress = silent) -> None:
    """Do what is left of the test. If a model cannot be loaded, that is stored instead."""
    try:
        _areas(version, progress)
        _urgency(version, progress)
    except ModelError as error:
        _store(version, {"error": str(error), "failed_on": timezone.localdate().isoformat()})


def doubts(candidate: ModelVersion, active: ModelVersion, progress: Progress) -> Iterator[Finding]:
    """For the gate. The stories are not the service's own, so the choice is left to a person."""
    try:
        ours = _areas(candidate, progress)
    except ModelError as error:
        said = f"It could not be tested for whether it matters who writes. {error}"
        yield Finding(Outcome.UNDECIDED, said)
        return
    # An active version whose file is lost must not block its replacement.
    with suppress(ModelError):
        if worse := counterfactuals.more_sensitive(ours, _areas(active, progress)):
            figures = " ".join(
                f"When {SIGNS.get(sign, 'any one sign of the writer changed')}, its first area "
                f"changed for {new} of {stories} model-written stories, against {old}."
                for sign, new, old, stories in worse
            )
            said = f"It is swayed more than version {active.pk} by who is writing. {figures}"
            yield Finding(Outcome.UNDECIDED, said)


def _areas(version: ModelVersion, progress: Progress) -> Results:
    version.refresh_from_db(fields=["signs"])
    if version.signs.get("stories") != (stories := _digest(texts())):
        router, vectors = companions.router(version, progress), StoredEmbeddings({}, SHIPPED)
        rows = _each_story(
            version.file.name,
            lambda story: router.predict(story, list(map(identify, story)), vectors),
            progress,
        )
        changes = counterfactuals.area_changes(np.vstack(rows), router.exclusive)
        _store(version, {"stories": stories, **changes})
    results: Results = version.signs
    return results


def _urgency(version: ModelVersion, progress: Progress) -> None:
    """No version has a part in urgency, so one screening serves them all."""
    if version.signs.get("screen") == (digest := _screen_digest()):
        return
    if other := ModelVersion.objects.filter(signs__screen=digest).first():
        changes = {key: other.signs[key] for key in counterfactuals.URGENCY_KEYS}
    else:
        screen = Screen(
            settings.SCREENING_ENCODER or None,
            cache=StoredEmbeddings({}, SHIPPED),
            multilingual_name=settings.MULTILINGUAL_ENCODER or None,
        )
        level = partial(urgency_level, screen=screen)
        levels = _each_story(digest, lambda story: list(map(level, story)), progress)
        changes = counterfactuals.urgency_changes(levels)
    _store(version, {"screen": digest, **changes})


def _each_story(
    reader: str, read: Callable[[Sequence[str]], Answer], progress: Progress
) -> list[Answer]:
    """`read` is given a story's wordings. A worker's turn may end between any two stories."""
    every, size, answers = texts(), len(WORDINGS), []
    for start in range(0, len(every), size):
        progress(TITLE, start // size, len(every) // size)
        story = every[start : start + size]
        answers.append(piece((reader, story), partial(read, story)))
    return answers


@transaction.atomic
def _store(version: ModelVersion, results: Results) -> None:
    """Add to what is stored, since the gate and a worker may be testing one version at once."""
    row = ModelVersion.objects.filter(pk=version.pk)
    [stored] = row.select_for_update(no_key=True).values_list("signs", flat=True)
    other_stories = results.get("stories", stored.get("stories")) != stored.get("stories")
    kept = {key: stored[key] for key in stored.keys() - {"error", "failed_on"}}
    version.signs = results if other_stories else kept | results
    row.update(signs=version.signs)


def _screen_digest() -> str:
    encoders = settings.SCREENING_ENCODER, settings.MULTILINGUAL_ENCODER
    return _digest((_digest(texts()), *encoders, _release()))


@cache
def _release() -> str:
    return metadata.version("legal-triage")


@cache
def _digest(parts: tuple[str, ...]) -> str:
    return "sha256:" + hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
