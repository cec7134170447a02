"""What can be chosen about a fine-tuning run. A form can be built from the fields' metadata."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any

from triage.core.errors import ModelError


def _setting(default: Any, label: str, help_text: str, **limits: float) -> Any:
    return field(default=default, metadata={"label": label, "help": help_text, **limits})


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's, where it gives them. Numbers carry `min` and `max`."""

    encoder: str = _setting(
        "google-bert/bert-base-uncased", "Encoder", "A Hugging Face model name, or a folder."
    )
    epochs: int = _setting(
        50, "Most epochs", "An epoch is one pass over the training texts.", min=1, max=1000
    )
    patience: int = _setting(
        3, "Patience", "Stop after this many epochs with no better validation loss.", min=1, max=100
    )
    batch_size: int = _setting(32, "Batch size", "Texts for each update.", min=1, max=1024)
    learning_rate: float = _setting(
        3e-5, "Learning rate", "How fast the encoder changes.", min=1e-8, max=0.01
    )
    head_learning_rate: float = _setting(
        1e-3, "Output learning rate", "How fast the new output layer changes.", min=1e-8, max=1
    )
    dropout: float = _setting(
        0.001, "Dropout", "The share of hidden values dropped in training.", min=0, max=0.9
    )
    validation_share: float = _setting(
        0.1,
        "Validation share",
        "The share of texts kept to decide when to stop.",
        min=0.01,
        max=0.5,
    )
    max_length: int = _setting(
        512, "Tokens read at once", "Training reads this much of each text.", min=16, max=8192
    )
    seed: int = _setting(0, "Seed", "Fixes the split and the order of texts.", min=0, max=2**32 - 1)

    def __post_init__(self) -> None:
        if not isinstance(self.encoder, str) or not self.encoder.strip():
            raise ModelError("The setting 'encoder' must be a model's name or folder.")
        for setting in fields(self):
            if setting.type is not str:
                _check_number(setting, getattr(self, setting.name))

    @classmethod
    def parse(cls, overrides: Mapping[str, Any]) -> "Settings":
        names = [setting.name for setting in fields(cls)]
        for name in overrides:
            if name not in names:
                raise ModelError(
                    f"The bert recipe has no setting '{name}'. It has: {', '.join(names)}."
                )
        return cls(**overrides)


def _check_number(setting: Field[Any], value: Any) -> None:
    low, high = setting.metadata["min"], setting.metadata["max"]
    whole = setting.type is int
    is_number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        kind = "a whole number" if whole else "a number"
        raise ModelError(f"The setting '{setting.name}' must be {kind} from {low} to {high}.")
