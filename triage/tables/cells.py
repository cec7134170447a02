"""What people mean by what they type in a cell: yes and no, nothing, an id and a list."""

import re
from collections.abc import Container, Iterator

from triage.tables.headers import fold

_WORDS = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0}
_WHOLE_NUMBER = re.compile(r"'?0*(\d+?|[1-9]\d{0,2}(?:,\d{3})+)(?:[.,]00?)?", re.ASCII)
# "Na" is a name, so its other spellings are the only ones that count.
_NOTHING = re.compile(
    r"[\W_]*(?:(?-i:NA|na)|#?n[/.\\] ?a|nil|null|none(?: of (?:the above|these)| given| known)?"
    r"|unknown|undisclosed|declined(?: to \w+)?|tb[acd]|blank|no (?:answer|response)"
    r"|not (?:applicable|available|stated|known|given|provided|recorded|specified|disclosed|asked)"
    r"|(?:i(?:['’]d| would)? )?(?:prefer(?:s|red)?|rather) not(?: to)? \w+)?[\W_]*",
    re.IGNORECASE,
)
_STRONG = re.compile(r"[|;；\r\n•]")
_COMMA = re.compile(r"([,，、](?![^()]{0,100}\)))")
_JOIN = re.compile(r"(,? (?:and|&|\+) |[,/])", re.IGNORECASE)
_BULLET = re.compile(r"^\s*(?:[-*–]|\d\d?[.)]|and|&)\s+")
_FULL_NAME = re.compile(
    r"(?!(?:Van|Von|De|Del|Della|Di|Da|Le|La|Al|El|St|Pty|Inc|Ltd|The) )"
    r"[^\W\d_a-z][^\s,]+(?: [^\W\d_a-z][^\s,]*){1,3}"
)
# No known name is cut into more pieces than this by its own commas.
_MOST_PIECES = 8


def yes_or_no(cell: str) -> int | None:
    """1 or 0, however a person or a spreadsheet writes it, and None for anything else."""
    try:
        number = float(cell.replace(",0", ".0"))
    except ValueError:
        return _WORDS.get(cell.strip().lower())
    return int(number) if number in (0, 1) else None


def is_nothing(cell: str) -> bool:
    """Whether it is empty, or a way to say so, such as N/A, a dash or "prefer not to say"."""
    return not cell or (len(cell) < 40 and bool(_NOTHING.fullmatch(cell)))


def same_id(written: str) -> str:
    """A key that an id keeps through a spreadsheet: `0017`, `17` and `17.0` share one.

    Ids that share a key may still be two. So match the exact id first, and trust the key only
    where a single id has it.
    """
    written = written.strip()
    number = _WHOLE_NUMBER.fullmatch(written) if len(written) < 200 else None
    return number[1].replace(",", "") if number else written


def split_sentences(cell: str) -> list[str]:
    """These hold commas and semicolons of their own, so bars part them or, failing that, lines."""
    parts = cell.split("|") if "|" in cell else map(_tidy, cell.splitlines())
    return [part for part in parts if not is_nothing(part)]


def split_names(cell: str) -> list[str]:
    """People and organisations. A comma parts only full names, so "Lee, Kim" stays whole."""
    names: list[str] = []
    for part in map(_tidy, _STRONG.split(cell)):
        pieces = re.split(r", (?:and |& )?", part)
        if len(pieces) > 1:
            pieces[-1:] = pieces[-1].split(" and ")
        names += pieces if all(map(_FULL_NAME.fullmatch, pieces)) else [part]
    return [name for name in names if not is_nothing(name)]


def split_choices(cell: str, known: Container[str]) -> list[str]:
    """Items from a list of names, which `known` holds folded. Others may be among them.

    A known name stays whole. "And" and "/" part only known names. Where bars, semicolons or lines
    part the items, so do commas.
    """
    strongly_parted = _STRONG.search(cell.strip())
    items = []
    for part in [cell] if fold(cell) in known else _STRONG.split(cell):
        pieces = _all_known(part, known) or [
            it
            for piece in _longest(_COMMA.split(part), known)
            for it in _all_known(piece, known) or [piece]
        ]
        pieces = [piece for piece in pieces if fold(piece) in known or not is_nothing(piece)]
        whole = strongly_parted and len(pieces) > 1 and not any(fold(it) in known for it in pieces)
        items += [_tidy(part)] if whole else pieces
    return items


def _all_known(part: str, known: Container[str]) -> list[str]:
    """Its names if every one is known, whatever joins them."""
    pieces = list(_longest(_JOIN.split(part), known))
    return pieces if all(fold(it) in known for it in pieces) else []


def _longest(cut: list[str], known: Container[str]) -> Iterator[str]:
    """The pieces, joined again where they make a known name. `cut` has the separators too."""
    start = 0
    while start < len(cut):
        ends = range(min(len(cut), start + 2 * _MOST_PIECES - 1), start, -2)
        joined = ((end, "".join(cut[start:end]).strip()) for end in ends)
        spelled = ((end, it) for end, name in joined for it in (name, _tidy(name).rstrip(".")))
        end, piece = next(
            (pair for pair in spelled if fold(pair[1]) in known), (start + 1, _tidy(cut[start]))
        )
        yield piece
        start = end + 1


def _tidy(item: str) -> str:
    return _BULLET.sub("", item).strip()
