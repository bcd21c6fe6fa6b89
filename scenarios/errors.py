"""Bad input, told in one plain message."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """A scenario, a data file or an option is wrong. The message says where, and how to fix it."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or else the first few."""
    by_fold = {name.casefold(): name for name in known}
    if nearest := difflib.get_close_matches(word.casefold(), by_fold, n=1):
        return f"Did you mean '{by_fold[nearest[0]]}'?"
    names = list(by_fold.values())
    return f"Choose from: {', '.join(names[:25])}{', …' if len(names) > 25 else ''}."
