"""From an attacker's view of outsourced mining to a guess, and its one way to tamper."""

from __future__ import annotations

import numpy as np

from protocols.bench import Bench, Randomness
from protocols.inference.mining import Background, Guess
from protocols.inference.view import Rewriter, Seen, View
from protocols.messages import Message
from protocols.mining.baskets import Itemsets
from protocols.mining.messages import LARGEST_COUNT, Answer, Upload


class ItemMap(Message, frozen=True):
    """The owner's key, as it stands in the owner's own view."""

    names: tuple[str, ...]
    cipher_ids: np.ndarray


def name_items(
    method: Guess, background: Background, view: View, random: Randomness
) -> dict[int, str]:
    """A name for each cipher id: read off where the view shows it, and else by the method."""
    uploads = view.messages(Upload)
    if keys := view.messages(ItemMap):
        return dict(zip(keys[-1].cipher_ids.tolist(), keys[-1].names, strict=True))
    if uploads and uploads[-1].names:
        return dict(enumerate(uploads[-1].names))
    return method([upload.rows for upload in uploads], background, random) if uploads else {}


def raise_counts(bench: Bench) -> Rewriter:
    """Add one to the count of every single item. Each stays above its supersets, as it must."""

    def rewrite(seen: Seen, view: View) -> Message:
        if not isinstance(seen.message, Answer) or not len(seen.message.counts):
            return seen.message
        found = seen.message.itemsets
        counts = found.counts.copy()
        counts[found.rows.lengths == 1] += 1
        return Answer.of(Itemsets(found.rows, np.minimum(counts, LARGEST_COUNT)))

    return rewrite
