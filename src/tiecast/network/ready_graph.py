"""The second kind of dataset: a factor graph that its authors built, with ties but no actors."""

from dataclasses import dataclass

import pandas as pd

from tiecast.network.network import Network


@dataclass(frozen=True, eq=False, repr=False)
class ReadyGraph:
    """Variables are numbered by their row in `variables`. It serves the ties study alone.

    Attributes:
        variables: `label` (text), and `known` (false where the label is kept for scoring only).
        attributes: `variable`, `name`, `value`.
        factors: `first`, `second`, `third` (-1 for a pair), `name` (factors of one name share weights),
            and `ordered` (false where the variables are interchangeable).
        positive: the label whose F1 is reported.
    """

    variables: pd.DataFrame
    attributes: pd.DataFrame
    factors: pd.DataFrame
    positive: str | None = None

    @property
    def known_types(self) -> pd.Series:
        """The type of each tie whose type is known."""
        return self.variables["label"][self.variables["known"]]


Dataset = Network | ReadyGraph
