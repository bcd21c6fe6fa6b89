"""The scenario that the encrypted benchmarks share: 610 users and one cluster of 30 films."""

from pathlib import Path
from typing import Any

import tomli_w

from benchmarks.harness import public

SCALE = {"low": 0.5, "high": 5, "step": 0.5}


def scenario(users: list[str]) -> dict[str, Any]:
    """These users ask, one after another, about the same film."""
    table = {
        "ratings": str(public("movielens/ratings.csv")),
        "catalogue": str(public("movielens/movies.csv")),
        "scale": SCALE,
        "max_items": 30,
        "clusters": 1,
        "query": [{"user": user, "items": ["318"]} for user in users],
    }
    return {"protocol": "recommendation", "recommendation": table}


def saved(document: dict[str, Any], folder: str) -> Path:
    path = Path(folder, "scenario.toml")
    path.write_text(tomli_w.dumps(document), "utf-8")
    return path
