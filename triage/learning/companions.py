"""Each version's companion, which reads other languages. It is made when a story first needs it."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING
from zlib import crc32

from django.conf import settings
from django.core.files.storage import default_storage

from triage.areas.models import Area
from triage.core.batches import batched
from triage.core.database import named_lock
from triage.core.errors import ModelError
from triage.core.progress import Progress, silent, titled
from triage.core.turns import piece
from triage.learning import storage
from triage.learning.data import Labelled
from triage.learning.embeddings import StoredEmbeddings
from triage.learning.models import Embedding, ModelVersion
from triage.nlp import language
from triage.nlp.interface import Model, TrainingData, Workspace
from triage.nlp.routing import Router

if TYPE_CHECKING:
    from triage.nlp.encoders import Encoder

# A story waits while the encoder reads the labelled texts, so there are at most so many in English,
# and so many in other languages. Those that are longer than `_LONG` characters are taken last.
MOST_TEXTS = 500
_LONG = 1200


class NoMultilingualEncoder(ModelError):
    """It could not be fetched. English stories do not need it."""


class StoryNeedsMultilingualEncoder(Exception):
    """To a stage this is the fault of one story, where a `ModelError` would stop them all."""


def encoder_name() -> str:
    return settings.MULTILINGUAL_ENCODER or language.MULTILINGUAL_ENCODER


def open_multilingual() -> "Encoder":
    from triage.nlp.encoders import open_encoder

    try:
        return open_encoder(encoder_name())
    except ModelError as error:
        raise NoMultilingualEncoder(f"A story is not in English. {error}") from error


@contextmanager
def sparing_english() -> Iterator[None]:
    """For a stage, so that English stories are still read where the encoder cannot be had."""
    try:
        yield
    except NoMultilingualEncoder as error:
        raise StoryNeedsMultilingualEncoder from error


def router(version: ModelVersion, progress: Progress = silent) -> Router:
    """The version, for stories in any language."""
    exclusive = set(Area.objects.filter(exclusive=True).values_list("pk", flat=True))
    return Router(
        storage.load(version.file.name),
        partial(companion, version, progress),
        [pk in exclusive for pk in version.area_ids],
    )


def companion(version: ModelVersion, progress: Progress = silent) -> Model:
    encoder = open_multilingual()
    if found := _stored(version, encoder):
        return found
    with named_lock("companion"):
        version.refresh_from_db(fields=["companion"])
        if found := _stored(version, encoder):
            return found
        model = _train(version, encoder, titled("Preparing for other languages", progress))
        replaced = version.companion.name
        name = f"models/{uuid.uuid4().hex}-{encoder.fingerprint}.zip"
        version.companion = storage.store(name, ModelVersion.Recipe.FAST, model)
        version.save(update_fields=["companion"])
    if replaced:
        default_storage.delete(replaced)
    return model


def prepare(version: ModelVersion, progress: Progress) -> None:
    """Where an earlier version has needed a companion, spare the next story the wait."""
    needed = ModelVersion.objects.exclude(companion="").exists()
    if needed and version.labelled and not version.data.get("multilingual"):
        with suppress(ModelError):  # The first story that needs it will report this.
            companion(version, progress)


def _stored(version: ModelVersion, encoder: "Encoder") -> Model | None:
    """One that is lost, damaged or for another encoder is simply made again."""
    if encoder.fingerprint in (version.companion.name or ""):
        with suppress(ModelError):
            return storage.load(version.companion.name)
    return None


def _train(version: ModelVersion, encoder: "Encoder", progress: Progress) -> Model:
    from triage.nlp import fast
    from triage.nlp.encoders import open_encoder
    from triage.nlp.fast.companion import train

    data, request_ids = piece(("companion", version.pk), partial(_gather, version))
    teacher = open_encoder(settings.ENCODER or str(fast.DEFAULTS["encoder"]))
    cache = StoredEmbeddings(dict(zip(data.texts, request_ids, strict=True)))
    model = train(data, encoder, teacher, Workspace(cache, progress))
    for batch in batched(request_ids):  # Consent may have been withdrawn meanwhile.
        Embedding.objects.filter(request__in=batch, request__consent=False).delete()
    return model


def _gather(version: ModelVersion) -> tuple[TrainingData, list[int]]:
    """Only from requests that the version learned from, so withdrawing one marks the version."""
    from triage.nlp.fast.companion import sample

    by_id = Area.objects.in_bulk(version.area_ids)
    areas = [by_id[pk] for pk in version.area_ids]
    learned = set(version.predictions.filter(learned=True).values_list("request", flat=True))
    labelled = Labelled.none(areas)
    if learned:
        labelled = Labelled.load(areas, every_language=True).with_decisions()
    ids, texts = labelled.request_ids, labelled.texts
    order = sorted(
        (row for row in labelled.judged(version.scheme) if ids[row] in learned),
        key=lambda row: (len(texts[row]) > _LONG, crc32(texts[row].encode())),
    )
    english = [row for row in order if ids[row] not in labelled.foreign]
    others = [row for row in order if labelled.foreign.get(ids[row])]
    targets = labelled.targets[version.scheme]
    rows = sample(targets, english, MOST_TEXTS) + sample(targets, others, MOST_TEXTS)
    return labelled.training_data(version.scheme, rows), [ids[row] for row in rows]
