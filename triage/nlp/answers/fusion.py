"""The paper's supervised networks, over embeddings of a question, an answer and a summary."""

import numpy as np
import torch
from torch import Tensor, nn

from triage.core.progress import Progress, silent
from triage.nlp.answers.candidates import Mask
from triage.nlp.devices import best_device
from triage.nlp.interface import Matrix

EPOCHS = 15
_BATCH, _LEARNING_RATE = 32, 0.001
_FEATURES = 100
_FILTERS, _DENSE = 32, 128


class Fusion(nn.Module):
    """100 features from each level of CNN, the Bi-GRU and the Bi-LSTM, for each of three texts.

    Three levels make the multi-level 1,500 features, and one makes the multi-feature 900.
    """

    def __init__(self, width: int, levels: int) -> None:
        super().__init__()
        self.size = 3 * (levels + 2) * _FEATURES
        self.levels = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(1, 1, kernel_size=2 * level + 1, padding=level),
                nn.ReLU(),
                nn.AdaptiveMaxPool1d(_FEATURES),
            )
            for level in range(1, levels + 1)
        )
        self.recurrent = nn.ModuleList(
            kind(width, _FEATURES // 2, batch_first=True, bidirectional=True)
            for kind in (nn.GRU, nn.LSTM)
        )

    def forward(self, embeddings: Tensor) -> Tensor:
        pooled = texts = embeddings.flatten(0, 1)[:, None]
        features = [pooled := level(pooled) for level in self.levels]
        features += [network(texts)[0] for network in self.recurrent]
        return torch.cat(features, dim=2).reshape(len(embeddings), 1, self.size)


class Classifier(nn.Module):
    """Gives logits less their mean: the batch's in training, and then the training set's."""

    mean: Tensor

    def __init__(self, width: int, levels: int) -> None:
        super().__init__()
        self.fusion = Fusion(width, levels)
        self.head = nn.Sequential(
            nn.Conv1d(1, _FILTERS, kernel_size=3),
            nn.ReLU(),
            nn.MaxPool1d(2),
            nn.Flatten(),
            nn.Linear(_FILTERS * (self.fusion.size // 2 - 1), _DENSE),
            nn.ReLU(),
            nn.Linear(_DENSE, 1),
        )
        self.register_buffer("mean", torch.zeros(()))

    def forward(self, embeddings: Tensor) -> Tensor:
        logits: Tensor = self.head(self.fusion(embeddings))[:, 0]
        return logits - (logits.mean() if self.training else self.mean)

    @torch.no_grad()
    def logits(self, embeddings: Matrix) -> Tensor:
        batches = torch.tensor(embeddings, dtype=torch.float32).split(_BATCH)
        return torch.cat([self(batch.to(self.mean.device)) for batch in batches])

    def probabilities(self, embeddings: Matrix) -> Matrix:
        return np.asarray(self.logits(embeddings).cpu().double().sigmoid().numpy())


def fit(embeddings: Matrix, truth: Mask, levels: int, progress: Progress = silent) -> Classifier:
    """`embeddings` is shaped (rows, 3, width)."""
    torch.manual_seed(0)
    device = best_device().name
    model = Classifier(embeddings.shape[2], levels).to(device)
    inputs, targets = (torch.tensor(a, dtype=torch.float32).to(device) for a in (embeddings, truth))
    optimiser = torch.optim.Adam(model.parameters(), lr=_LEARNING_RATE, fused=True)
    # Adam's averages for idle units decay into denormal numbers, which a CPU is very slow with.
    torch.set_flush_denormal(True)
    try:
        for epoch in range(EPOCHS):
            progress(f"Training on {model.fusion.size:,} features", epoch, EPOCHS)
            for rows in torch.randperm(len(inputs)).split(_BATCH):
                optimiser.zero_grad()
                logits = model(inputs[rows])
                nn.functional.binary_cross_entropy_with_logits(logits, targets[rows]).backward()
                optimiser.step()
    finally:
        torch.set_flush_denormal(False)
    model.mean = model.eval().logits(embeddings).mean()
    return model
