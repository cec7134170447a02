"""A run's whole state in one safetensors file, so that replacing it is atomic."""

import json
import os
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from triage.core.files import atomic_write
from triage.nlp.bert.learner import Learner
from triage.nlp.bert.settings import Settings

Weights = dict[str, Tensor]

FILE = "fine-tuning.safetensors"
WITHIN_EPOCH_SECONDS = 180.0
# An epoch's end is skipped only while the work at risk is small beside the cost of a write.
EPOCH_END_SECONDS = 30.0
WORK_PER_WRITE = 10


@dataclass
class History:
    """`losses` has an entry per finished epoch. `batch` and `loss_sum` are of the one under way."""

    losses: list[dict[str, float]] = field(default_factory=list)
    batch: int = 0
    loss_sum: float = 0

    @property
    def best_epoch(self) -> int:
        """The epoch with the lowest validation loss, counting from 1, or 0 before the first."""
        best = min(self.losses, key=lambda entry: entry["validation"], default={"epoch": 0})
        return int(best["epoch"])

    def end_epoch(self, validation: float) -> None:
        epoch, train = len(self.losses) + 1, self.loss_sum / self.batch
        self.losses.append({"epoch": epoch, "train": train, "validation": validation})
        self.batch, self.loss_sum = 0, 0

    def last_epoch(self, settings: Settings) -> int:
        """Where the run stops if the validation loss never improves again."""
        return min(settings.epochs, max(self.best_epoch, 1) + settings.patience)


class Checkpoints:
    """`fingerprint` names the data and settings. With no folder, nothing is kept."""

    def __init__(self, folder: Path | None, fingerprint: str) -> None:
        self.path = folder / FILE if folder else None
        self.fingerprint = fingerprint
        self.written_at, self.write_seconds = time.monotonic(), 0.0

    def due(self, epoch_ended: bool) -> bool:
        after_epoch = min(EPOCH_END_SECONDS, WORK_PER_WRITE * self.write_seconds)
        wait = after_epoch if epoch_ended else WITHIN_EPOCH_SECONDS
        return time.monotonic() - self.written_at >= wait

    def write(self, learner: Learner, history: History, best: Weights) -> None:
        if self.path is None:
            return
        started = time.monotonic()
        moments = learner.optimiser.state_dict()["state"]
        groups = {"network": learner.network.state_dict(), "best": best, **moments}
        tensors = {
            f"{group}/{name}": tensor.contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        metadata = {
            "fingerprint": self.fingerprint,
            "history": json.dumps(asdict(history)),
            "scaler": json.dumps(learner.scaler.state_dict()),
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # A killed run may have left a checkpoint, of a gigabyte or more, under a temporary name.
        for leftover in self.path.parent.glob("tmp*.partial"):
            leftover.unlink(missing_ok=True)
        with atomic_write(self.path) as file:
            # Writing by name saves a copy in memory, but puts a new file there to be synced.
            save_file(tensors, file.name, metadata)
            with Path(file.name).open("r+b") as written:
                os.fsync(written.fileno())
        self.written_at = time.monotonic()
        self.write_seconds = self.written_at - started

    def restore(self, learner: Learner) -> tuple[History, Weights]:
        """Carry on from this run's checkpoint. Without a sound one, change nothing."""
        found = self._read()
        if found is None:
            return History(), {}
        metadata, groups = found
        learner.network.load_state_dict(groups.pop("network"))
        best = groups.pop("best", {})
        moments = {int(index): members for index, members in groups.items()}
        learner.optimiser.load_state_dict({**learner.optimiser.state_dict(), "state": moments})
        if scale := json.loads(metadata["scaler"]):
            learner.scaler.load_state_dict(scale)
        return History(**json.loads(metadata["history"])), best

    def _read(self) -> tuple[dict[str, str], dict[str, Weights]] | None:
        if self.path is None:
            return None
        groups: dict[str, Weights] = defaultdict(dict)
        try:
            with safe_open(self.path, framework="pt") as file:
                metadata = file.metadata() or {}
                if metadata.get("fingerprint") != self.fingerprint:
                    return None
                for key in file.offset_keys():
                    group, name = key.split("/", 1)
                    # A copy, or the tensor would keep the file mapped after it is replaced.
                    groups[group][name] = file.get_tensor(key).clone()
        except (FileNotFoundError, SafetensorError):
            return None
        return metadata, groups
