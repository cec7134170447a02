"""Summaries of any length of text: the paper's, and a short one for staff."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from triage.core.progress import Progress, silent
from triage.nlp.interface import EmbeddingCache
from triage.nlp.summaries.faithfulness import faithful_sentences

if TYPE_CHECKING:
    from triage.nlp.summaries.writer import Writer

DEFAULT_MODEL = "facebook/bart-large-cnn"
PAPER_MODEL = "google-t5/t5-small"
# A shorter story is as quick to read as its summary.
LONG_WORDS = 150

_FIRST_SEGMENT, _SECOND_SEGMENT = 1000, 300
_SEGMENT_SUMMARY = 64
_STAFF_SHORTEST, _STAFF_LONGEST = 30, 90
_BATCH = 16
_FINISHED = re.compile(r"""[.!?]["'”’)]?$""")


class Summariser:
    """`model` is a hub name or a folder. It is loaded on first use, and shared by the process."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.model = model

    def segmentwise(
        self, texts: Sequence[str], cache: EmbeddingCache | None = None, progress: Progress = silent
    ) -> list[str]:
        """The paper's two levels: segments of 1,000 tokens, joined, then segments of 300.

        These summaries are unchecked, so they are for ranking and not for people to rely on.
        """
        key = f"summary-{self.model}-{_SEGMENT_SUMMARY}"
        distinct = sorted({text for text in texts if text.strip()}, key=lambda t: (len(t), t))
        cached = [None] * len(distinct) if cache is None else cache.get(key, distinct)
        found = {t: value.decode() for t, value in zip(distinct, cached, strict=True) if value}
        missing = (text for text in distinct if text not in found)
        while batch := list(islice(missing, _BATCH)):
            progress("Summarising", len(found), len(distinct))
            summaries = self._level(self._level(batch, _FIRST_SEGMENT), _SECOND_SEGMENT)
            found.update(zip(batch, summaries, strict=True))
            if cache is not None:
                cache.put(key, batch, [summary.encode() for summary in summaries])
        return [found.get(text, "") for text in texts]

    def for_staff(self, text: str, progress: Progress = silent) -> str:
        """A few sentences that state no name, number or date that the story lacks.

        Empty if the story has under `LONG_WORDS` words, or if no sentence passes the check.
        """
        if len(text.split()) < LONG_WORDS:
            return ""
        segments = self._writer.segments(text, _FIRST_SEGMENT)
        while len(segments) > 1:
            parts = []
            for done, segment in enumerate(segments):
                progress("Summarising", done, len(segments))
                parts.append(self._checked(segment, text))
            segments = self._writer.segments(" ".join(parts), _FIRST_SEGMENT)
        return self._checked(segments[0], text) if segments else ""

    @property
    def _writer(self) -> "Writer":
        from triage.nlp.summaries.writer import open_writer

        return open_writer(self.model)

    def _level(self, texts: Sequence[str], tokens: int) -> list[str]:
        cut = [self._writer.segments(text, tokens) for text in texts]
        segments = (segment for own in cut for segment in own)
        written: list[str] = []
        while batch := list(islice(segments, _BATCH)):
            written += self._writer.write(batch, 0, _SEGMENT_SUMMARY)
        in_order = iter(written)
        return [" ".join(islice(in_order, len(own))) for own in cut]

    def _checked(self, segment: str, story: str) -> str:
        [draft] = self._writer.write([segment], _STAFF_SHORTEST, _STAFF_LONGEST)
        # T5 writes a space before each full stop.
        kept = faithful_sentences(re.sub(r" \.(?=\s|$)", ".", draft), story)
        # A sentence that was cut off at the length limit may say the opposite of the whole.
        finished = dict.fromkeys(filter(_FINISHED.search, kept))
        return " ".join(sentence[0].upper() + sentence[1:] for sentence in finished)
