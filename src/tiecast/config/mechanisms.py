"""Settings of the mechanisms study."""

from typing import Literal

from pydantic import Field

from tiecast.config.base import Settings


class MechanismsSettings(Settings):
    """Why do ties form?"""

    terms: tuple[str, ...] | None = Field(None, min_length=1)
    """The terms to fit, such as reciprocity or same:gender. By default, the usual ones that the data allows."""
    risk_set: Literal["auto", "all", "arrived"] = "auto"
    """Who can be an event's target: all actors, or those seen earlier. auto is all, unless many join late."""
    alternatives: int | None = Field(None, ge=2, le=10_000)
    """How many other targets to draw for each event or source. By default all of them, unless the network is large."""
    cases: int = Field(100_000, ge=100)
    """The most events or ties that one outcome is fitted on. Their terms still come from the whole history."""
    rewirings: int = Field(100, ge=10, le=10_000)
    """How many rewired networks to compare with; fewer in a large network."""
    predictive: bool | None = None
    """Whether to also rank the later events with a predictive model. By default, if the run has interactions."""
    closure_effects: bool = False
    """Whether to fit the closure talk's roles and gender, raw and with degree and activity held equal."""
