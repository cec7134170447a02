"""A fine-tuning run from start to finish: epochs, early stopping and resuming."""

import hashlib
import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np
import torch

from triage.core.errors import ModelError
from triage.nlp.bert.checkpoints import Checkpoints
from triage.nlp.bert.history import Reporter
from triage.nlp.bert.learner import Learner, is_out_of_memory
from triage.nlp.bert.model import FineTuned
from triage.nlp.bert.network import Network
from triage.nlp.bert.settings import Settings
from triage.nlp.bert.split import Split, split
from triage.nlp.devices import best_device
from triage.nlp.hub import fetch
from triage.nlp.interface import Trained, TrainingData, Workspace

WARM_UP_BATCHES = 100
TEXTS_TOKENISED_AT_ONCE = 1000


def fine_tune(
    data: TrainingData, settings: Settings, workspace: Workspace, evaluate: bool
) -> Trained:
    labels = split(data, settings)
    try:
        run = Run(data, labels, settings, workspace)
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


class Run:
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
        self.network.start_at(torch.from_numpy(labels.base_rates()))
        self.tokens = []
        for start in range(0, len(data.texts), TEXTS_TOKENISED_AT_ONCE):
            preparing("Reading the texts")
            self.tokens += self.network.openings(
                data.texts[start : start + TEXTS_TOKENISED_AT_ONCE]
            )

        self.learner = Learner(self.network, settings)
        self.checkpoints = Checkpoints(workspace.checkpoints, self._fingerprint())
        self.history, self.best = self.checkpoints.restore(self.learner)
        self.batches = math.ceil(len(labels.training) / settings.batch_size)
        self.reporter = Reporter(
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
            warmth = min(1, (self.reporter.done + 1) / min(self.batches, WARM_UP_BATCHES))
            texts = [self.tokens[row] for row in rows]
            loss_sum += self.learner.learn(texts, self.labels.targets[rows], warmth)
            history.batch += 1
            if self.checkpoints.due(epoch_ended=False):
                history.loss_sum = loss_sum.item()
                self.checkpoints.write(self.learner, history, self.best)
        history.loss_sum = loss_sum.item()

    def _validate(self) -> None:
        rows = self.labels.validation
        loss = self.learner.measure([self.tokens[row] for row in rows], self.labels.targets[rows])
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
