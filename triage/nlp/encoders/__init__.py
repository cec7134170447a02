"""Sentence encoders: a vector for a text of any length, and for each part of a long one."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from triage.core.errors import ModelError
from triage.core.progress import Progress, silent
from triage.nlp.devices import best_device
from triage.nlp.encoders import with_onnx
from triage.nlp.encoders.cutting import even_cuts, part_starts
from triage.nlp.hub import fetch
from triage.nlp.interface import EmbeddingCache, Matrix

Embedding = NDArray[np.int8]

# The most tokens that the encoder reads in one go.
CHUNK_TOKENS = 384
# Raise this whenever a text's cached value would change.
_CACHE_VERSION = 1
# Work is cached, and progress told, after about this many characters.
_STEP = 60_000
_UNKNOWN = {"[UNK]", "<unk>"}


class Runner(Protocol):
    def __call__(self, chunks: Sequence[list[int]]) -> list[Matrix]:
        """For each chunk of token ids, a vector per token."""


@lru_cache(maxsize=2)
def open_encoder(name: str) -> "Encoder":
    """The encoder with this hub name or folder, shared by the whole process."""
    return Encoder(name)


class Encoder:
    """Its weights are loaded only when a text is missing from the cache."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = fetch(name)
        self.config = _read_json(self.folder / "config.json")
        self.width: int = self.config.get("hidden_size") or self.config["dim"]
        self.fingerprint = _fingerprint(self.folder)
        trained = _read_json(self.folder / "sentence_bert_config.json").get("max_seq_length")
        self.longest: int = min(CHUNK_TOKENS, trained or CHUNK_TOKENS)
        self.key = f"{self.fingerprint}-{self.longest}-{_CACHE_VERSION}"
        pooling = _read_json(self.folder / "1_Pooling" / "config.json")
        self._pooled = slice(1) if pooling.get("pooling_mode_cls_token") else slice(None)

    def embed(self, texts: Sequence[str], cache: EmbeddingCache | None = None) -> list[Matrix]:
        """For each text, a unit row for the whole of it and then, if it is long, for each part."""
        return [unit(rows.astype(np.float32)) for rows in self.embed_compactly(texts, cache)]

    def embed_compactly(
        self,
        texts: Sequence[str],
        cache: EmbeddingCache | None = None,
        progress: Progress = silent,
    ) -> list[Embedding]:
        """The rows of `embed`, each scaled to fill a byte per number."""
        distinct = list(dict.fromkeys(texts))
        cached = [None] * len(distinct) if cache is None else cache.get(self.key, distinct)
        found = {text: value for text, value in zip(distinct, cached, strict=True) if value}
        for batch in _batches([text for text in distinct if text not in found]):
            progress("Reading texts", len(found), len(distinct), device=self.device)
            values = [_to_bytes(vectors) for vectors in self._encode(batch)]
            found.update(zip(batch, values, strict=True))
            if cache is not None:
                cache.put(self.key, batch, values)
        return [np.frombuffer(found[text], np.int8).reshape(-1, self.width) for text in texts]

    def can_read(self, text: str) -> bool:
        """False if most of the text is in a script that the encoder's vocabulary lacks."""
        if len(text.encode("ascii", "ignore")) >= len(text) / 2:
            return True
        read = self.tokenizer.encode(_encodable(text))
        spans = zip(read.tokens, read.offsets, strict=True)
        return (
            sum(end - start for token, (start, end) in spans if token in _UNKNOWN) < len(text) / 2
        )

    @cached_property
    def device(self) -> str:
        """Where the encoder runs and in what precision, in words."""
        return "CPU in int8" if self._uses_onnx() else best_device().description

    @cached_property
    def runner(self) -> Runner:
        if self._uses_onnx():
            return with_onnx.OnnxRunner(self.folder, self.config, self.fingerprint, self.longest)
        from triage.nlp.encoders.with_torch import TorchRunner

        return TorchRunner(self.folder, best_device())

    @cached_property
    def tokenizer(self) -> Tokenizer:
        path = self.folder / "tokenizer.json"
        if not path.is_file():
            raise ModelError(f"The encoder '{self.name}' needs a tokenizer.json file.")
        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def _uses_onnx(self) -> bool:
        # Asking torch for a GPU costs seconds, so ask only where there is a driver.
        has_gpu = shutil.which("nvidia-smi") is not None and best_device().is_gpu
        return not has_gpu and with_onnx.supports(self.folder, self.config)

    def _encode(self, texts: Sequence[str]) -> Iterator[Matrix]:
        texts = list(map(_encodable, texts))
        encodings = [self.tokenizer.encode(text) for text in texts]
        chunked = [self.chunks(encoding.ids) for encoding in encodings]
        states = iter(self.runner([chunk for chunks in chunked for chunk in chunks]))
        for text, encoding, chunks in zip(texts, encodings, chunked, strict=True):
            own = list(islice(states, len(chunks)))
            whole = unit(np.array([chunk[self._pooled].mean(axis=0) for chunk in own])).sum(axis=0)
            if len(own) == 1:
                yield whole[None]
                continue
            # Parts are pooled from tokens read in context, so they cost no second reading.
            tokens = np.concatenate([chunk[1:-1] for chunk in own])
            starts = part_starts(text, encoding.offsets[1:-1])
            yield np.vstack([whole, np.add.reduceat(tokens, starts)])

    def chunks(self, framed: list[int]) -> list[list[int]]:
        """Token ids in even pieces that fit, each between the text's own two markers."""
        first, *ids, last = framed
        cuts = pairwise([*even_cuts(0, len(ids), self.longest - 2), len(ids)])
        return [[first, *ids[start:end], last] for start, end in cuts]


def unit(rows: Matrix) -> Matrix:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6))


def _encodable(text: str) -> str:
    """A lone surrogate would stop the tokenizer."""
    return text.encode(errors="replace").decode()


def _batches(texts: Sequence[str]) -> list[list[str]]:
    batches: dict[int, list[str]] = {}
    for text, end in zip(texts, np.cumsum([len(text) for text in texts]), strict=True):
        batches.setdefault(end // _STEP, []).append(text)
    return list(batches.values())


def _to_bytes(vectors: Matrix) -> bytes:
    scaled = 127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)
    return np.rint(scaled).astype(np.int8).tobytes()


def _read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _fingerprint(folder: Path) -> str:
    """The same for the same weights on any machine. It samples them: reading all takes a second."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")):
        size = path.stat().st_size
        with path.open("rb", buffering=0) as file:
            for offset in range(0, size, size // 1024 + 1):
                file.seek(offset)
                digest.update(file.read(64))
    return digest.hexdigest()[:16]
