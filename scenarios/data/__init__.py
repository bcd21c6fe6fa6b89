"""Users' data: files, samples, generators and objects in memory. See docs/data.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from scenarios.data.samples import SAMPLES

if TYPE_CHECKING:
    from scenarios.data.loading import Loaded, read_baskets, read_catalogue, read_ratings

__all__ = ["SAMPLES", "Loaded", "read_baskets", "read_catalogue", "read_ratings"]


def __getattr__(name: str) -> object:
    # Listing the samples should not wait for NumPy.
    if name in __all__:
        return getattr(import_module("scenarios.data.loading"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
