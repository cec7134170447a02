"""Model-written requests for help, with model-written labels. None comes from a real story."""

import json
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Story:
    """`areas` and `dangers` each map a name to the passage that shows it, which may be empty.

    `dangers` holds only present ones. `urgency` is 2 for today, 1 for a week or two, and else 0.
    """

    text: str
    areas: dict[str, str]
    urgency: int
    dangers: dict[str, str]


def read_stories() -> list[Story]:
    files = sorted(FOLDER.glob("*.jsonl"))
    return [Story(**json.loads(line)) for file in files for line in file.read_bytes().splitlines()]
