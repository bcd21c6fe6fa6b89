"""File names made from users' words."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection


def file_stem(words: str, taken: Collection[str]) -> str:
    """A stem that stays in its folder, and differs from those taken on any file system."""
    stem = re.sub("[^a-z0-9_]+", "-", words.lower())[:80].strip("-") or "output"
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem], numbered) if name not in taken)
