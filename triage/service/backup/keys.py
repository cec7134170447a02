"""The keys that backups are encrypted with, in the form that the `age` tool reads.

The data folder's key is also kept with the user's own settings. A restore needs an empty data
folder, and on the same machine it finds the key there.
"""

import os
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock
from platformdirs import user_config_path
from pyrage import IdentityError
from pyrage.x25519 import Identity

from triage.core.errors import Refused
from triage.core.files import atomic_write

VARIABLE = "LEGAL_TRIAGE_BACKUP_KEY"
FILE_NAME = "backup-key.txt"
_MOST_BYTES = 100_000
_HEADING = "# Opens legal-triage's backups. Keep a copy off this machine, and apart from them.\n"


def own_file() -> Path:
    return Path(settings.HOME, FILE_NAME)


def users_file() -> Path:
    return user_config_path("legal-triage") / FILE_NAME


def given(file: Path | None = None) -> list[Identity]:
    """Those that someone has chosen, which are then the only ones."""
    if file:
        return _read(file)
    return _parsed(text, VARIABLE) if (text := os.environ.get(VARIABLE)) else []


def stored() -> list[Identity]:
    """Every key that this machine holds."""
    return [*_read_if_there(own_file()), *_read_if_there(users_file())]


def own() -> tuple[list[Identity], bool]:
    """The data folder's, and whether they have just been made."""
    with FileLock(f"{own_file()}.lock"):
        known = _read_if_there(own_file()) or _read_if_there(users_file())
        keep(keys := known or [Identity.generate()])
    return keys, not known


def keep(keys: list[Identity]) -> None:
    """Make later backups open with these too. No key is ever replaced."""
    try:
        _add(own_file(), keys)
    except OSError as error:
        raise Refused(f"Cannot write the key to {own_file()}: {error.strerror}.") from None
    # A service's account may have no home of its own.
    with suppress(OSError, Refused):
        users_file().parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(users_file().with_suffix(".lock")):
            _add(users_file(), keys)


def as_text(keys: list[Identity]) -> str:
    return _HEADING + "".join(f"{key}\n" for key in dict.fromkeys(map(str, keys)))


def _add(file: Path, keys: list[Identity]) -> None:
    held = _read_if_there(file)
    if not set(map(str, keys)) <= set(map(str, held)):
        with atomic_write(file) as new:
            new.write(as_text([*held, *keys]).encode())


def _read_if_there(file: Path) -> list[Identity]:
    return _read(file) if os.path.exists(file) else []  # noqa: PTH110 (its folder may be closed)


def _read(file: Path) -> list[Identity]:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            return _parsed(opened.read(_MOST_BYTES), str(file))
    except OSError as error:
        raise Refused(f"Cannot read the key in {file}: {error.strerror}.") from None


def _parsed(text: str, where: str) -> list[Identity]:
    words = [word for line in text.splitlines() for word in line.partition("#")[0].split()]
    with suppress(IdentityError):
        if keys := [Identity.from_str(word.upper()) for word in words]:
            return keys
    raise Refused(
        f"{where} does not hold a backup key, or it is mistyped. "
        "A key has 74 characters, and starts with AGE-SECRET-KEY-1."
    )
