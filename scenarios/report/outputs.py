"""A run's output as its JSON holds it, so that a fresh result and a saved one read the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from scenarios.listing import Listing, Record
from scenarios.result import Run, encode_json

_BLOCK = 300
"""So few records are freed again before the garbage collector has looked at them."""


def as_saved(value: Any) -> Any:
    return msgspec.json.decode(encode_json(value))


def output_of(run: Run, key: str) -> Any:
    """None where the run has no such output."""
    return as_saved((run.output or {}).get(key))


def is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple, Listing))


def has_keys(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and all(key in value for key in keys)


def is_evaluation(value: Any) -> bool:
    keys = "method", "mae", "clusters", "gamma"
    return isinstance(value, list) and all(has_keys(record, *keys) for record in value)


def is_flat(record: Any) -> bool:
    """Whether this is a record of plain values and lists of them: one row of a table."""
    return isinstance(record, dict) and not any(
        isinstance(part, (list, dict))
        for value in record.values()
        for part in (value if isinstance(value, list) else [value])
    )


def holds_records(value: Any) -> bool:
    return is_list(value) and len(value) > 0 and is_flat(as_saved(value[0]))


def blocks(records: Sequence[Any]) -> Iterator[list[Record]]:
    """A long list, a few records at a time."""
    for start in range(0, len(records), _BLOCK):
        block = records[start : start + _BLOCK]
        if set(map(type, block)) != {dict}:
            block = [one if isinstance(one, dict) else {"value": one} for one in as_saved(block)]
        yield list(block)


def columns_of(records: Sequence[Any]) -> list[str]:
    """A `Listing` makes all its records alike. Those of a list may differ."""
    sample = records[:1] if isinstance(records, Listing) else records
    return list({key: None for block in blocks(sample) for record in block for key in record})
