"""Mathematics and message types, free of I/O and of global randomness."""

from protocols.bench import Bench, Randomness
from protocols.errors import PeerError, Refused
from protocols.messages import Message, Steps

__all__ = ["Bench", "Message", "PeerError", "Randomness", "Refused", "Steps"]
