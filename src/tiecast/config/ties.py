"""Settings of the ties study."""

from typing import Literal

from pydantic import Field

from tiecast.config.base import MethodReference, Settings, Share

MethodName = Literal["SVM", "Logistic regression", "CRF", "PFG", "PFG by gradient", "Stacked"]


class TiesSettings(Settings):
    """Which type is each tie?"""

    methods: tuple[MethodName | MethodReference, ...] = ("SVM", "Logistic regression", "PFG", "Stacked")
    """The methods to compare, beside the Majority baseline and the simple rules."""
    paper_shares: tuple[Share, ...] = (0.4,)
    """Shares of the labels that are shown under the paper's protocol, which draws single ties."""
    strict_shares: tuple[Share, ...] = Field(default=(0.8,), min_length=1)
    """Shares of the labels that are shown under the strict protocol. The report leads with the largest."""
    repeats: int | None = Field(default=None, ge=1)
    """Splits per share. Null gives 5 on a small network, and fewer on a large one."""
    ablations: bool = False
    """Refit PFG without each theory and without the social dimensions, at the smallest strict share."""
    transfer_from: tuple[str, ...] = ()
    """Labelled datasets to learn from too. With one, the study predicts even where no tie is labelled."""
    transfer_shares: tuple[Share, ...] = ()
    """Further strict shares at which only PFG and TranFG run, for the transfer curve."""
    labelling_curve: bool = False
    """Compare labelling in the order of label_next.csv with labelling at random."""
    gradient_steps: int = Field(default=40, ge=1)
    """Steps along the likelihood's gradient that "PFG by gradient" takes from PFG's weights."""
    spanners: Literal["his", "constraint"] = "his"
    """How structural hole spanners are found: by HIS, or by Burt's constraint."""
    succession_seconds: float = Field(default=600, gt=0)
    """Two ties that an actor uses within this time of each other are joined by a correlation factor."""
    most_triangles: int = Field(default=5_000_000, ge=1)
    """A network with more triangles is studied on a uniform sample of this many."""
    most_examples: int = Field(default=150_000, ge=100)
    """The most labelled ties that a method trains on, or that a split tests; more are sampled uniformly."""
