"""The kernel: actors, virtual time and a network that carries bytes."""

from sim.costs import SETUP, Cost
from sim.endpoint import Endpoint
from sim.errors import Deadlock, ForeignAwait, Malformed, NoLink, Runaway, Timeout
from sim.kernel import Simulation
from sim.network import Frame, Hold, Line, Tap
from sim.randomness import Stream
from sim.trace import Event, Remark, Transfer, digest
from sim.wire import Wire
from sim.workers import Workers

__all__ = [
    "SETUP",
    "Cost",
    "Deadlock",
    "Endpoint",
    "Event",
    "ForeignAwait",
    "Frame",
    "Hold",
    "Line",
    "Malformed",
    "NoLink",
    "Remark",
    "Runaway",
    "Simulation",
    "Stream",
    "Tap",
    "Timeout",
    "Transfer",
    "Wire",
    "Workers",
    "digest",
]
