"""The two ciphers that hide nothing: `none`, and `printed`, the paper's Algorithms 1 and 2.

Each item has one value M: 0 if it is unrated, and otherwise one more than its rating in steps.
`printed` sends (B1, B2) = (K·P, M + K·P), for a prime P and a random K below N = P·Q.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence

from protocols.bench import Randomness
from protocols.crypto import integers
from protocols.errors import PeerError
from protocols.recommendation.terms import Terms

_PRIME_BITS = 64
"""The paper names no size, and none would help."""

PREDICTION = struct.Struct(">d")


def rating_bytes(terms: Terms) -> int:
    """What one item takes in an upload or a query."""
    size = (terms.scale.top + 1).bit_length() // 8 + 1
    return 2 * (size + 3 * _PRIME_BITS // 8) if terms.cipher == "printed" else size


def write_ratings(
    terms: Terms, items: Sequence[str], ratings: Mapping[str, int], random: Randomness
) -> bytes:
    values = [int(ratings.get(item, -1)) + 1 for item in items]
    if terms.cipher != "printed":
        return integers.write(values, rating_bytes(terms))
    p, q = (int(integers.random_prime(_PRIME_BITS, random)) for _ in range(2))
    pads = [(1 + random.below(p * q - 1)) * p for _ in values]
    pairs = [part for pad, m in zip(pads, values, strict=True) for part in (pad, m + pad)]
    return integers.write(pairs, rating_bytes(terms) // 2)


def read_ratings(terms: Terms, items: Sequence[str], data: bytes) -> dict[str, int]:
    """It takes no key. `items` are `Layout.items` for an upload, `Layout.context` for a query."""
    if terms.cipher == "printed":
        parts = integers.read(data, rating_bytes(terms) // 2, 2 * len(items))
        values = [b2 - b1 for b1, b2 in zip(parts[::2], parts[1::2], strict=True)]
    else:
        values = integers.read(data, rating_bytes(terms), len(items))
    if values and not 0 <= min(values) <= max(values) <= terms.scale.top + 1:
        raise PeerError("a rating is off the scale")
    return {item: int(m) - 1 for item, m in zip(items, values, strict=True) if m}


def write_predictions(ratings: Sequence[float]) -> bytes:
    return b"".join(map(PREDICTION.pack, ratings))


def read_predictions(data: bytes, count: int) -> tuple[float, ...]:
    return tuple(PREDICTION.unpack(part)[0] for part in integers.cut(data, PREDICTION.size, count))
