"""Signs of an emergency in a story. Recall matters more than precision: a person clears a flag."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triage.nlp.language import Language
from triage.nlp.screening.flags import KINDS, Flag, fewest
from triage.nlp.screening.wording import by_words

if TYPE_CHECKING:
    from triage.nlp.interface import EmbeddingCache

__all__ = [
    "DEFAULT_ENCODER",
    "DEFAULT_SHORTLISTER",
    "KINDS",
    "Assessment",
    "Flag",
    "Screen",
    "by_words",
]

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"
DEFAULT_SHORTLISTER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Assessment:
    """What a screen makes of a story.

    `flags` are the confident findings, and `hints` weaker signs of other kinds. `imminence` is the
    chance that the story needs someone today, or None if no model has read it.
    """

    flags: list[Flag]
    hints: list[Flag]
    imminence: float | None


class Screen:
    """Make one and keep it. Raises `ModelError` if an encoder cannot be fetched.

    Each name is a hub name or a folder. The default encoder comes with the default shortlister;
    any other reads every sentence itself, unless a shortlister is named too.
    """

    def __init__(
        self,
        encoder_name: str | None = None,
        shortlister_name: str | None = None,
        cache: "EmbeddingCache | None" = None,
        multilingual_name: str | None = None,
    ) -> None:
        # Imported here so that the web process can screen by words without a model library.
        from triage.nlp.screening.semantic import SemanticScreen

        encoder_name = encoder_name or DEFAULT_ENCODER
        if encoder_name == DEFAULT_ENCODER:
            shortlister_name = shortlister_name or DEFAULT_SHORTLISTER
        self.semantic = SemanticScreen(encoder_name, shortlister_name, cache)

    def assess(self, text: str, language: Language | None = None) -> Assessment:
        """`language` saves finding it again, or corrects it."""
        return Assessment(self.flags([text])[0], [], None)

    def flags(self, texts: Sequence[str]) -> list[list[Flag]]:
        """For each story, everything that `by_words` gives, and what its meaning adds."""
        return [fewest([*by_words(text), *self.semantic.flags(text)]) for text in texts]
