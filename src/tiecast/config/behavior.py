"""Settings of the behavior study."""

from typing import Literal

from pydantic import Field, PositiveInt

from tiecast.config.base import MethodReference, Settings, Share

MethodName = Literal[
    "Stacked",
    "EdgeCluster",
    "EdgeCluster updated",
    "EdgeCluster logistic",
    "ModMax",
    "ModMax logistic",
    "NetMF",
    "NetMF logistic",
    "Block model",
    "Block model logistic",
    "NodeCluster",
    "NodeCluster logistic",
    "wvRN",
    "Majority",
]


class BehaviorSettings(Settings):
    """Which labels does an actor have?"""

    methods: tuple[MethodName | MethodReference, ...] = ("Stacked", "EdgeCluster", "wvRN", "Majority")
    """The methods to compare; Majority always runs. Dimensions get a linear SVM unless named "logistic"."""
    shares: tuple[Share, ...] = Field(default=(0.8,), min_length=1)
    """The shares of the labelled actors to train on. The rest are tested."""
    main_shares: tuple[Share, ...] | None = None
    """The shares at which Selected and the "updated" and "logistic" variants run; null for all."""
    repeats: PositiveInt | None = None
    """Random splits per share. Null gives 5 on a small network, 10 on a tiny one and fewer on a large one."""
    n_dimensions: PositiveInt | None = None
    """Clusters for the EdgeCluster methods; null uses the dimensions that all studies share."""
    blocks: PositiveInt = 100
    """The most blocks in the block model."""
    sweep: tuple[PositiveInt, ...] = ()
    """Numbers of clusters at which EdgeCluster's F1 and density are measured."""
    talk_tables: bool = False
    """Also give the time table, the density bounds, the degree distribution and the nine-actor example."""
    published: Literal["blogcatalog", "flickr", "youtube"] | None = None
    """The published curves to draw beside ours, from config/published-node-labels.csv."""
    candidates: PositiveInt = 100
    """How many actors candidates.csv lists for each label."""
    label_next: PositiveInt = 100
    """How many actors label_next.csv lists."""
    label_next_repeats: int = Field(default=3, ge=0)
    """Simulations that compare that order with a random one; 0 for none."""
    max_labels: PositiveInt = 1000
    """Data with more distinct labels is refused, since time and memory grow with their number."""
