"""An export of Label Studio's or doccano's, as annotations of texts."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from django.conf import settings

from annotation.serializers import MAX_SPANS
from annotation.tools.formats import Label, Reader, Task, label_studio_flat
from annotation.tools.offsets import code_points
from triage.core.errors import Refused
from triage.core.notices import notice
from triage.intake.stories import story_fault
from triage.tables import BadRows, Row, Table, fold, limits, yes_or_no

_IDS = ("id", "request_id", "consent")
# In bytes. An annotator who did nothing gets a file with no more than a line end or brackets.
_EMPTY = 4
_COPY = re.compile(r" \(\d+\)$")


class Found(NamedTuple):
    """One annotation. `spans` are [area id, start, end], in code points of `text`."""

    row: int
    text: str
    own_id: str
    tools_id: str
    annotator: str
    at: str
    areas: list[str]
    spans: list[list[int]]


@contextmanager
def unpacked(path: Path) -> Iterator[list[tuple[Path, str]]]:
    """The file and its name, or those of each file in a ZIP: doccano's has one per annotator."""
    if not (path.is_file() and zipfile.is_zipfile(path)):
        yield [(path, str(path))]
        return
    with TemporaryDirectory(dir=settings.HOME) as folder:
        try:
            files = _extract(path, Path(folder))
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
            raise Refused(f"{path}: The ZIP file is damaged, or has a password.") from None
        yield files


def _extract(path: Path, folder: Path) -> list[tuple[Path, str]]:
    with zipfile.ZipFile(path) as archive:
        members = [it for it in archive.infolist() if not it.is_dir() and it.file_size > _EMPTY]
        if any(it.filename == "[Content_Types].xml" for it in members):
            return [(path, str(path))]  # A workbook is a ZIP file too.
        members = [it for it in members if not Path(it.filename).name.startswith(".")]
        if sum(it.file_size for it in members) > limits.FILE_BYTES:
            raise Refused(f"{path}: It unpacks to over {limits.FILE_BYTES // 10**6} MB.")
        if not members:
            raise Refused(f"{path}: The ZIP file holds no annotations.")
        return [(Path(archive.extract(it, folder)), f"{path}/{it.filename}") for it in members]


class Export:
    """Iterates over one file's annotations. `areas` gives an area's id by its folded name.

    A text that has no label was not judged, and is only `counted`.
    """

    def __init__(
        self,
        table: Table,
        read: Reader,
        areas: Mapping[str, str],
        annotator: str,
        ignore: Collection[str],
    ) -> None:
        self._table, self._read, self._areas = table, read, areas
        self._annotator = annotator or _COPY.sub("", Path(table.name).stem)
        self._named = bool(annotator)
        self.bad, self.counted = BadRows(table.name), Counter[str]()
        self._survey({*map(fold, ignore)})

    def _tasks(self) -> Iterator[tuple[Row, Task]]:
        for row in self._table.rows(self.bad):
            try:
                yield row, self._read(self._table, row, self._areas)
            except Refused as fault:
                row.reject(str(fault))

    def _survey(self, ignored: set[str]) -> None:
        """Find the field that holds the stories, and the controls that ask for areas."""
        sizes, asked = Counter[str](), set()
        with_areas: dict[str, bool] = {}
        no_story = {*_IDS}
        for _, task in self._tasks():
            sizes.update({name: len(value) for name, value in task.fields.items()})
            no_story.update(name for name, it in task.fields.items() if fold(it) in self._areas)
            for label in (label for work in task.works for label in work.labels):
                asked.add(control := fold(label.control))
                if fold(label.name) in self._areas and control not in ignored:
                    with_areas[control] = with_areas.get(control) or bool(label.mark)
        self.bad.check()
        stories = (name for name, _ in sizes.most_common() if name not in no_story)
        self._story = "text" if "text" in sizes else next(stories, "text")
        self._controls = with_areas.keys() - {self._story}
        others = sorted(asked - self._controls - ignored - {self._story, *_IDS})
        choices = sorted(name for name in self._controls if not with_areas[name])
        if self._read is label_studio_flat and len(choices) > 1:
            raise Refused(
                f"{self._table.name}: The columns {_listed(choices)} all name areas, and one may "
                "not be the annotator's. Export it as JSON, or leave one out with --ignore."
            )
        if others and not self._controls:
            raise Refused(
                f"{self._table.name}: No label in {_listed(others)} is the name of an area. "
                "Rename the labels, or load your own areas first."
            )
        if others:
            notice(f"Left out, since they name no area: {_listed(others)}.")

    def __iter__(self) -> Iterator[Found]:
        for row, task in self._tasks():
            text = task.fields.get(self._story, "")
            works = [
                (work, labels)
                for work in task.works
                if (labels := [it for it in work.labels if fold(it.control) in self._controls])
            ]
            consent = task.fields.get("consent", "").strip()
            if not works:
                self.counted["unjudged"] += 1
            elif consent and not yes_or_no(consent):
                self.counted["no consent"] += len(works)
            elif fault := story_fault(text):
                row.reject(fault)
            else:
                ids = task.own_id.strip(), task.fields.get("id", "")
                try:
                    for work, labels in works:
                        by = work.annotator or self._unnamed()
                        yield Found(
                            row.number, text, *ids, by, work.at, *self._chosen(text, labels)
                        )
                except Refused as refusal:
                    row.reject(str(refusal))
        self.bad.check()

    def _unnamed(self) -> str:
        if not self._named:
            notice(f"{self._table.name} names no annotator, so it is “{self._annotator}”.")
        return self._annotator

    def _chosen(self, text: str, labels: list[Label]) -> tuple[list[str], list[list[int]]]:
        for label in labels:
            if fold(label.name) not in self._areas:
                shown = "".join(filter(str.isprintable, label.name[:60]))
                raise Refused(f"There is no area called “{shown}”.")
        marked = [(int(self._areas[fold(it.name)]), it.mark) for it in labels if it.mark]
        if len(marked) > MAX_SPANS:
            raise Refused(f"An annotation can have {MAX_SPANS} spans.")
        places = code_points(text, [mark for _, mark in marked]) if marked else []
        spans = [[area, *place] for (area, _), place in zip(marked, places, strict=True)]
        return list(dict.fromkeys(self._areas[fold(it.name)] for it in labels)), spans


def _listed(names: list[str]) -> str:
    return ", ".join(f"“{name[:40]}”" for name in names[:10])
