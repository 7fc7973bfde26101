"""Settings of the interactions study."""

from tiecast.config.base import Settings


class InteractionsSettings(Settings):
    pass
