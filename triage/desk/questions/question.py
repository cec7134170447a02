"""A question that can be put to the person."""

from dataclasses import dataclass, field

from triage.desk.models import QuestionKind

SAFE, UNSAFE, NOT_SURE = "yes", "no", "unsure"
NONE_OF_THESE = "none"
UNKNOWN = "unknown"
EARLIEST_YEAR = 1990


@dataclass(frozen=True)
class Question:
    """`key` names it among a request's questions. Its words are in English.

    `options` holds a [value, label] for each choice. Without any, the answer is a date or the
    person's own words. `about` holds the ids of the time limits that it dates or the areas that it
    offers.
    """

    kind: str
    key: str
    text: str
    hint: str = ""
    options: list[list[str]] = field(default_factory=list)
    about: list[int] = field(default_factory=list)

    @property
    def is_date(self) -> bool:
        return self.kind == QuestionKind.DATE

    @property
    def is_typed(self) -> bool:
        return not (self.options or self.is_date)

    @property
    def labelled(self) -> list[dict[str, str]]:
        return [{"value": value, "label": label} for value, label in self.options]

    @property
    def in_full(self) -> str:
        """A date's hint names the limit that it is for."""
        return f"{self.text} ({self.hint})" if self.is_date and self.hint else self.text
