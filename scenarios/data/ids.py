"""Ids are text. Only what a spreadsheet did to whole numbers is undone."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scenarios.data.table import Codes, Table, shown

_DECIMAL = re.compile(r"(-?[0-9]+)[.,]([0-9]+)")
_ROUNDED = re.compile(r"[0-9][.,][0-9]+[eE]\+[0-9]{2}")
_SERIAL = re.compile(r"([^\d\s]{0,12} ?)[0-9][0-9/:.T -]*")


def in_order(names: Sequence[str], codes: NDArray[np.integer]) -> tuple[tuple[str, ...], Codes]:
    """The names in use, sorted and each once, and the codes as indexes into them."""
    seen = np.zeros(len(names), bool)
    seen[codes] = True
    used = [names[code] for code in np.flatnonzero(seen).tolist()]
    ordered = tuple(sorted(set(used)))
    rank = dict(zip(ordered, range(len(ordered)), strict=True))
    ranks = np.zeros(len(names), np.int32)
    ranks[seen] = [rank[name] for name in used]
    return ordered, ranks[codes]


def restored(table: Table, ids: Sequence[str]) -> Sequence[str]:
    """7.0 is 7, unless other ids have real decimals."""
    dotted = [name for name in ids if "." in name or "," in name]
    if table.is_file and (rounded := next(filter(_ROUNDED.fullmatch, dotted), None)):
        cells = np.flatnonzero(table.where(table.cells.items, rounded.__eq__))
        raise table.error(
            f"the id {shown(rounded)} is a long number that a spreadsheet has rounded, so ids "
            "may have run together. Export the column as text.",
            table.row_of(cells[0]) if len(cells) else None,
        )
    decimals = {name: match for name in dotted if (match := _DECIMAL.fullmatch(name))}
    if not decimals or any(match[2].strip("0") for match in decimals.values()):
        return ids
    first = next(iter(decimals.values()))
    table.notes.append(f"ids such as {first[0]} read as {first[1]}")
    return [decimals[name][1] if name in decimals else name for name in ids]


def ids_of(table: Table, codes: Codes) -> tuple[tuple[str, ...], Codes]:
    """The sorted ids in these filled cells, and each cell's index into them."""
    present = table.present(codes)
    names, ranks = in_order(restored(table, table.distinct(codes)), np.arange(len(present)))
    by_code = np.zeros(len(table.texts), np.int32)
    by_code[present] = ranks
    return names, by_code[codes]


def filled_column(table: Table, column: int, role: str) -> Codes:
    codes = table.column(column)
    if not codes.all():
        raise table.error(
            f"the {role} ({table.label(column)}) is empty. Fill it in, or remove the row.",
            codes.argmin(),
        )
    return codes


def serial_prefix(text: str) -> str | None:
    """'T' for T100, '' for 17 or a date, and None for a word."""
    match = _SERIAL.fullmatch(text)
    return match[1].casefold() if match else None


def counts_up(table: Table, codes: Codes) -> bool:
    """Whether these cells number their rows, from 0 or 1."""
    start = table.texts[codes[0]]
    if start not in ("0", "1") or table.texts[codes[-1]] != str(int(start) + len(codes) - 1):
        return False
    numbers = enumerate(codes.tolist(), int(start))
    return all(table.texts[code] == str(expected) for expected, code in numbers)


def all_differ(table: Table, codes: Codes) -> bool:
    return len(table.present(codes)) == len(codes)
