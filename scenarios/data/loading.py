"""From what stands in a scenario to its data, a line on what was read, and a hash."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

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
    if isinstance(spec, sources.Source):
        table = _table(spec, folder, where)
        baskets, notes = baskets_from(table, spec), table.notes
    else:
        baskets, notes = generators.generate_baskets(spec), [f"generated from seed {spec.seed}"]
    sizes = [counted(len(baskets), "basket"), counted(len(baskets.names), "item")]
    digest = _digest(baskets.names, baskets.rows.offsets, baskets.rows.items)
    return Loaded(baskets, ", ".join(sizes + notes), digest)


def read_ratings(
    source: object, folder: Path, scale: Scale, where: str = "ratings"
) -> Loaded[Ratings]:
    spec = _spec(source, sources.RatingsSource, sources.GeneratedRatings, where)
    if isinstance(spec, sources.Source):
        table = _table(spec, folder, where)
        ratings, notes = ratings_from(table, spec, scale), table.notes
    else:
        ratings = generators.generate_ratings(spec, scale)
        notes = [f"generated from seed {spec.seed}"]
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
    if isinstance(spec, sources.Source):
        table = _table(spec, folder, where)
        catalogue, notes = catalogue_from(table, spec), table.notes
    else:
        catalogue, notes = generators.generate_catalogue(spec), [f"generated from seed {spec.seed}"]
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


def _table(spec: sources.Source, folder: Path, where: str) -> Table:
    if (spec.path is None) == (spec.data is None):
        raise InputError(f"{where} needs exactly one of path, data and generate.")
    if spec.path is None:
        return memory_table(spec, where)
    return file_table(spec.path, folder, spec)


def _digest(labels: object, *arrays: NDArray[np.integer]) -> str:
    digest = hashlib.sha256(msgspec.msgpack.encode(labels))
    for array in arrays:
        digest.update(np.ascontiguousarray(array, array.dtype.newbyteorder("<")).data)
    return digest.hexdigest()
