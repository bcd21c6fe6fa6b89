"""Reads each data source of a scenario once, and remembers what was read."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scenarios import data
from scenarios.result import Reading

if TYPE_CHECKING:
    from protocols.mining.baskets import Baskets
    from protocols.recommendation.ratings import Catalogue, Ratings, Scale


class Files:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.readings: list[Reading] = []
        self.data: list[Any] = []
        """What each reading gave."""
        self._keys: list[tuple[Any, ...]] = []

    def baskets(self, source: Any) -> Baskets:
        baskets: Baskets = self._read(data.read_baskets, source)
        return baskets

    def ratings(self, source: Any, scale: Scale) -> Ratings:
        ratings: Ratings = self._read(data.read_ratings, source, scale)
        return ratings

    def catalogue(self, source: Any) -> Catalogue:
        catalogue: Catalogue = self._read(data.read_catalogue, source)
        return catalogue

    def add_remark(self, about: Any, remark: str) -> None:
        """Add to the line on what was read. `about` is what one of the readers returned."""
        for reading, read in zip(self.readings, self.data, strict=True):
            if read is about and remark not in reading.summary:
                reading.summary += f"; {remark}"

    def _read(self, reader: Callable[..., Any], source: Any, *more: Any) -> Any:
        key = (reader, _identity(source), *more)
        if key not in self._keys:
            loaded = reader(source, self.folder, *more)
            self._keys.append(key)
            self.data.append(loaded.data)
            self.readings.append(Reading(_name(source), loaded.summary, loaded.sha256))
        return self.data[self._keys.index(key)]


def _identity(source: Any) -> Any:
    """Arrays and frames cannot be compared as values. The scenario keeps them alive."""
    if isinstance(source, dict):
        return {key: _identity(value) for key, value in source.items()}
    return source if isinstance(source, (str, int, float, Path)) else id(source)


def _name(source: Any) -> str:
    if isinstance(source, dict):
        generated = f"generated {source['generate']}" if "generate" in source else None
        return _name(source.get("path", generated))
    return Path(source).name if isinstance(source, (str, Path)) else "inline data"
