"""ClubRS's working on a small input, laid out as the paper lays it out."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from protocols.errors import Refused
from protocols.recommendation.clustering import Clustering, Features, characteristic_similarities
from protocols.recommendation.formula import Recommender
from protocols.recommendation.ratings import Ratings
from protocols.table import Table

MOST_ITEMS = 50
"""More would not be read by anyone."""

_PLACES = 4


def check_size(items: int) -> None:
    if items > MOST_ITEMS:
        raise Refused(
            f"show_tables is for up to {MOST_ITEMS} items, and there are {items:,}: "
            "set max_items, or show_tables = false"
        )


def characteristic_table(features: Features, alpha: float) -> Table:
    matrix = np.zeros((len(features.ids), len(features.ids)))
    for index, later in enumerate(characteristic_similarities(features, alpha)):
        matrix[index, index + 1 :] = matrix[index + 1 :, index] = later
    table = Table("Characteristic similarity", ["item", *features.ids], [])
    for index, row in enumerate(matrix.round(_PLACES).tolist()):
        table.rows.append([features.ids[index], *row[:index], None, *row[index + 1 :]])
    return table


def merge_table(clustering: Clustering) -> Table:
    """The merges that were made before the wanted number of clusters remained."""
    dendrogram = clustering.dendrogram
    size = len(dendrogram.ids)
    members = [[item] for item in dendrogram.ids]
    table = Table("Merges", ["step", "cluster", "with", "similarity", "clusters left"], [])
    for step, merge in enumerate(dendrogram.merges[: size - len(clustering.clusters)], 1):
        halves = sorted((members[merge.left], members[merge.right]))
        members.append(sorted(halves[0] + halves[1]))
        names = [", ".join(half) for half in halves]
        table.rows.append([step, *names, round(merge.similarity, _PLACES), size - step])
    return table


def similarity_table(
    ratings: Ratings, clustering: Clustering, targets: Iterable[str], gamma: float
) -> Table:
    """Each target against each of its cluster mates."""
    recommender = Recommender(ratings, clustering.clusters)
    mates = {item: cluster for cluster in clustering.clusters for item in cluster}
    table = Table("Rating similarity", ["item", "mate", "PCC", "similarity", "neighbour"], [])
    for target in targets:
        for mate in mates[target]:
            if mate != target:
                found = recommender.similarity(target, mate)
                values = round(found.correlation, _PLACES), round(found.value, _PLACES)
                table.rows.append([target, mate, *values, "yes" if found.exceeds(gamma) else "no"])
    return table
