"""Finding a pretrained model's files, in a folder or on the Hugging Face hub."""

from pathlib import Path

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
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def fetch(name: str) -> Path:
    """The local folder for a hub id or folder. Only the first call for an id uses the network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _downloaded(name) or _download(name)
    if not _holds_model(folder):
        raise ModelError(
            f"The model '{name}' needs a config.json and weights in safetensors format."
        )
    return folder


def _holds_model(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


def _downloaded(name: str) -> Path | None:
    try:
        folder = _snapshot(name, offline=True)
    except (OSError, ValueError):
        return None
    return folder if _holds_model(folder) else None


def _download(name: str) -> Path:
    try:
        return _snapshot(name, offline=False)
    # The hub client raises its HTTP library's errors as well as its own.
    except Exception as error:
        raise ModelError(
            f"The model '{name}' is not a folder and could not be downloaded from Hugging Face "
            f"({type(error).__name__}). Check the name and the connection, or give a folder."
        ) from error


def _snapshot(name: str, offline: bool) -> Path:
    return Path(
        snapshot_download(
            name, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES, local_files_only=offline
        )
    )
