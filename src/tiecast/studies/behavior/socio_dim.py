"""SocioDim: extract social dimensions from the ties, and let the known labels say which of them matter."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from tiecast.dimensions.products import Matrix, unit_rows
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import NotApplicable
from tiecast.models.base import Examples, Explanation, Model
from tiecast.models.metrics import Weights
from tiecast.network.links import link_matrix
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_rng, derive_seed
from tiecast.studies.base import actors_of
from tiecast.studies.behavior.decisions import paper_f1
from tiecast.studies.behavior.labels import known_labels, without_labels
from tiecast.studies.behavior.one_vs_rest import LinearModel, Loss, OneVsRest, logistic, squared_hinge
from tiecast.studies.behavior.views import embedding
from tiecast.studies.behavior.votes import explained

# Each classifier's loss, and the values of C that it tries on rows of unit length.
CLASSIFIERS: dict[str, tuple[Loss, tuple[float, ...]]] = {
    "svm": (squared_hinge, (0.1, 0.3, 1.0, 3.0)),
    "logistic": (logistic, (1.0, 3.0, 10.0, 30.0)),
}
FEWEST_TO_TUNE = 40
MOST_DENSE_ENTRIES = 250_000_000
UPDATED_SHARE = 0.1


@dataclass(frozen=True)
class SocioDim(Model):
    """A one-vs-rest "svm" or "logistic" classifier on the dimensions that `method` extracts.

    There are as many as `store` holds, unless `count` gives their number or `most` limits it.
    """

    method: str
    store: DimensionStore
    classifier: str = "svm"
    count: int | None = None
    most: int | None = None
    c: float = 1.0

    def dimensions(self, network: Network) -> Matrix:
        return _dimensions(without_labels(network), self.method, self.store, self.count, self.most)

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        # Every method tunes on the same inner split, so that their differences are the dimensions' own.
        dimensions = self.dimensions(actors_of(network))
        return replace(self, c=tuned_c(dimensions, actors_of(network), self.classifier, self.store.seed))

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        network = actors_of(network)
        known, rows = known_labels(network), self.dimensions(network)[examples.actors[:, 0]]
        margins = _classifier(network, self).margins(rows)
        return known.in_columns(expit(margins.astype(np.float64)), examples.labels, known.unseen_rate)

    def features(self, network: Dataset, examples: Examples) -> pd.DataFrame:
        rows = sparse.csr_array(self.dimensions(actors_of(network))[examples.actors[:, 0]])
        return pd.DataFrame(rows.toarray()).add_prefix("dimension ")

    def explain(self, network: Dataset, examples: Examples) -> Explanation:
        network = actors_of(network)
        probabilities, levels = self.score(network, examples), _classifier(network, self).intercepts
        return explained(network, examples, probabilities, expit(levels), "its communities")


@per_object
def _classifier(network: Network, model: SocioDim) -> LinearModel:
    return fit_classifier(model.dimensions(network), network, model.classifier, model.c, model.store.seed)


def fit_classifier(dimensions: Matrix, network: Network, classifier: str, c: float, seed: int) -> LinearModel:
    actors = known_labels(network).training_actors(seed)
    return OneVsRest(dimensions[actors], known_labels(network).of(actors), CLASSIFIERS[classifier][0]).fit(c)


def tuned_c(dimensions: Matrix, network: Network, classifier: str, seed: int) -> float:
    """Raise C for as long as Micro- plus Macro-F1 rises on the last third of the training actors."""
    (loss, choices), known = CLASSIFIERS[classifier], known_labels(network)
    actors = known.training_actors(seed)
    if len(actors) < FEWEST_TO_TUNE:
        return choices[2]
    trained, tested = np.split(actors, [2 * len(actors) // 3])
    problem = OneVsRest(dimensions[trained], known.of(trained), loss)
    rows, truth, weights = dimensions[tested], known.of(tested), Weights.of(Examples(tested))
    best, best_merit = choices[0], -1.0
    for c in choices:
        merit = np.sum(list(paper_f1(truth, problem.fit(c, tolerance=1e-3).margins(rows), weights).values()))
        if merit < best_merit:
            break
        best, best_merit = c, merit
    return best


def extractor(method: str, count: int, n_actors: int, seed: int) -> Any:
    # The estimators bring in scikit-learn, which a command that only asks for the blocker can do without.
    from tiecast.dimensions.baselines import BlockModel, ModMax, NodeCluster
    from tiecast.dimensions.edge_cluster import EdgeCluster

    kinds = {
        "EdgeCluster": EdgeCluster,
        "ModMax": ModMax,
        "Block model": BlockModel,
        "NodeCluster": NodeCluster,
    }
    if method in ("ModMax", "Block model") and n_actors * count > MOST_DENSE_ENTRIES:
        raise NotApplicable(f"{method}'s dense dimensions would exceed {MOST_DENSE_ENTRIES:,} numbers.")
    return kinds[method](count, random_state=derive_seed(seed, method))


@per_object
def _dimensions(
    network: Network, method: str, store: DimensionStore, count: int | None, most: int | None
) -> Matrix:
    """With rows of unit length."""
    if method == "NetMF":
        return embedding(network, "NetMF 10", store)(np.arange(network.n_actors))
    if method == "EdgeCluster" and count is None:
        return unit_rows(store.of(network))
    count = count or store.of(network).shape[1]
    model = extractor(
        method.removesuffix(" updated"), min(count, most or count), network.n_actors, store.seed
    )
    if not method.endswith(" updated"):
        return unit_rows(model.fit_transform(network.skeleton))
    links, new = network.links, _newest_links(network, store.seed)
    model.fit(link_matrix(links[~new], network.n_actors)).partial_fit(
        link_matrix(links[new], network.n_actors)
    )
    return unit_rows(model.transform(network.skeleton))


def _newest_links(network: Network, seed: int) -> np.ndarray:
    """Without times, actors and links arrive at random, and a link waits for both of its actors."""
    links = network.links
    if network.timed:
        arrivals = links["first"].to_numpy()
    else:
        rng = derive_rng(seed, "arrivals")
        joined = rng.random(network.n_actors)
        arrivals = np.max([joined[links["source"]], joined[links["target"]], rng.random(len(links))], axis=0)
    return np.argsort(arrivals, kind="stable").argsort() >= (1 - UPDATED_SHARE) * len(links)
