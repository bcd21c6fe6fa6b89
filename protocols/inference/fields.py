"""Changing one field of any message, without knowing what it means."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from gmpy2 import mpz

from protocols.bench import Bench
from protocols.inference.view import Rewriter, Seen, View
from protocols.messages import M, Message

_SEQUENCES = (list, tuple, bytes, np.ndarray)


def field_paths(value: Any, prefix: str = "") -> Iterator[str]:
    """Dotted paths to values that can be changed. Of a sequence, its ends and its middle."""
    parts: dict[Any, Any]
    if isinstance(value, msgspec.Struct):
        parts = msgspec.structs.asdict(value)
    elif isinstance(value, _SEQUENCES):
        places = (0, len(value) // 2, len(value) - 1) if len(value) else ()
        parts = {place: value[place] for place in places}
    elif isinstance(value, dict):
        parts = dict(enumerate(value.values()))
    else:
        parts = {}
        if isinstance(value, (int, float, str, mpz, np.integer)):
            yield prefix
    for key, part in parts.items():
        yield from field_paths(part, f"{prefix}.{key}" if prefix else str(key))


def changed(message: M, path: str, by: int) -> M:
    """A copy with `by` added at the path. The same message if it has no such field."""
    try:
        result: M = _changed(message, path.split("."), by)
    except (AttributeError, IndexError, TypeError, ValueError):
        return message
    return result


def _changed(value: Any, path: list[str], by: int) -> Any:
    if not path:
        if isinstance(value, bool):
            return not value
        return value + str(by) if isinstance(value, str) else value + by
    if isinstance(value, msgspec.Struct):
        # Not `replace`: an attacker is free to build a message that fails validation.
        twin = copy.copy(value)
        msgspec.structs.force_setattr(
            twin, path[0], _changed(getattr(value, path[0]), path[1:], by)
        )
        return twin
    place = int(path[0])
    if isinstance(value, dict):
        key = list(value)[place]
        return {**value, key: _changed(value[key], path[1:], by)}
    if isinstance(value, bytes):
        return value[:place] + bytes([(value[place] + by) % 256]) + value[place + 1 :]
    if isinstance(value, np.ndarray):
        wide = value.astype(np.int64)
        wide[place] += by
        return wide.astype(value.dtype)
    return [*value[:place], _changed(value[place], path[1:], by), *value[place + 1 :]]


def add_one(bench: Bench) -> Rewriter:
    """Tampering for any protocol: add 1 to the last field of every message."""

    def rewrite(seen: Seen, view: View) -> Message:
        paths = list(field_paths(seen.message))
        return changed(seen.message, paths[-1], 1) if paths else seen.message

    return rewrite
