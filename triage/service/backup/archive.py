"""The backup file: a zip of `manifest.json`, `tables/NAME.jsonl` and `files/NAME`.

Reading trusts nothing in it. Nothing is unpacked by name, and no message quotes a row.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from triage.core.errors import Refused

PRODUCT = "legal-triage"
FORMAT = 1
MANIFEST = "manifest.json"
MAX_ROW_BYTES = 64_000_000
MAX_MANIFEST_BYTES = 10_000_000
# Only a file that was made to fill a disk comes near this.
MAX_EXPANSION = 300


class Damaged(Exception):
    """Says what is wrong with the archive, as the end of a sentence."""


@dataclass
class TableInfo:
    """`last_id` is the highest id ever given out. The audit trail still names erased ones."""

    columns: list[str]
    rows: int
    last_id: int


@dataclass
class Manifest:
    made_at: str
    migrations: list[str]
    tables: dict[str, TableInfo] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    missing_files: list[str] = field(default_factory=list)

    def write(self, archive: ZipFile) -> None:
        fields = {"product": PRODUCT, "format": FORMAT, **asdict(self)}
        archive.writestr(MANIFEST, json.dumps(fields, indent=1))


def create(file: IO[bytes]) -> ZipFile:
    return ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Damage that is met at any point in the block becomes `Refused`."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from None
    try:
        with file, _zip(file) as archive:
            _check_sizes(archive, path.stat().st_size)
            yield archive, _manifest(archive, path)
    except (Damaged, BadZipFile, zlib.error, EOFError) as error:
        cause = error if isinstance(error, Damaged) else "part of it is corrupt"
        raise Refused(f"{path} is damaged, or is not a backup: {cause}.") from None


def member(archive: ZipFile, name: str) -> IO[bytes]:
    try:
        return archive.open(name)
    except KeyError:
        raise Damaged(f"it lacks {name[:100]!a}") from None
    except (RuntimeError, ValueError, OSError):
        raise Damaged(f"{name[:100]!a} cannot be opened") from None


def _zip(file: IO[bytes]) -> ZipFile:
    try:
        return ZipFile(file)
    except (BadZipFile, NotImplementedError, ValueError, OSError):
        raise Damaged("it is not a whole zip archive") from None


def _check_sizes(archive: ZipFile, size: int) -> None:
    members = archive.infolist()
    if any(info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for info in members):
        raise Damaged("it uses an unknown kind of compression")
    if sum(info.file_size for info in members) > max(size * MAX_EXPANSION, MAX_ROW_BYTES):
        raise Damaged(f"it would unpack to over {MAX_EXPANSION} times its size")


def _manifest(archive: ZipFile, path: Path) -> Manifest:
    try:
        with member(archive, MANIFEST) as file:
            fields = json.loads(file.read(MAX_MANIFEST_BYTES))
        if fields["product"] != PRODUCT or _typed(fields["format"], int) < 1:
            raise ValueError
        if fields["format"] > FORMAT:
            raise Refused(
                f"{path} is in backup format {fields['format']}, from a newer release. "
                "Upgrade legal-triage, then restore it."
            )
        tables = {
            name: TableInfo(_texts(t["columns"]), _typed(t["rows"], int), _typed(t["last_id"], int))
            for name, t in fields["tables"].items()
        }
        return Manifest(
            _typed(fields["made_at"], str),
            _texts(fields["migrations"]),
            tables,
            _texts(fields["files"]),
            _texts(fields["missing_files"]),
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise Damaged("its manifest cannot be read") from None


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


def _texts(values: Any) -> list[str]:
    return [_typed(value, str) for value in _typed(values, list)]
