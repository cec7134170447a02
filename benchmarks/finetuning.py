"""Texts a second in fine-tuning: the bert recipe beside a stock float32 loop, in one run.

    python benchmarks/finetuning.py DATA_FOLDER [--encoder NAME_OR_FOLDER] [--texts N]

Both loops tokenise the same texts and learn from the same batches, with the same maximum length,
dropout, masked loss, gradient clipping and AdamW. The stock loop pads each batch to its longest
text, and with bert-base needs about 12 GB. Only torch, transformers and numpy are required.
"""

import argparse
import csv
import gc
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModelForSequenceClassification, AutoTokenizer

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from triage.nlp.bert.learner import MAX_GRADIENT_NORM, Learner
from triage.nlp.bert.model import Network, configuration
from triage.nlp.bert.settings import Settings
from triage.nlp.devices import Device, best_device
from triage.nlp.hub import fetch

Update = Callable[[list[str], np.ndarray], torch.Tensor]

SETTINGS = Settings()


def read_posts(folder: Path) -> tuple[list[str], np.ndarray]:
    with (folder / "learned-hands" / "train.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    areas = [name for name in rows[0] if name not in ("id", "text")]
    targets = [[float(row[area] or "nan") for area in areas] for row in rows]
    return [row["text"] for row in rows], np.array(targets, dtype=np.float32)


def stock_loop(folder: Path, areas: int, device: Device) -> Update:
    config = configuration(folder, SETTINGS.dropout)
    config.num_labels = areas
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(
        folder, config=config, dtype=torch.float32
    )
    model.to(device.name).train()
    optimiser = torch.optim.AdamW(model.parameters(), lr=SETTINGS.learning_rate)

    def update(texts: list[str], targets: np.ndarray) -> torch.Tensor:
        inputs = tokenizer(
            texts,
            padding=True,
            truncation=True,
            max_length=SETTINGS.max_length,
            return_tensors="pt",
        )
        labels = torch.from_numpy(targets).to(device.name)
        judged = ~labels.isnan()
        logits = model(**inputs.to(device.name)).logits
        loss = binary_cross_entropy_with_logits(logits[judged], labels[judged])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
        optimiser.step()
        optimiser.zero_grad()
        return loss.detach()

    return update


def recipe_loop(folder: Path, areas: int, device: Device) -> Update:
    network = Network(folder, areas, SETTINGS.max_length, device, SETTINGS.dropout)
    learner = Learner(network, SETTINGS)
    return lambda texts, targets: learner.update(network.truncated(texts), targets)


def run_through(update: Update, texts: list[str], targets: np.ndarray) -> float:
    """The mean loss. Reading it waits for a GPU to finish."""
    size = SETTINGS.batch_size
    starts = range(0, len(texts), size)
    losses = [update(texts[at : at + size], targets[at : at + size]) for at in starts]
    return torch.stack(losses).mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--encoder", default=SETTINGS.encoder)
    parser.add_argument("--texts", type=int, help="default: 64 on a CPU, 1,280 on a GPU")
    arguments = parser.parse_args()

    device, folder = best_device(), fetch(arguments.encoder)
    texts, targets = read_posts(arguments.data_folder)
    count = min(arguments.texts or (1280 if device.is_gpu else 64), len(texts))
    warmup = 5 * SETTINGS.batch_size if device.is_gpu else 2
    print(f"{arguments.encoder}, {count} texts, {device.description}, torch {torch.__version__}")

    speeds = []
    for name, loop in ("Stock float32 loop", stock_loop), ("The bert recipe", recipe_loop):
        torch.manual_seed(0)
        update = loop(folder, targets.shape[1], device)
        run_through(update, texts[-warmup:], targets[-warmup:])
        started, cpu_started = time.perf_counter(), time.process_time()
        loss = run_through(update, texts[:count], targets[:count])
        speeds.append(count / (time.perf_counter() - started))
        cpu = time.process_time() - cpu_started
        print(f"{name}: {speeds[-1]:.2f} texts/s, {cpu:.1f} s of CPU, loss {loss:.3f}", flush=True)
        del update
        gc.collect()
    print(f"Ratio: {speeds[1] / speeds[0]:.1f}")


if __name__ == "__main__":
    main()
