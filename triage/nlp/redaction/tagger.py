"""Running a named-entity model over a story of any length."""

import math

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from triage.core.errors import ModelError
from triage.nlp.devices import best_device
from triage.nlp.hub import fetch
from triage.nlp.pretrained import open_network

# The columns of `Tagger.tag`. Models trained on CoNLL and OntoNotes name them by these prefixes.
COLUMNS = ("person", "place", "organisation", "other")
_PREFIXES = (("PER",), ("LOC", "GPE", "FAC"), ("ORG",), ("MISC",))
# The model learnt from sentences, and misses more in long passages. Each window also sees a
# margin of its neighbours, so that no name is judged with half its context cut off.
_WINDOW = 160
_MARGIN = 16
_BATCH = 8


class Tagger:
    def __init__(self, model: str) -> None:
        folder = fetch(model)
        self._device = best_device()
        self._tokenizer = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
        network = open_network(AutoModelForTokenClassification, folder, dtype=self._device.dtype)
        self._network = network.to(self._device.name).eval()
        labels = [label.split("-")[-1] for _, label in sorted(network.config.id2label.items())]
        self._columns = np.array([[label.startswith(p) for p in _PREFIXES] for label in labels])
        if not self._columns[:, 0].any():
            raise ModelError(f"The model '{model}' is not a named-entity model: it has no PER tag.")

    def tag(self, words: list[str]) -> np.ndarray:
        """For each word, the probability of each of `COLUMNS`.

        Stories never share a batch, as padding would let one change another's rounding.
        """
        result = np.zeros((len(words), len(COLUMNS)), dtype=np.float32)
        printable = [word.encode(errors="replace").decode() for word in words]
        pieces = self._tokenizer(
            printable, is_split_into_words=True, add_special_tokens=False, verbose=False
        )
        if pieces["input_ids"]:
            # The model was trained to tag the first piece of each word.
            tagged, first = np.unique(pieces.word_ids(), return_index=True)
            result[tagged] = self._read(pieces["input_ids"])[first] @ self._columns
        return result

    def _read(self, ids: list[int]) -> np.ndarray:
        size = math.ceil(len(ids) / math.ceil(len(ids) / _WINDOW))
        starts = range(0, len(ids), size)
        windows = [ids[max(start - _MARGIN, 0) : start + size + _MARGIN] for start in starts]
        batches = (windows[i : i + _BATCH] for i in range(0, len(windows), _BATCH))
        rows = (row for batch in batches for row in self._predict(batch))
        cores = [row[min(start, _MARGIN) :][:size] for start, row in zip(starts, rows, strict=True)]
        return np.concatenate(cores)

    @torch.inference_mode()
    def _predict(self, windows: list[list[int]]) -> np.ndarray:
        first, last = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        batch = self._tokenizer.pad(
            {"input_ids": [[first, *window, last] for window in windows]},
            pad_to_multiple_of=16,
            return_tensors="pt",
            verbose=False,
        )
        logits = self._network(**batch.to(self._device.name)).logits
        return logits[:, 1:].float().softmax(-1).cpu().numpy()
