"""From what stands in a scenario to its data, a line on what was read, and a hash."""

import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from protocols.mining.baskets import Baskets
from protocols.recommendation.ratings import Catalogue, Ratings, Scale
from scenarios.convert import convert
from scenarios.data import generators, sources
from scenarios.data.baskets import baskets_from
from scenarios.data.catalogue import catalogue_from
from scenarios.data.files import file_table
from scenarios.data.memory import memory_table
from scenarios.data.ratings import ratings_from
from scenarios.data.table import Table, counted
from scenarios.errors import InputError

Data = TypeVar("Data")
Form = TypeVar("Form", bound=sources.Source)
Generated = TypeVar("Generated")


@dataclass(frozen=True)
class Loaded(Generic[Data]):
    """`sha256` is of the content: how a file was saved does not change it."""

    data: Data
    summary: str
    sha256: str


def read_baskets(source: object, folder: Path, where: str = "baskets") -> Loaded[Baskets]:
    """`where` is the scenario's key for this source, for messages."""
    spec = _spec(source, sources.BasketsSource, sources.GeneratedBaskets, where)
    baskets, notes = _made(spec, folder, where, baskets_from, generators.generate_baskets)
    sizes = [counted(len(baskets), "basket"), counted(len(baskets.names), "item")]
    digest = _digest(baskets.names, baskets.rows.offsets, baskets.rows.items)
    return Loaded(baskets, ", ".join(sizes + notes), digest)


def read_ratings(
    source: object, folder: Path, scale: Scale, where: str = "ratings"
) -> Loaded[Ratings]:
    spec = _spec(source, sources.RatingsSource, sources.GeneratedRatings, where)
    read = partial(ratings_from, scale=scale)
    generate = partial(generators.generate_ratings, scale=scale)
    ratings, notes = _made(spec, folder, where, read, generate)
    sizes = [
        counted(len(ratings), "rating"),
        counted(len(ratings.users), "user"),
        counted(len(ratings.items), "item"),
    ]
    labels = (ratings.users, ratings.items, float(scale.low), float(scale.step))
    digest = _digest(labels, ratings.user, ratings.item, ratings.steps)
    return Loaded(ratings, ", ".join(sizes + notes), digest)


def read_catalogue(source: object, folder: Path, where: str = "catalogue") -> Loaded[Catalogue]:
    spec = _spec(source, sources.CatalogueSource, sources.GeneratedCatalogue, where)
    catalogue, notes = _made(spec, folder, where, catalogue_from, generators.generate_catalogue)
    size = counted(len(catalogue.ids), "catalogue item")
    return Loaded(catalogue, ", ".join([size, *notes]), _digest(catalogue))


def _spec(
    source: object, form: type[Form], generated: type[Generated], where: str
) -> Form | Generated:
    if isinstance(source, form | generated):
        return source
    if isinstance(source, str | os.PathLike):
        return form(path=os.fspath(source))
    if not isinstance(source, Mapping):
        return form(data=source)
    keys = {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in source.items()
    }
    if "generate" in keys:
        return convert(keys, generated, where)
    if keys.keys().isdisjoint(form.__struct_fields__):
        raise InputError(
            f"{where} needs the key path, generate or data. From Python, a dict that is itself "
            'the data goes in as {"data": ...}.'
        )
    data = keys.pop("data", None)
    return msgspec.structs.replace(convert(keys, form, where), data=data)


def _made(
    spec: Any,
    folder: Path,
    where: str,
    read: Callable[[Table, Any], Data],
    generate: Callable[[Any], Data],
) -> tuple[Data, list[str]]:
    """The data, and the notes on how it came about."""
    if not isinstance(spec, sources.Source):
        return generate(spec), [f"generated from seed {spec.seed}"]
    if (spec.path is None) == (spec.data is None):
        raise InputError(f"{where} needs exactly one of path, data and generate.")
    table = memory_table(spec, where) if spec.path is None else file_table(spec.path, folder, spec)
    return read(table, spec), table.notes


def _digest(labels: object, *arrays: NDArray[np.integer]) -> str:
    digest = hashlib.sha256(msgspec.msgpack.encode(labels))
    for array in arrays:
        digest.update(np.ascontiguousarray(array, array.dtype.newbyteorder("<")).data)
    return digest.hexdigest()
