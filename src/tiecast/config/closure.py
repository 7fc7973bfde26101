"""Settings of the closure study."""

from typing import Literal

from pydantic import Field

from tiecast.config.base import MethodReference, Settings


class ClosureSettings(Settings):
    """Which open triads will close?"""

    methods: tuple[MethodReference, ...] = ()
    """Methods of your own, each as module:Class, to test beside tiecast's."""
    test_intervals: int = Field(1, ge=1)
    """How many of the latest intervals to predict forward in time."""
    test_triads: int = Field(200_000, ge=100)
    """The size of the uniform sample of open triads that is tested in each, if there are more."""
    training_intervals: int = Field(2, ge=1)
    """The most earlier intervals that a model learns from; fewer once `training_triads` pairs closed in them."""
    training_triads: int = Field(30_000, ge=100)
    """How many triads that stayed open it takes from each, and the most that closed."""
    balanced_triads: int = Field(10_000, ge=100)
    """The size of the paper's balanced sample, half of which is labelled."""
    repeats: int = Field(1, ge=1)
    """How many balanced samples to draw."""
    ablations: bool = False
    """Also test TriadFG without each group of factors in turn."""
    observed_intervals: int = Field(2, ge=1)
    """How many of the latest intervals the closure rates pool."""
    observed_triads: int = Field(200_000, ge=100)
    """How many triads that stayed open stand for each of them, and the most that closed."""
    role_share: float = Field(0.01, gt=0, le=0.5)
    """The share of actors who count as opinion leaders, and as structural hole spanners."""
    spanners: Literal["his", "constraint"] = "his"
    """How to find structural hole spanners: by HIS, or by the lowest of Burt's constraint."""
    place: str | None = None
    """The actors' column that says where they are. By default: the finest, from town to country."""
    candidate_triads: int = Field(500_000, ge=100)
    """How many promising open triads to score for the predictions, if there are more."""
    predictions: int = Field(1000, ge=1)
    """How many triads `predictions.csv` lists."""
