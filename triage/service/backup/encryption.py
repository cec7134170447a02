"""Streams in the age format, which also shows whether any byte was changed or cut off."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO

import pyrage
from pyrage.x25519 import Identity

START = b"age-encryption.org/"


class WrongKey(Exception):
    pass


class Altered(Exception):
    pass


class _Watched:
    """pyrage rewords a failed write, and passes over it altogether if it is the last."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        try:
            return self.file.write(data)
        except OSError as error:
            self.error = error
            raise

    def flush(self) -> None:
        """The file's owner does that."""


@contextmanager
def _watching(file: IO[bytes]) -> Iterator[_Watched]:
    watched = _Watched(file)
    try:
        yield watched
    finally:
        if watched.error:
            raise watched.error


def is_encrypted(file: IO[bytes]) -> bool:
    return os.pread(file.fileno(), len(START), 0) == START


@contextmanager
def encrypting(file: IO[bytes], keys: Sequence[Identity]) -> Iterator[IO[bytes]]:
    """What is written to the stream reaches `file` encrypted, and touches no disk before that."""
    read_end, write_end = os.pipe()

    def encrypt() -> None:
        with os.fdopen(read_end, "rb") as source, _watching(file) as target:
            pyrage.encrypt_io(source, target, [key.to_public() for key in keys])

    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(encrypt)
        try:
            with os.fdopen(write_end, "wb") as stream:
                yield stream
        finally:
            # If it failed, this says why, and the stream only that its pipe broke.
            done.result()


def decrypt(source: IO[bytes], target: IO[bytes], keys: Sequence[Identity]) -> None:
    if not keys:
        raise WrongKey
    with _watching(target) as watched:
        try:
            pyrage.decrypt_io(source, watched, list(keys))
        except (pyrage.DecryptError, OSError) as error:
            if "No matching keys" in str(error):
                raise WrongKey from None
            if getattr(error, "errno", None):
                raise
            raise Altered from None
