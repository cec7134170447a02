"""A fine-tuning run from start to finish: the split, epochs, early stopping and progress."""

import hashlib
import json
import math
import time
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from triage.core.batches import batched
from triage.core.errors import ModelError
from triage.core.progress import Progress
from triage.nlp.bert.checkpoints import Checkpoints, History
from triage.nlp.bert.learner import Learner, is_out_of_memory
from triage.nlp.bert.model import FineTuned, Network
from triage.nlp.bert.settings import Settings
from triage.nlp.devices import best_device
from triage.nlp.evaluation.folds import assign_folds
from triage.nlp.hub import fetch
from triage.nlp.interface import Matrix, Trained, TrainingData, Workspace

WARMUP_BATCHES = 100
TEXTS_TOKENISED_AT_ONCE = 1000

MIN_TEXTS = 20

REPORT_SECONDS = 1.0


@dataclass(frozen=True)
class Split:
    """Row numbers for each side, and the targets to use for every row.

    `learned` is False for an area that lacks either a yes or a no among the training rows.
    """

    training: NDArray[np.intp]
    validation: NDArray[np.intp]
    targets: Matrix
    learned: NDArray[np.bool_]

    def base_rates(self) -> Matrix:
        """How often each area applies in training, smoothed so that none is 0 or 1."""
        targets = self.targets[self.training]
        return (np.nansum(targets, axis=0) + 0.01) / ((~np.isnan(targets)).sum(axis=0) + 1)


def fine_tune(
    data: TrainingData, settings: Settings, workspace: Workspace, evaluate: bool
) -> Trained:
    labels = split(data, settings)
    try:
        run = TrainingRun(data, labels, settings, workspace)
        run.fit()
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise ModelError(
            "There is not enough memory to fine-tune this encoder, even one text at a time. "
            "Choose a smaller encoder or a lower max_length."
        ) from error

    model = FineTuned(run.network, [area.name for area in data.areas])
    held_out = np.full(labels.targets.shape, np.nan, dtype=np.float32)
    if evaluate:
        for row in labels.validation:
            held_out[row] = model.predict([data.texts[row]])[0]
            run.reporter.tick()
    return Trained(model, held_out, run.record())


def split(data: TrainingData, settings: Settings) -> Split:
    """Set aside a share of the labelled texts, keeping duplicates on one side."""
    targets = np.array(data.targets, dtype=np.float32)
    rows = np.flatnonzero(_judged(targets))
    # With as many folds as texts, each family of duplicates gets a number of its own.
    families = assign_folds([data.texts[int(row)] for row in rows], len(rows) or 1, settings.seed)
    distinct = len(set(families))
    if distinct < MIN_TEXTS:
        raise _too_few(f"at least {MIN_TEXTS} different labelled texts, and there are {distinct}")
    aside = families < max(1, round(settings.validation_share * distinct))
    training, validation = rows[~aside], rows[aside]
    if data.validation_targets is not None:
        targets[validation] = data.validation_targets[validation]

    # An area that was only ever judged to apply would be learned as applying to everyone.
    learned = np.asarray((targets[training] > 0).any(0) & (targets[training] < 1).any(0))
    targets[:, ~learned] = np.nan
    if not _judged(targets[validation]).any():
        raise _too_few("an area with both yes and no labels, and some of them for validation")
    return Split(training[_judged(targets[training])], validation, targets, learned)


class TrainingRun:
    """Randomness comes from the seed and the batch's number, so resuming changes nothing."""

    def __init__(
        self, data: TrainingData, labels: Split, settings: Settings, workspace: Workspace
    ) -> None:
        self.data, self.labels, self.settings = data, labels, settings
        device = best_device()

        def preparing(stage: str) -> None:
            workspace.progress(stage, 0, 1, device=device.description, losses=[], seconds_left=None)

        preparing("Opening the encoder")
        torch.manual_seed(settings.seed)
        self.network = Network(
            fetch(settings.encoder), len(data.areas), settings.max_length, device, settings.dropout
        )
        self.network.initialise_head(torch.from_numpy(labels.base_rates()))
        self.tokens = []
        for texts in batched(data.texts, TEXTS_TOKENISED_AT_ONCE):
            preparing("Reading the texts")
            self.tokens += self.network.truncated(texts)

        self.learner = Learner(self.network, settings)
        self.checkpoints = Checkpoints(workspace.checkpoints, self._fingerprint())
        self.history, self.best = self.checkpoints.restore(self.learner)
        self.batches = math.ceil(len(labels.training) / settings.batch_size)
        self.reporter = ProgressReporter(
            workspace.progress, settings, device.description, self.history, self.batches
        )
        self.learner.after_step = self.reporter.tick

    def fit(self) -> None:
        """Train until validation stops improving, and leave the network with its best weights."""
        self.reporter.report()
        while len(self.history.losses) < self.history.last_epoch(self.settings):
            self._finish_epoch()
            self._validate()
            if self.checkpoints.due(epoch_ended=True):
                self.checkpoints.write(self.learner, self.history, self.best)
            self.reporter.report()
        self.network.load_state_dict(self.best)

    def _finish_epoch(self) -> None:
        history, size = self.history, self.settings.batch_size
        random = np.random.default_rng([self.settings.seed, len(history.losses)])
        order = random.permutation(self.labels.training)
        dropout_seeds = random.integers(2**32, size=self.batches)
        # Summed on the device: reading each batch's loss would make a GPU wait.
        loss_sum = torch.tensor(history.loss_sum, device=self.network.device.name).float()
        while history.batch < self.batches:
            rows = order[history.batch * size : (history.batch + 1) * size]
            torch.manual_seed(int(dropout_seeds[history.batch]))
            warmup = min(1, (self.reporter.done + 1) / min(self.batches, WARMUP_BATCHES))
            texts = [self.tokens[row] for row in rows]
            loss_sum += self.learner.update(texts, self.labels.targets[rows], warmup)
            history.batch += 1
            if self.checkpoints.due(epoch_ended=False):
                history.loss_sum = loss_sum.item()
                self.checkpoints.write(self.learner, history, self.best)
        history.loss_sum = loss_sum.item()

    def _validate(self) -> None:
        rows = self.labels.validation
        loss = self.learner.evaluate([self.tokens[row] for row in rows], self.labels.targets[rows])
        if not math.isfinite(loss + self.history.loss_sum):
            raise ModelError("Fine-tuning became unstable. Try a lower learning_rate.")
        self.history.end_epoch(loss)
        if self.history.best_epoch == len(self.history.losses):
            weights = self.network.state_dict()
            self.best = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}

    def _fingerprint(self) -> str:
        shapes = [tuple(weights.shape) for weights in self.network.parameters()]
        areas = [area.name for area in self.data.areas]
        digest = hashlib.sha256(json.dumps([asdict(self.settings), shapes, areas]).encode())
        for array in self.labels.targets, self.labels.validation:
            digest.update(array.tobytes())
        for tokens in self.tokens:
            digest.update(json.dumps(tokens).encode())
        return digest.hexdigest()

    def record(self) -> dict[str, Any]:
        areas = zip(self.data.areas, self.labels.learned, strict=True)
        return {
            "settings": asdict(self.settings),
            "device": self.network.device.description,
            "losses": self.history.losses,
            "best_epoch": self.history.best_epoch,
            "training_texts": len(self.labels.training),
            "validation_texts": len(self.labels.validation),
            "areas_not_learned": [area.name for area, learned in areas if not learned],
            "step_tokens": self.learner.step_tokens,
            "resumed_at_batch": self.reporter.done_at_start,
        }


class ProgressReporter:
    """Tells `progress` how a run is going, in batches out of the most that it could take.

    `seconds_left` supposes that the validation loss has stopped improving, and `seconds_at_most`
    that it never does. Both are None until a batch has been timed.
    """

    def __init__(
        self, progress: Progress, settings: Settings, device: str, history: History, batches: int
    ) -> None:
        self.progress, self.settings, self.device = progress, settings, device
        self.history, self.batches = history, batches
        self.started = self.reported = time.monotonic()
        self.done_at_start = self.done

    @property
    def done(self) -> int:
        return len(self.history.losses) * self.batches + self.history.batch

    def tick(self) -> None:
        """Report, unless that was done a moment ago."""
        if time.monotonic() - self.reported >= REPORT_SECONDS:
            self.report()

    def report(self) -> None:
        epochs, finished = self.settings.epochs, len(self.history.losses)
        last = self.history.last_epoch(self.settings)
        stage = f"Epoch {finished + 1} of at most {epochs}" if finished < last else "Finishing"
        detail: dict[str, Any] = {
            "device": self.device,
            "losses": list(self.history.losses),
            "seconds_left": self._seconds_until(last),
            "seconds_at_most": self._seconds_until(epochs if finished < last else last),
        }
        total = epochs * self.batches
        self.progress(stage, self.done if finished < last else total, total, **detail)
        self.reported = time.monotonic()

    def _seconds_until(self, epoch: int) -> int | None:
        timed = self.done - self.done_at_start
        if not timed:
            return None
        return round((time.monotonic() - self.started) / timed * (epoch * self.batches - self.done))


def _judged(targets: Matrix) -> NDArray[np.bool_]:
    return np.asarray((~np.isnan(targets)).any(axis=1))


def _too_few(need: str) -> ModelError:
    return ModelError(f"Fine-tuning needs {need}. The fast recipe works with few labels or none.")
