"""The actors, and the secured links that they talk over."""

from parties.cast import Member
from parties.link import Abort, Link
from parties.party import Party

__all__ = ["Abort", "Link", "Member", "Party"]
