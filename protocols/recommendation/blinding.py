"""A catalogue that can be clustered but not read.

Whoever publishes the catalogue keeps the key. The hashes still show each item's id, how many
stems and functionalities it has, which items share one, and so how common each one is.
"""

import hmac
from functools import cache

from protocols.recommendation.clustering import Features

KEY_BYTES = 32
_HASH_BYTES = 16


def blind(features: Features, key: bytes) -> Features:
    """Each word becomes its HMAC. A stem and a functionality that are spelt alike differ."""

    @cache
    def hashed(kind: str, word: str) -> str:
        return hmac.digest(key, ascii((kind, word)).encode(), "sha256")[:_HASH_BYTES].hex()

    def each(kind: str, sets: tuple[frozenset[str], ...]) -> tuple[frozenset[str], ...]:
        return tuple(frozenset(hashed(kind, word) for word in words) for words in sets)

    return Features(
        features.ids, each("stem", features.stems), each("functionality", features.functionalities)
    )
