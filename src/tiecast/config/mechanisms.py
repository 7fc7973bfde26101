"""Settings of the mechanisms study."""

from tiecast.config.base import Settings


class MechanismsSettings(Settings):
    pass
