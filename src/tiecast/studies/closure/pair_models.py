"""Models of the closing pair. All its triads share one outcome, so they get one probability."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Examples
from tiecast.features.activity import clear_faded
from tiecast.graph.open_triads import Triads
from tiecast.models.old_linear import fit_log_odds, log_odds
from tiecast.network.history import friendly
from tiecast.network.network import Network
from tiecast.runtime.arrays import blocks
from tiecast.runtime.randomness import derive_seed, draw_distinct
from tiecast.studies.closure.pair_attributes import pair_attributes
from tiecast.studies.closure.prospects import prospects_of
from tiecast.studies.closure.rounds import training_rounds

BLOCK = 100_000
TILT = 0.5
FADED = 0.5  # On the attributes' logarithmic scale, a hundredth of a fresh event.
# A pair counts once for each of its triads. Weighting by nearly that puts the fit where the metric looks.
EMPHASIS = 0.7


@dataclass(frozen=True, eq=False)
class Thinning:
    """How training pairs are kept: those that closed at one rate, and the others as `Prospects` draws them.

    The ratio of the two rates is known for any pair, so a classifier's odds convert to true odds exactly.
    """

    closed_share: float
    intensity: float
    names: list[str]

    def table(self, network: Network, pairs: np.ndarray) -> np.ndarray:
        """The pairs' attributes, the Adamic–Adar index first, and last the log of that ratio."""
        columns = pair_attributes(network, pairs)
        chances = prospects_of(network, TILT).chances(pairs, columns["adamic_adar"], self.intensity)
        # An earlier snapshot may lack a kind of item.
        attributes = [columns.get(name, np.full(len(pairs), np.nan)) for name in self.names]
        return np.array([*attributes, np.log(chances / self.closed_share)], dtype=np.float64).T


@dataclass(frozen=True, eq=False)
class PairModel:
    network: Network
    thinning: Thinning
    parts: list[Callable[[np.ndarray], np.ndarray]]
    """Each gives the log odds of a table's rows."""

    def score(self, triads: Triads) -> np.ndarray:
        pairs, probabilities = triads.closing_pairs, [np.empty(0)]
        for block in blocks(len(pairs), BLOCK):
            table = self.thinning.table(self.network, pairs[block])
            probabilities.append(expit(np.mean([part(table) for part in self.parts], axis=0) + table[:, -1]))
        return np.concatenate(probabilities)[triads.pair_numbers]


@dataclass(frozen=True)
class PairMethod:
    """Logistic regression on the closing pair's attributes, its log odds averaged with boosted trees' if asked."""

    settings: ClosureSettings
    trees: bool

    def fit(self, visible: Network, known: Examples | None, seed: int) -> PairModel:
        rounds, size = training_rounds(visible, self.settings), self.settings.training_triads
        thinning = Thinning(
            closed_share=min(1.0, size / max(len(past.closings[0]) for past in rounds)),
            intensity=size / max(prospects_of(past.snapshot, TILT).total for past in rounds),
            names=list(pair_attributes(rounds[0].snapshot, rounds[0].closings[0][:1])),
        )
        tables, outcomes = [], []
        for past in rounds:
            closing = past.closings[0]
            kept = round(thinning.closed_share * len(closing))
            closing = closing[draw_distinct(len(closing), kept, derive_seed(seed, past.end, "closed"))]
            drawn = prospects_of(past.snapshot, TILT).draw(thinning.intensity, derive_seed(seed, past.end))
            still_open = drawn[~past.closes(drawn)].closing_pairs
            tables.append(thinning.table(past.snapshot, np.concatenate([closing, still_open])))
            outcomes.append(np.repeat([True, False], [len(closing), len(still_open)]))
        closed = np.concatenate(outcomes)
        if closed.all():
            raise NotApplicable("Too few triads stayed open to learn from.")
        table = np.concatenate(tables)
        clear_faded(table, thinning.names, FADED)
        weights = table[:, 0] ** EMPHASIS
        weights /= weights.mean()
        parts: list[Callable[[np.ndarray], np.ndarray]] = [fit_log_odds(table, closed, weights, c=0.03)]
        if self.trees:
            from tiecast.models.trees import BoostedTrees

            trees = BoostedTrees(random_state=seed).fit(table, closed, weights)
            parts.append(lambda rows: log_odds(trees.predict_proba(rows)[:, 1]))
        return PairModel(friendly(visible), thinning, parts)
