"""How far a run has come, and how far it has to go."""

import time
from dataclasses import dataclass, field
from typing import Any

from triage.core.progress import Progress
from triage.nlp.bert.settings import Settings

REPORT_SECONDS = 1.0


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


class Reporter:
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
