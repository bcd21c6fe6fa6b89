"""What can go wrong in a simulation."""


class Timeout(Exception):
    """Nothing arrived in time. An actor may catch this."""


class Malformed(Exception):
    """Bytes that are no message of this protocol. An actor may catch this."""


class Deadlock(Exception):
    """Actors wait, and no event is left that could wake them."""


class Runaway(Exception):
    """The actors keep sending, past the number of frames allowed."""


class ForeignAwait(Exception):
    """An actor waited on something other than the simulator."""


class NoLink(Exception):
    """An actor sent a frame where it has no link or tap."""
