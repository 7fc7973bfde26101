"""Settings of the links study."""

from typing import Annotated, Literal

from pydantic import Field

from tiecast.config.base import MethodReference, Settings

LinkMethod = Literal[
    "Boosted trees + regression",
    "Boosted trees",
    "Boosted trees without activity",
    "Boosted trees without dimensions",
    "Logistic regression",
    "Rotation Forest",
    "Rotation Forest structural",
    "Rotation Forest topical",
    "Rotation Forest without dimensions",
    "Common neighbours",
    "Jaccard",
    "Adamic-Adar",
    "Resource allocation",
    "Preferential attachment",
    "Local path",
    "Distance",
    "Reverse link",
    "Recent activity",
]


class LinksSettings(Settings):
    """Who links to whom next, and why."""

    methods: tuple[LinkMethod | MethodReference, ...] = (
        "Rotation Forest",
        "Common neighbours",
        "Resource allocation",
        "Preferential attachment",
        "Recent activity",
    )
    """What to compare with the blend, logistic regression and random scores, which always run."""
    test_intervals: int = Field(3, ge=1)
    """How many of the last intervals (or hidden tenths) the strict protocol tests; 1 past a million events."""
    training_intervals: int = Field(3, ge=1)
    """How many earlier intervals (without times, at least how many hidden tenths) a model learns from."""
    candidate_pairs: int = Field(20_000_000, ge=1000)
    """The most candidates in a snapshot. An actor with more than its share keeps its most promising."""
    predicted_pairs: int | None = Field(None, ge=1000)
    """The most candidates that the final predictions score. By default all of `candidate_pairs`, as in a test."""
    test_pairs: int = Field(600_000, ge=1000)
    """About the most candidates that one test ranks. Beyond it, sources are sampled and weighted."""
    ratios: tuple[Annotated[int, Field(ge=1)], ...] = (1,)
    """Non-links per link in the paper's protocol; the slides use 1, 10 and 100. Empty skips that protocol."""
    folds: int = Field(5, ge=2)
    """Cross-validation folds in the paper's protocol; the slides use 10."""
    paper_pairs: int = Field(4000, ge=100)
    """The size of the balanced sample. An unbalanced one may be up to five times as large."""
    paper_interval: int | None = Field(None, ge=1)
    """The interval, from 1, of the paper's protocol and the homophily table. The default is the last."""
    forest_trees: int = Field(20, ge=1)
    """The number of trees in a Rotation Forest."""
