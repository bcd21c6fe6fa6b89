"""A user's side of each cipher: what it sends, and how it reads the answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence

from protocols import limits
from protocols.bench import Bench, Randomness
from protocols.crypto import integers
from protocols.crypto.paillier import PublicKey
from protocols.errors import PeerError, Refused
from protocols.recommendation import readable
from protocols.recommendation.layout import Layout
from protocols.recommendation.messages import Announcement, Answer, Query, Upload


def covered_items(listed: tuple[str, ...], ratings: Mapping[str, int]) -> tuple[str, ...]:
    """Unrated items are covered too. Otherwise an upload would show what the user has rated."""
    return listed


class Client(ABC):
    def __init__(self, announcement: Announcement) -> None:
        self.layout = Layout.of(announcement)

    @staticmethod
    def of(announcement: Announcement) -> Client:
        encrypted = announcement.terms.cipher == "paillier"
        return PaillierClient(announcement) if encrypted else ReadableClient(announcement)

    def upload(self, version: int, ratings: Mapping[str, int], bench: Bench) -> Upload:
        self._check(ratings)
        items = covered_items(self.layout.items, ratings)
        return Upload(version, items, self._hide_upload(ratings, bench))

    def query(
        self, items: tuple[str, ...], ratings: Mapping[str, int], bench: Bench
    ) -> tuple[Query, list[int]]:
        """The query, and the masks that open its answer."""
        if missing := [item for item in items if item not in self.layout.offer]:
            raise PeerError(f"the announcement does not offer {missing[0]!r}")
        masks = [bench.random.bits(self.layout.mask_bits) for _ in items]
        return Query(items, self._hide_query(items, ratings, masks, bench)), masks

    def open(self, answer: Answer, masks: Sequence[int]) -> tuple[float, ...]:
        """The predictions, on the scale."""
        ratings, scale = self._open(answer.data, masks), self.layout.terms.scale
        if not all(scale.low <= rating <= scale.high for rating in ratings):
            raise PeerError("a prediction is off the scale")
        return ratings

    def _check(self, ratings: Mapping[str, int]) -> None:
        if not all(0 <= steps <= self.layout.top for steps in ratings.values()):
            raise PeerError("the announced scale does not hold this user's ratings")

    @abstractmethod
    def _hide_upload(self, ratings: Mapping[str, int], bench: Bench) -> bytes: ...

    @abstractmethod
    def _hide_query(
        self, items: Sequence[str], ratings: Mapping[str, int], masks: Sequence[int], bench: Bench
    ) -> bytes: ...

    @abstractmethod
    def _open(self, data: bytes, masks: Sequence[int]) -> tuple[float, ...]: ...


def prepare_upload(
    announcement: Announcement, version: int, ratings: Mapping[str, int], random: Randomness
) -> tuple[Upload, Counter[str]]:
    """An upload and the operations that it took, in a form that another process can work out."""
    bench = Bench(random)
    return Client.of(announcement).upload(version, ratings, bench), bench.operations


class PaillierClient(Client):
    def __init__(self, announcement: Announcement) -> None:
        super().__init__(announcement)
        self.key = PublicKey.from_bytes(announcement.key)
        if self.key.bits != announcement.terms.key_bits:
            raise PeerError("the announced key is not of the announced size")
        try:
            size = self.layout.unpacked_bytes
        except Refused:
            raise PeerError("the announced key is too small for the announced terms") from None
        if size > limits.MESSAGE_BYTES:
            raise PeerError("the announcement asks for more sums than a message holds")

    def _hide_upload(self, ratings: Mapping[str, int], bench: Bench) -> bytes:
        return self.key.write(self.key.encrypt_raw(self.layout.upload_plaintexts(ratings), bench))

    def _hide_query(
        self, items: Sequence[str], ratings: Mapping[str, int], masks: Sequence[int], bench: Bench
    ) -> bytes:
        plaintexts = self.layout.query_plaintexts(items, ratings, masks)
        return self.key.write(self.key.encrypt_raw(plaintexts, bench))

    def _open(self, data: bytes, masks: Sequence[int]) -> tuple[float, ...]:
        masked = integers.read(data, self.layout.answer_bytes, len(masks))
        unit = 1 << self.layout.precision.rating_places
        steps = [int(value) - mask for value, mask in zip(masked, masks, strict=True)]
        if not all(0 <= value <= self.layout.top * unit for value in steps):
            raise PeerError("a prediction is off the scale")
        return tuple(self.layout.terms.scale.to_rating(value / unit) for value in steps)


class ReadableClient(Client):
    def _hide_upload(self, ratings: Mapping[str, int], bench: Bench) -> bytes:
        return readable.write_ratings(self.layout.terms, self.layout.items, ratings, bench.random)

    def _hide_query(
        self, items: Sequence[str], ratings: Mapping[str, int], masks: Sequence[int], bench: Bench
    ) -> bytes:
        context = self.layout.context(items)
        return readable.write_ratings(self.layout.terms, context, ratings, bench.random)

    def _open(self, data: bytes, masks: Sequence[int]) -> tuple[float, ...]:
        return readable.read_predictions(data, len(masks))
