"""Each actor's likeliest new links, with the model's reasons in words."""

import numpy as np
import pandas as pd

from tiecast.config.links import LinksSettings
from tiecast.errors import NotApplicable
from tiecast.features.candidates import Candidates
from tiecast.graph.entries import entry_places
from tiecast.models.base import Examples, Model
from tiecast.network.derived import bulky
from tiecast.network.history import foes
from tiecast.network.network import Network, empty_table
from tiecast.runtime.arrays import top_per_group
from tiecast.runtime.kernels import map_warmed
from tiecast.studies.links.steps import prepared
from tiecast.studies.selection import Selected

SHORTEST_LIST = 30


def top_links(
    dataset: Network, model: Model, settings: LinksSettings, actors: np.ndarray | None, top: int
) -> pd.DataFrame:
    """Candidates are scored a block at a time, and only each source's best are kept."""
    network = prepared(dataset)
    if not network.n_sources:
        return _no_links()
    budget = min(settings.candidate_pairs, settings.predicted_pairs or settings.candidate_pairs)
    candidates = _shortlists(network, budget, max(SHORTEST_LIST, 2 * top))
    sources = np.arange(network.n_sources) if actors is None else actors
    hostile = foes(dataset).adjacency

    def best_of(part: np.ndarray) -> pd.DataFrame:
        pairs = candidates.of(network, part).pairs
        # A hostile tie is no link, but neither is it a new one to suggest.
        return _best_of(network, model, pairs[entry_places(hostile, *pairs.T) < 0], top)

    parts = candidates.parts(sources[candidates.bounds[sources] > 0])
    divisible = isinstance(model, Selected) and model.model.divisible
    return pd.concat(map_warmed(best_of, parts) if divisible else map(best_of, parts), ignore_index=True)


def _no_links() -> pd.DataFrame:
    return empty_table(source="str", target="str", probability="float64", reason="str")


@bulky
def _shortlists(network: Network, budget: int, shortest: int) -> Candidates:
    return Candidates(network, budget, shortest)


def _best_of(network: Network, model: Model, pairs: np.ndarray, top: int) -> pd.DataFrame:
    if not len(pairs):
        return _no_links()
    examples = Examples(pairs)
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
