"""Settings of the interactions study."""

from typing import Literal

from pydantic import Field

from tiecast.config.base import MethodReference, Settings

InteractionMethod = Literal["EdgeBank", "Decayed count", "Last contact"]


class InteractionsSettings(Settings):
    """Who contacts whom next, and which ties fade."""

    methods: tuple[InteractionMethod | MethodReference, ...] = ("EdgeBank", "Decayed count")
    """What to compare with the model and with random scores, which always run."""
    test_periods: int = Field(3, ge=1)
    """How many of the last periods with events are tested; 1 past a million events."""
    test_pairs: int = Field(200_000, ge=1000)
    """About the most pairs that one test ranks. Beyond it, sources are sampled and weighted."""
    training_periods: int = Field(16, ge=1)
    """How many earlier periods the model of the next period learns from."""
    training_events: int = Field(30_000, ge=100)
    """About the most events that the model of the next event learns from. Later ones are preferred."""
    benchmark: bool = False
    """Also test the model of the next event, by the protocol of the temporal graph benchmarks."""
    benchmark_pairs: int = Field(1_500_000, ge=1000)
    """About the most pairs that the benchmark scores to rank all targets. Beyond it, test events are sampled."""
    published: Literal["collegemsg", "enron-events", "wikipedia-edits"] | None = None
    """The network whose published results stand beside the benchmark's."""
