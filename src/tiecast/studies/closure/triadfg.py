"""TriadFG (Huang et al., WWW 2014): attribute factors on triads, and correlation factors between them.

Triads that share their closing pair close together. Their factor is an equality, which is eliminated exactly
by giving them one variable. Triads that share a tie and a middle are joined by a learned factor.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Examples
from tiecast.factorgraph.likelihood import fit_likelihood
from tiecast.factorgraph.model import FactorGraph, Weights, crowding_strengths, make_factors
from tiecast.factorgraph.pseudolikelihood import fit_pseudolikelihood
from tiecast.graph.open_triads import Triads
from tiecast.network.history import friendly
from tiecast.network.network import Network
from tiecast.runtime.randomness import chained, derive_rng, derive_seed
from tiecast.studies.closure.attributes import GROUPS
from tiecast.studies.closure.linear import Scorer, fit_margins
from tiecast.studies.closure.rounds import training_rounds

HIDDEN = -1
LIKELIHOOD_STEPS = 15


def triad_graph(triads: Triads, margins: np.ndarray, labels: np.ndarray, seed: int) -> FactorGraph:
    """A variable for each of `triads.pair_numbers`, whose attribute is its triads' mean log odds."""
    pairs = triads.pair_numbers
    sizes = np.bincount(pairs)
    states = np.full(len(sizes), HIDDEN)
    states[pairs[labels != HIDDEN]] = labels[labels != HIDDEN]
    # A tie of a hub lies in thousands of triads, so those are chained, in random order, not all joined.
    scopes = pairs[chained(triads.legs.ravel(), derive_rng(seed, "chains")) // 2]
    shared_tie = make_factors("shared tie", scopes, symmetric=True, strengths=crowding_strengths(scopes))
    attributes = (np.bincount(pairs, margins) / sizes).astype(np.float32)[:, None]
    return FactorGraph(states, {"attributes": attributes}, [shared_tie])


def _learn(graph: FactorGraph, forward: bool) -> Weights:
    """The slides' gradient, from a start that suits how the weights will be used.

    Pseudo-likelihood leans on the neighbours' labels. Forward in time none is known, and on a dense graph its
    weights then tip every belief one way, so there the start has no correlation.
    """
    first = replace(graph, factors=()) if forward else graph
    start = fit_pseudolikelihood([first], most_labels=len(graph.labels)).weights
    return fit_likelihood([graph], start, steps=LIKELIHOOD_STEPS, sweeps=2).weights


@dataclass(frozen=True)
class TriadFG:
    """`without` names a group of attributes to leave out."""

    settings: ClosureSettings
    without: str | None = None

    def fit(self, visible: Network, known: Examples | None, seed: int) -> Scorer:
        network, groups = friendly(visible), [name for name in GROUPS if name != self.without]
        margins = fit_margins(network, known, seed, self.settings, groups)

        def beside_known(known: Examples, queries: Triads) -> np.ndarray:
            triads = queries + known.queries
            labels = np.append(np.full(len(queries), HIDDEN), known.truth)
            graph = triad_graph(triads, margins(network, triads), labels, seed)
            return graph.infer(_learn(graph, forward=False)).marginals[triads.pair_numbers[: len(queries)], 1]

        if known is not None:
            return Scorer(partial(beside_known, known))
        past = training_rounds(network, self.settings)[0]
        sample = past.open_triads.sample(self.settings.test_triads, derive_seed(seed, "graph"))
        if not (closed := past.closes(sample)).any():
            raise NotApplicable("None of the triads sampled for training closed. Raise `test_triads`.")
        weights = _learn(triad_graph(sample, margins(past.snapshot, sample), closed, seed), forward=True)

        def forward(queries: Triads) -> np.ndarray:
            graph = triad_graph(queries, margins(network, queries), np.full(len(queries), HIDDEN), seed)
            return graph.infer(weights).marginals[queries.pair_numbers, 1]

        return Scorer(forward)
