import json
from pathlib import Path

import pytest

from triage.nlp.answers.library import DEFAULT_ENCODER, Document, Library
from triage.nlp.encoders import Encoder, open_encoder
from triage.nlp.interface import MemoryCache

SAMPLES = json.loads(Path(__file__).with_name("guidance.json").read_text())
ENTRIES = [Document(*sheet) for sheet in SAMPLES["sheets"]]
CACHE = MemoryCache()


@pytest.fixture(scope="module")
def ranked():
    encoder = open_encoder(DEFAULT_ENCODER)
    library = Library(ENTRIES, encoder, CACHE)
    stories = SAMPLES["stories"]
    requests = encoder.embed([story["text"] for story in stories])
    return [(s["fits"], library.rank(r)) for s, r in zip(stories, requests, strict=True)]


def test_the_right_fact_sheet_is_offered_and_is_usually_first(ranked):
    offered = [
        (fits, [m.position for m in matches]) for fits, matches in ranked if fits is not None
    ]
    assert sum(fits in positions for fits, positions in offered) >= 14
    assert sum([fits] == positions[:1] for fits, positions in offered) >= 13


def test_none_fits_a_story_that_the_library_does_not_cover(ranked):
    assert sum(not matches for fits, matches in ranked if fits is None) >= 9


def test_only_the_edited_part_of_an_entry_is_read_again(ranked, monkeypatch):
    read, encode = [], Encoder._encode
    monkeypatch.setattr(Encoder, "_encode", lambda self, t: read.extend(t) or encode(self, t))
    Library(
        [*ENTRIES, Document(ENTRIES[0].question, "Ring us.")], open_encoder(DEFAULT_ENCODER), CACHE
    )
    assert read == ["Ring us."]


def test_an_empty_library_offers_nothing():
    encoder = open_encoder(DEFAULT_ENCODER)
    assert Library([], encoder).rank(encoder.embed(["My bond"])[0]) == []
