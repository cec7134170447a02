"""What an annotator sends, checked. The page and the API use the same form of it."""

from typing import Any, NamedTuple, TypeGuard

from annotation.rules import Rules
from triage.areas.choices import check_together
from triage.core.errors import Conflict, Refused
from triage.tables import fold

MAX_SPANS = 500


class Outdated(Conflict):
    """What the annotator is looking at no longer holds. `reason` tells the page what to do."""

    MESSAGES = {
        "withdrawn": "This text has been withdrawn, so there is nothing more to do on it.",
        "corrected": "Staff have corrected this text. Check your highlights before you go on.",
        "areas": "The list of areas has changed. Check your choices before you go on.",
        "stale": "You have newer work on this text in another tab, so this was not saved.",
        "skipped": "You skipped this text in another tab.",
    }

    def __init__(self, reason: str) -> None:
        super().__init__(self.MESSAGES[reason])
        self.reason = reason


class Answer(NamedTuple):
    """`areas` and `spans` as an `Annotation` stores them. A draft may lack a confidence."""

    areas: dict[str, Any]
    spans: list[list[int]]
    stage: int = 1

    def listed(self, names: dict[str, str]) -> list[dict[str, Any]]:
        """The form in which it is sent and exported, leaving out areas that `names` lacks."""
        return [
            {
                "area": names[pk],
                "confidence": confidence,
                "spans": [span[1:] for span in self.spans if span[0] == int(pk)],
            }
            for pk, confidence in self.areas.items()
            if pk in names
        ]


def number(sent: dict[str, Any], key: str) -> int:
    value = sent.get(key)
    if not _whole(value):
        raise Refused(f"Send back the “{key}” that came with the text.")
    return value


def read(sent: dict[str, Any], rules: Rules, length: int, *, final: bool) -> Answer:
    """The answer in `sent`, for a text of `length` code points. Only a draft may be incomplete."""
    choices = sent.get("areas")
    if not isinstance(choices, list) or not all(isinstance(choice, dict) for choice in choices):
        raise Refused("“areas” must be a list, each with an area, a confidence and its spans.")
    if final and not choices:
        raise Refused("Choose at least one area of law.")
    areas: dict[str, int | None] = {}
    spans: list[list[int]] = []
    ids = {name: pk for pk, name in rules.names.items()}
    for choice in choices:
        pk = _area(choice.get("area"), ids)
        name = rules.names[pk]
        if pk in areas:
            raise Refused(f"“{name}” is chosen twice.")
        areas[pk] = _confidence(choice.get("confidence"), name, final)
        spans += ([int(pk), *span] for span in _spans(choice.get("spans", []), name, length))
    if len(spans) > MAX_SPANS:
        raise Refused(f"A text can have at most {MAX_SPANS} highlights.")
    if not rules.exclusive.isdisjoint(areas):
        check_together(rules.areas(list(areas)))
    return Answer(areas, sorted(spans), 2 if sent.get("stage") == 2 else 1)


def _whole(value: Any) -> TypeGuard[int]:
    return type(value) is int


def _area(name: Any, ids: dict[str, str]) -> str:
    if isinstance(name, str) and name in ids:
        return ids[name]
    for known, pk in ids.items():
        if isinstance(name, str) and fold(name) == fold(known):
            return pk
    raise Refused("One of the areas is not on the service's list.")


def _confidence(value: Any, name: str, final: bool) -> int | None:
    if value is None and final:
        raise Refused(f"Say how sure you are of “{name}”.")
    if value is not None and not (_whole(value) and 1 <= value <= 100):
        raise Refused(f"Your confidence in “{name}” must be a whole number from 1 to 100.")
    return value


def _spans(spans: Any, name: str, length: int) -> set[tuple[int, int]]:
    if not isinstance(spans, list) or not all(
        isinstance(span, list) and len(span) == 2 and all(map(_whole, span)) for span in spans
    ):
        raise Refused(f"The spans of “{name}” must be a list of [start, end] pairs.")
    if not all(0 <= start < end <= length for start, end in spans):
        raise Refused(
            f"A highlight for “{name}” must start before it ends, "
            f"within the text's {length:,} characters."
        )
    return {(start, end) for start, end in spans}
