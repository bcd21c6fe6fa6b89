"""Telling two inputs apart from the view alone, with no idea of what the protocol means."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

from protocols.bench import Randomness
from protocols.inference.view import View

Features = Mapping[str, float]

_PLACES = 256
"""Of a longer sequence, only this many entries are features of their own."""
_MOST_FEATURES = 16


def features(view: View, random: Randomness) -> Features:
    """Every size, time and readable number of the view, named by its position."""
    found: dict[str, float] = {}
    counts: Counter[str] = Counter()
    for source, target, time, data in view.traffic:
        link = f"{source} to {target}, frame"
        counts[link] += 1
        found[f"{link} {counts[link]}, size"] = len(data)
        found[f"{link} {counts[link]}, time"] = time
    for source, target, message in view.seen:
        ends = source if source == target else f"{source} to {target}"
        kind = f"{ends}, {type(message).__name__}"
        counts[kind] += 1
        found.update(_numbers(message, f"{kind} {counts[kind]}"))
    return found | {f"{name} count": count for name, count in counts.items()}


def _numbers(value: Any, name: str) -> Iterator[tuple[str, float]]:
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, np.ndarray):
        yield f"{name} sum", float(value.sum())
        value = value[:_PLACES].tolist()
    if isinstance(value, str):
        value = value.encode()
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _numbers(part, f"{name}.{key}")
    elif isinstance(value, (list, tuple, bytes)):
        yield f"{name} length", len(value)
        yield f"{name} zeros", value.count(0)
        for place, part in enumerate(value[: 32 if isinstance(value, bytes) else _PLACES]):
            yield from _numbers(part, f"{name}.{place}")
    elif isinstance(value, (int, mpz)):
        # A mask that is missing shows in the size; one that is misplaced, in the low bits.
        yield name, math.log2(abs(int(value)) + 1) * (-1 if value < 0 else 1)
        if abs(value) > 255:
            yield f"{name} low byte", int(value) % 256
    elif isinstance(value, float) and math.isfinite(value):
        yield name, value


@dataclass(frozen=True)
class Classifier:
    """Nearest class mean, on the features that differ most between the two classes."""

    names: Sequence[str]
    middle: NDArray[np.float64]
    weights: NDArray[np.float64]

    @classmethod
    def trained(cls, examples: Sequence[Features], labels: Sequence[bool]) -> Classifier:
        names = sorted({name for example in examples for name in example})
        values, second = _matrix(examples, names), np.array(labels)
        ones, zeros = values[second], values[~second]
        gap = ones.mean(axis=0) - zeros.mean(axis=0)
        # The floor keeps a feature that never varies within a class finite, and on top.
        spread = (ones.var(axis=0) + zeros.var(axis=0)) / 2 + 1e-4 * gap**2 + 1e-24
        strength = np.abs(gap) / np.sqrt(spread)
        best = np.argsort(-strength, kind="stable")[:_MOST_FEATURES]
        best = best[strength[best] >= 0.7 * strength.max(initial=0)]
        middle = (ones.mean(axis=0) + zeros.mean(axis=0)) / 2
        return cls([names[i] for i in best], middle[best], (gap / spread)[best])

    def predict(self, examples: Sequence[Features]) -> list[bool]:
        votes = (_matrix(examples, self.names) - self.middle) @ self.weights
        return [bool(vote > 0) for vote in votes]


def _matrix(examples: Sequence[Features], names: Sequence[str]) -> NDArray[np.float64]:
    return np.array([[example.get(name, -1.0) for name in names] for example in examples])
