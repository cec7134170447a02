"""The demo's model-written stories, and the small encoder: the checks measure no accuracy."""

import json
from pathlib import Path

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_FILE = Path(__file__).parents[2] / "triage/service/demo/stories.jsonl"

STORIES = [json.loads(line) for line in _FILE.read_text(encoding="utf-8").splitlines()]
LABELLED = [{"text": story["text"], "areas": "|".join(story["areas"])} for story in STORIES]
