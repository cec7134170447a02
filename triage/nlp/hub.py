"""Pretrained models: finding one in a folder or on the Hugging Face hub, and loading it."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

from triage.core.errors import ModelError

# Leaves out pickled weights, code, and the copies for other runtimes that double a download.
_FILES = [
    "config.json",
    "*_config.json",
    "modules.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
    "tokenizer.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "*.model",
    "model.safetensors",
    "model-*.safetensors",
    "model.safetensors.index.json",
]
_EXPORTS = ["onnx/*", "openvino/*", "coreml/*"]


def fetch(name: str) -> Path:
    """The local folder for a hub id or folder. Only the first call for an id uses the network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _download(name)
    if not _holds_model(folder):
        raise ModelError(
            f"The model '{name}' needs a config.json and weights in safetensors format."
        )
    return folder


def load_pretrained(kind: Any, folder: Path, **options: Any) -> Any:
    """`kind` is a class such as `AutoModel`. Nothing is unpickled, and no model's code is run."""
    from transformers.utils import logging

    # Loading would otherwise put a bar and a table of unused weights in a worker's log.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return kind.from_pretrained(folder, use_safetensors=True, trust_remote_code=False, **options)


def is_multilingual(config: Mapping[str, Any]) -> bool:
    """An English vocabulary has at most about 50,000 entries."""
    return bool(config.get("vocab_size", 0) > 100_000)


def _holds_model(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


def _download(name: str) -> Path:
    snapshot = partial(snapshot_download, name, allow_patterns=_FILES, ignore_patterns=_EXPORTS)
    with suppress(OSError, ValueError):
        if _holds_model(folder := Path(snapshot(local_files_only=True))):
            return folder
    try:
        return Path(snapshot())
    # The hub client raises its HTTP library's errors as well as its own.
    except Exception as error:
        raise ModelError(
            f"The model '{name}' is not a folder and could not be downloaded from Hugging Face "
            f"({type(error).__name__}). Check the name and the connection, or give a folder."
        ) from error
