"""Thresholds are compared as the decimals that were typed, not as their nearest floats."""

from fractions import Fraction


def as_typed(number: float) -> Fraction:
    """0.07 is 7/100."""
    return Fraction(str(number))
