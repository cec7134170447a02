"""Learning from one batch, in as many steps as memory and speed call for."""

import gc
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from triage.nlp.bert.model import Network, Tokens, padded_length
from triage.nlp.bert.settings import Settings
from triage.nlp.interface import Matrix

# A CPU that runs out of memory kills the worker, and gains no speed from larger steps.
CPU_STEP_TOKENS = 1024
WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0


class Learner:
    """Holds the optimiser. A batch is one update, however many steps it is cut into.

    A step holds at most `step_tokens`, padding included, or a single text. On a GPU that starts
    as the whole batch, since launching kernels costs more there than padding does.
    """

    def __init__(self, network: Network, settings: Settings) -> None:
        self.network = network
        self.after_step: Callable[[], None] = lambda: None
        device = network.device
        whole_batch = settings.batch_size * padded_length(network.max_length)
        self.step_tokens = whole_batch if device.is_gpu else CPU_STEP_TOKENS
        self.rates = settings.learning_rate, settings.learning_rate, settings.head_learning_rate
        encoder = list(network.encoder.parameters())
        groups: list[dict[str, Any]] = [
            {"params": [p for p in encoder if p.ndim > 1], "weight_decay": WEIGHT_DECAY},
            {"params": [p for p in encoder if p.ndim <= 1]},
            {"params": list(network.head.parameters())},
        ]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=True)
        self.scaler = torch.amp.GradScaler(device.name, enabled=device.dtype == torch.float16)

    def update(self, texts: Sequence[Tokens], targets: Matrix, warmup: float = 1) -> Tensor:
        """Update once, at `warmup` times the learning rates. The loss stays on the device."""
        self.network.train()
        loss = self._loss_within_memory(texts, targets)
        for group, rate in zip(self.optimiser.param_groups, self.rates, strict=True):
            group["lr"] = rate * warmup
        self.scaler.unscale_(self.optimiser)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
        return loss

    @torch.no_grad()
    def evaluate(self, texts: Sequence[Tokens], targets: Matrix) -> float:
        """The loss, without learning."""
        self.network.eval()
        return self._loss_within_memory(texts, targets).item()

    def _loss_within_memory(self, texts: Sequence[Tokens], targets: Matrix) -> Tensor:
        while True:
            steps = list(plan_steps([len(text) for text in texts], self.step_tokens))
            try:
                return self._loss(texts, targets, steps)
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error) or len(steps) == len(texts):
                    raise
            # Only out here has the traceback let go of the failed step's tensors.
            self.optimiser.zero_grad()
            gc.collect()
            torch.cuda.empty_cache()
            shared = (rows for rows in steps if len(rows) > 1)
            self.step_tokens = max(len(r) * padded_length(len(texts[r[0]])) for r in shared) // 2

    def _loss(self, texts: Sequence[Tokens], targets: Matrix, steps: list[list[int]]) -> Tensor:
        """Mean cross-entropy over judged cells. In training mode, gradients accumulate too."""
        judged = ~np.isnan(targets)
        cells = np.stack([np.nan_to_num(targets), judged / judged.sum()]).astype(np.float32)
        losses = []
        for rows in steps:
            labels, weights = self.network.tensor(np.ascontiguousarray(cells[:, rows]))
            logits = self.network([texts[row] for row in rows])
            loss = binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")
            if self.network.training:
                self.scaler.scale(loss).backward()
            losses.append(loss.detach())
            self.after_step()
        return torch.stack(losses).sum()


def plan_steps(lengths: Sequence[int], step_tokens: int) -> Iterator[list[int]]:
    """Group texts of similar length, longest first, so that little of a step is padding."""
    waiting = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    start = 0
    while start < len(waiting):
        size = max(1, step_tokens // padded_length(lengths[waiting[start]]))
        yield waiting[start : start + size]
        start += size


def is_out_of_memory(error: Exception) -> bool:
    # Only torch's GPU allocator has an exception of its own.
    signs = "out of memory", "can't allocate memory", "CUBLAS_STATUS_ALLOC_FAILED"
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or (
        isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    )
