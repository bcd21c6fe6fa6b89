"""The service provider under `none` and `printed`: it reads the ratings, and uses the formula."""

from __future__ import annotations

import numpy as np

from protocols.recommendation import readable
from protocols.recommendation.formula import Recommender
from protocols.recommendation.layout import Layout
from protocols.recommendation.messages import Answer, Query
from protocols.recommendation.ratings import Ratings
from protocols.recommendation.service import Service


class ReadableService(Service):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout, b"")
        self._ratings: dict[str, dict[str, int]] = {}
        self._recommender: Recommender | None = None

    def answer(self, user: str, query: Query) -> Answer:
        """From the user's stored upload, which holds the same ratings as its query."""
        terms = self.layout.terms
        self.layout.check_query(query.items)
        readable.read_ratings(terms, self.layout.context(query.items), query.data)
        if not query.items:
            return self._answer(b"")
        self._recommender = self._recommender or Recommender(self._table(), self.layout.clusters)
        found = self._recommender.predict([(user, item) for item in query.items], terms.gamma)
        return self._answer(readable.write_predictions(found.ratings.tolist()))

    def _replace(self, user: str, data: bytes) -> None:
        self._ratings[user] = readable.read_ratings(self.layout.terms, self.layout.items, data)
        self._recommender = None

    def _table(self) -> Ratings:
        users, items = tuple(sorted(self._ratings)), tuple(sorted(self.layout.items))
        column = {item: index for index, item in enumerate(items)}
        entries = [
            (row, column[item], steps)
            for row, user in enumerate(users)
            for item, steps in self._ratings[user].items()
        ]
        user, item, steps = np.array(entries, np.int32).reshape(-1, 3).T
        return Ratings(users, items, user, item, steps, self.layout.terms.scale)
