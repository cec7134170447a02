"""JSON Lines, and a JSON list of objects."""

import json
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from triage.tables import limits
from triage.tables.errors import TooManyRows, Unreadable
from triage.tables.headers import Cell, Header, Record, fold
from triage.tables.text_files import TextFile

_fold = lru_cache(limits.COLUMNS)(fold)
_TOO_DEEP = f"The JSON is nested more than {limits.JSON_DEPTH} levels deep."


class _BadLine(Exception):
    """A line that holds no usable object. Those after it can still be read."""


class _Objects:
    """Objects whose keys are the columns.

    Any may leave out a key or bring a new one, so the columns take a pass of their own.
    """

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        fault = None
        for number, found in self._objects():
            if isinstance(found, str):
                fault = fault or Unreadable(found, number)
                continue
            for key in found:
                self._names.setdefault(_fold(key), key.strip() or "(no name)")
            if len(self._names) > limits.COLUMNS:
                break
        if fault and not self._names:
            raise fault
        self.header = Header(0, list(self._names.values()))

    def records(self) -> Iterator[Record]:
        positions = {key: at for at, key in enumerate(self._names)}
        for number, found in self._objects():
            if isinstance(found, str):
                yield number, found
            else:
                cells: list[Cell] = [""] * len(positions)
                for key, value in found.items():
                    cells[positions[_fold(key)]] = _json_cell(value)
                yield number, cells

    def _objects(self) -> Iterator[tuple[int, dict[str, Any] | str]]:
        """Each row's number, and its object or the reason why it has none."""
        raise NotImplementedError


class JsonList(_Objects):
    """One list, which is held in memory. A row's number is its place in the list."""

    def __init__(self, file: TextFile) -> None:
        if file.path.stat().st_size > limits.JSON_LIST_BYTES:
            most = limits.JSON_LIST_BYTES // 10**6
            raise Unreadable(f"A JSON list may have {most} MB. Save it as JSON Lines.")
        try:
            self._items = _decoder.decode(file.read())
        except RecursionError:
            raise Unreadable(_TOO_DEEP) from None
        except _BadLine as fault:
            raise Unreadable(str(fault)) from None
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, character {error.colno}"
            raise Unreadable(f"This is not one valid JSON list, at {where}.") from None
        if not self._items:
            raise Unreadable("The file is empty.")
        super().__init__()

    def _objects(self) -> Iterator[tuple[int, dict[str, Any] | str]]:
        for number, item in enumerate(self._items, start=1):
            try:
                if not isinstance(item, dict):
                    raise _BadLine('Each item must be a JSON object, such as {"text": "..."}.')
                if _is_too_deep(item):
                    raise _BadLine(_TOO_DEEP)
                _check_characters(item)
                yield number, item
            except _BadLine as fault:
                yield number, str(fault)


class JsonLines(_Objects):
    """An object on each line."""

    def __init__(self, file: TextFile) -> None:
        if file.has_more_lines_than(limits.ROWS):
            raise TooManyRows
        self._file = file
        super().__init__()

    def _objects(self) -> Iterator[tuple[int, dict[str, Any] | str]]:
        for number, line in enumerate(self._file.lines(), start=1):
            if line.strip("\ufeff \t\r\n\x1a"):
                try:
                    yield number, _parse(line.lstrip("\ufeff"))
                except _BadLine as fault:
                    yield number, str(fault)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len({_fold(key) for key, _ in pairs}) < len(pairs):
        raise _BadLine("A key appears twice.")
    return dict(pairs)


# Whole numbers stay as written, however long.
_decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_int=str, strict=False)


def _parse(line: str) -> dict[str, Any]:
    try:
        found = _decoder.decode(line)
    except RecursionError:
        raise _BadLine(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise _BadLine(
            f"This is not valid JSON at character {error.pos + 1}. "
            "JSON Lines has one whole object on each line."
        ) from None
    if not isinstance(found, dict):
        raise _BadLine('Each line must hold one JSON object, such as {"text": "..."}.')
    if line.count("{") + line.count("[") > limits.JSON_DEPTH and _is_too_deep(found):
        raise _BadLine(_TOO_DEEP)
    if "\\ud" in line or "\\uD" in line:
        _check_characters(found)
    return found


def _is_too_deep(found: dict[str, Any]) -> bool:
    level: list[Any] = [found]
    for _ in range(limits.JSON_DEPTH):
        inside = (v for each in level for v in (each.values() if isinstance(each, dict) else each))
        level = [value for value in inside if isinstance(value, list | dict)]
    return bool(level)


def _check_characters(found: dict[str, Any]) -> None:
    try:
        json.dumps(found, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise _BadLine("It holds half of an emoji or other two-part character.") from None


def _json_cell(value: Any) -> Cell:
    if isinstance(value, str | dict):
        return value
    if isinstance(value, list):
        return [_json_cell(item) for item in value]
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    return "" if value is None else json.dumps(value)
