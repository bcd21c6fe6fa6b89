"""Guessing which item hides behind each cipher id of an upload.

SciPy and the miner are imported only when a method runs, so this package is cheap to import.
"""

from protocols.inference.mining.background import Background, Facts, Part
from protocols.inference.mining.counting import match_counts
from protocols.inference.mining.knowledge import Knowledge, gather, plant
from protocols.inference.mining.methods import METHODS, Guess, Method
from protocols.inference.mining.scoring import Score, score

__all__ = [
    "METHODS",
    "Background",
    "Facts",
    "Guess",
    "Knowledge",
    "Method",
    "Part",
    "Score",
    "gather",
    "match_counts",
    "plant",
    "score",
]
