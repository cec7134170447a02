"""The backup file: a zip of `manifest.json`, `tables/NAME.jsonl` and `files/NAME`, in age.

Reading trusts nothing in it. Nothing is unpacked by name, and no message quotes a row.
"""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.conf import settings
from pyrage.x25519 import Identity

from triage.core.errors import Refused
from triage.service.backup import encryption
from triage.service.backup.keys import VARIABLE

PRODUCT = "legal-triage"
FORMAT = 1
MANIFEST = "manifest.json"
MAX_ROW_BYTES = 64_000_000
MAX_MANIFEST_BYTES = 10_000_000
# Only a file that was made to fill a disk comes near this.
MAX_EXPANSION = 300
# age checks 64 KB at a time.
_ENOUGH_TO_TELL = 2**18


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


@contextmanager
def create(file: IO[bytes], keys: Sequence[Identity] = ()) -> Iterator[ZipFile]:
    """Without keys, it is not encrypted."""
    with (
        encryption.encrypting(file, keys) if keys else nullcontext(file) as stream,
        ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        yield archive


@contextmanager
def opened(path: Path, keys: Sequence[Identity] = ()) -> Iterator[tuple[ZipFile, Manifest]]:
    """Damage that is met at any point in the block becomes `Refused`."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from None
    try:
        with file, _decrypted(file, keys) as plain, _zip(plain) as archive:
            _check_sizes(archive, path.stat().st_size)
            yield archive, _manifest(archive, path)
    except encryption.WrongKey:
        which = "the key here is not its own" if keys else "there is no key here"
        raise Refused(
            f"{path} is encrypted, and {which}. Give the key that was kept from the machine that "
            f"made it, with --key FILE or in {VARIABLE}. Nothing has changed."
        ) from None
    except (Damaged, BadZipFile, zlib.error, EOFError) as error:
        cause = error if isinstance(error, Damaged) else "part of it is corrupt"
        raise Refused(f"{path} is damaged, or is not a backup: {cause}.") from None


def is_encrypted_with(path: Path, keys: Sequence[Identity]) -> bool | None:
    """Whether it starts as a zip that these keys open, or None if it is not encrypted."""
    with path.open("rb") as file:
        if not encryption.is_encrypted(file):
            return None
        start = BytesIO()
        with suppress(encryption.WrongKey, encryption.Altered):
            encryption.decrypt(BytesIO(file.read(_ENOUGH_TO_TELL)), start, keys)
    return start.getvalue().startswith(b"PK")


@contextmanager
def _decrypted(file: IO[bytes], keys: Sequence[Identity]) -> Iterator[IO[bytes]]:
    """A zip is read from its end, so all of it is checked before any of it is used.

    The copy has no name, so that no crash can leave it behind.
    """
    if not encryption.is_encrypted(file):
        yield file
        return
    with TemporaryFile(dir=settings.HOME) as copy:
        try:
            encryption.decrypt(file, copy, keys)
        except encryption.Altered:
            raise Damaged("it has been changed or cut short") from None
        yield copy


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
