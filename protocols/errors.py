"""The two ways in which protocol logic stops. Any other exception is a bug."""


class Refused(Exception):
    """These settings cannot run on this data. The message names the setting to change."""


class PeerError(Exception):
    """The other side sent something that an honest party never would."""
