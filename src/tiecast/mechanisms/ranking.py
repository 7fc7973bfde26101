"""The fit of a model: how well it ranks the targets of events that came after those it was estimated on."""

import numpy as np
import pandas as pd

from tiecast.config.snapshots import SnapshotSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.evaluation.intervals import bounded, mean_intervals
from tiecast.mechanisms.effects import FEWEST_CASES, Outcome
from tiecast.mechanisms.events import Contests, Events
from tiecast.mechanisms.terms import Notes
from tiecast.models.base import Examples
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.fitted import FittedModel, with_cuts
from tiecast.studies.interactions.models import InteractionModel
from tiecast.studies.interactions.periods import in_periods
from tiecast.studies.registry import make_study

MECHANISMS, PREDICTIVE = "Mechanisms", "Predictive model"
MOST_EVENTS, MOST_RIVALS, TRAINING_EVENTS = 1000, 100, 10_000


def rank_later(
    outcome: Outcome, later: Events, predictive: bool, seed: int, notes: Notes
) -> list[pd.DataFrame]:
    """For each method and metric, the mean over each source's events."""
    if len(later) < FEWEST_CASES or outcome.earlier < FEWEST_CASES:
        reason = "There are too few later events or waves to test on, once the earlier ones are set apart."
        notes.append((f"the fit of {outcome.name}", reason))
        return []
    rng = derive_rng(seed, "fit", outcome.name)
    events, rivals = later.sample(MOST_EVENTS, rng), later.risk.actors
    if len(rivals) > MOST_RIVALS:
        rivals = later.risk.draw(events.times, rng.random((len(events), MOST_RIVALS)))
    contests = events.against(outcome.terms, rivals)
    # Summing term by term gives equal rows exactly equal scores, which a matrix product need not.
    scores = {MECHANISMS: (outcome.earlier_estimates()[:, None] * contests.values).sum(axis=0)}
    if predictive:
        try:
            scores[PREDICTIVE] = _predicted(events, contests, outcome.cut, seed)
        except NotApplicable as reason:
            notes.append(("the predictive model", str(reason)))
    sizes = np.diff(contests.starts)
    sources = np.unique(events.pairs[sizes > 1, 0], return_inverse=True)[1]
    tables = []
    for method, own in scores.items():
        chosen = own[contests.starts[:-1]].repeat(sizes)
        ahead = (np.add.reduceat((own > chosen) + (own == chosen) / 2, contests.starts[:-1]) - 0.5)[sizes > 1]
        for metric, values in {"auc": 1 - ahead / (sizes[sizes > 1] - 1), "mrr": 1 / (1 + ahead)}.items():
            means = np.bincount(sources, values) / np.bincount(sources)
            tables.append(
                pd.DataFrame({"outcome": outcome.name, "method": method, "metric": metric, "value": means})
            )
    return tables


def fit_table(rankings: list[pd.DataFrame]) -> pd.DataFrame:
    """Sources are the independent cases, and each counts once."""
    table = bounded(mean_intervals(pd.concat(rankings), ["outcome", "method", "metric"]))
    return table.rename(columns={"count": "sources"})


def _predicted(events: Events, contests: Contests, cut: float, seed: int) -> np.ndarray:
    """The scores of a model that was fitted on the network up to `cut`: of links for waves, else of the next event."""
    network = events.history.network
    if network.waves:
        earlier, study = network.before(cut), make_study("links", {}, DimensionStore(seed=seed), {})
        model = FittedModel.fit(study, with_cuts(earlier, SnapshotSettings()), SnapshotSettings(), seed)
        queries = pd.DataFrame(
            {"source": network.ids[contests.pairs[0]], "target": network.ids[contests.pairs[1]]}
        )
        return model.score(earlier, queries)["probability"].fillna(0).to_numpy()
    asked = Examples(contests.pairs.T, times=events.times.repeat(np.diff(contests.starts)))
    return _next_event_model(network, cut, seed).score(network, asked)


@per_object
def _next_event_model(network: Network, cut: float, seed: int) -> InteractionModel:
    earlier = network.before(cut)
    if reason := make_study("interactions", {}).blocker(earlier):
        raise NotApplicable(reason)
    return InteractionModel().with_next_event(in_periods(earlier), TRAINING_EVENTS, seed)
