"""Each actor's likeliest new links, with the model's reasons in words."""

import numpy as np
import pandas as pd

from tiecast.config.links import LinksSettings
from tiecast.errors import NotApplicable
from tiecast.features.candidates import Candidates
from tiecast.graph.entries import entry_places
from tiecast.models.base import Examples, Model
from tiecast.network.network import Network, empty_table
from tiecast.runtime.arrays import top_per_group
from tiecast.runtime.cache import per_object
from tiecast.studies.links.steps import prepared

SHORTEST_LIST = 30
PAIRS_PER_ACTOR = 20
FEWEST_PAIRS = 1_000_000


def top_links(
    dataset: Network, model: Model, settings: LinksSettings, actors: np.ndarray | None, top: int
) -> pd.DataFrame:
    """Candidates are scored a block at a time, and only each source's best are kept."""
    network = prepared(dataset)
    if not network.n_sources:
        return _no_links()
    usual = max(FEWEST_PAIRS, PAIRS_PER_ACTOR * network.n_sources)
    budget = min(settings.candidate_pairs, settings.predicted_pairs or usual)
    candidates = _shortlists(network, budget, max(SHORTEST_LIST, 2 * top))
    sources = np.arange(network.n_sources) if actors is None else actors
    parts = []
    for block in candidates.blocks(network, sources[candidates.bounds[sources] > 0]):
        # A hostile tie is no link, but neither is it a new one to suggest.
        pairs = (
            block.pairs[entry_places(dataset.adjacency, *block.pairs.T) < 0]
            if dataset.signed
            else block.pairs
        )
        if len(pairs):
            parts.append(_best_of(network, model, Examples(pairs), top))
    return pd.concat(parts, ignore_index=True) if parts else _no_links()


def _no_links() -> pd.DataFrame:
    return empty_table(source="str", target="str", probability="float64", reason="str")


@per_object
def _shortlists(network: Network, budget: int, shortest: int) -> Candidates:
    return Candidates(network, budget, shortest)


def _best_of(network: Network, model: Model, examples: Examples, top: int) -> pd.DataFrame:
    probabilities = model.score(network, examples)
    best, _ = top_per_group(examples.pairs[:, 0], probabilities, top)
    ids = {
        end: network.ids.take(rows)
        for end, rows in zip(("source", "target"), examples.pairs[best].T, strict=True)
    }
    try:
        reasons = model.explain(network, examples.take(best)).sentences()
    except NotApplicable:
        reasons = pd.Series("", index=range(len(best)), dtype="str")
    return pd.DataFrame({**ids, "probability": probabilities[best], "reason": reasons})
