"""CRF, PFG and TranFG: one factor graph with more or fewer kinds of factor."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from tiecast.errors import NotApplicable
from tiecast.factorgraph.likelihood import fit_likelihood
from tiecast.factorgraph.model import FactorGraph
from tiecast.factorgraph.propagation import Potentials
from tiecast.factorgraph.pseudolikelihood import fit_pseudolikelihood
from tiecast.runtime.cache import per_object
from tiecast.studies.ties.attributes import leader_patterns
from tiecast.studies.ties.classifiers import attribute_guesses, in_blocks
from tiecast.studies.ties.evidence import L2, THEORIES
from tiecast.studies.ties.inference import infer_calmly
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.ready_evidence import ReadyEvidence

CRF_PARTS = frozenset({"dimensions"})
PFG_PARTS = frozenset({"dimensions", "constraints", *THEORIES})
SOURCE_EXAMPLES = 20_000
ACTORS = "target actors"


@dataclass(frozen=True, eq=False)
class Marginals:
    """A fitted graph.

    Attributes:
        traces: the objective after each step, by learner.
        strength: what the factors between hidden ties were multiplied by; see `infer_calmly`.
        unary: the log-potentials but for the actors' label counts, whose weights are `actor_weights`.
    """

    probabilities: np.ndarray
    traces: dict[str, list[float]]
    strength: float
    unary: np.ndarray
    actor_weights: np.ndarray
    potentials: list[Potentials]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.probabilities[rows]


def _correlations(ties: LabelledTies) -> np.ndarray:
    """For every tie, centred. A labelled tie sees the labels outside its fold."""
    correlations, centre = ties.evidence.correlations, _centre(ties)
    block = np.empty((len(ties.labels), len(centre)), np.float32)
    for rows in in_blocks(np.flatnonzero(ties.labels < 0)):
        block[rows] = correlations(ties.labels, rows) - centre
    for fold in ties.folds:
        block[fold] = correlations(ties.hiding(fold).labels, fold) - centre
    return block


def _centre(ties: LabelledTies) -> np.ndarray:
    return ties.training(ties.evidence.correlations).mean(axis=0)


def build_graph(ties: LabelledTies, parts: Collection[str], owner: str) -> FactorGraph:
    """Only the theories' weights have names that another network's graph shares."""
    evidence = ties.evidence
    blocks = evidence.attributes(without={"dimensions"} - set(parts)) | {"actors": _correlations(ties)}
    attributes = {f"{owner} {name}": block for name, block in blocks.items()}
    if "OL" in parts and ties.layout is not None:
        attributes["OL"] = leader_patterns(ties.layout).astype(np.float32)
    factors = evidence.factors(ties.shares, parts, owner)
    return FactorGraph(ties.labels, attributes, factors, len(ties.shares), owner)


def _with_source(graph: FactorGraph, ties: LabelledTies, source: LabelledTies) -> list[FactorGraph]:
    """The target's graph and the source's, ready for joint learning."""
    ours, theirs = ties.evidence, source.evidence
    if not all(len(evidence.types) == 2 and evidence.oriented for evidence in (ours, theirs)):
        raise NotApplicable(
            "Transfer needs two tie types in each network, and to know which of them means friend or "
            "superior: give --positive, or a sign column."
        )
    if type(ours) is not type(theirs):
        raise NotApplicable("A ready-made factor graph and a network have no weights in common.")
    other = build_graph(source, PFG_PARTS - {"dimensions"}, "source")
    if not (isinstance(ours, ReadyEvidence) and isinstance(theirs, ReadyEvidence)):
        return [graph, other]
    shared = ours.names.intersection(theirs.names)
    sides = ((graph, ours), (other, theirs))
    return [replace(side, attributes=evidence.split(shared, side.name)) for side, evidence in sides]


def factor_graph(
    ties: LabelledTies,
    seed: int,
    parts: Collection[str] = PFG_PARTS,
    source: LabelledTies | None = None,
    by_gradient: bool = False,
) -> Marginals:
    """Learn by pseudo-likelihood, then by the likelihood's gradient if asked, and infer the hidden types."""
    settings = ties.evidence.settings
    graphs, members = [build_graph(ties, parts, "target")], [ties]
    if source is not None:
        graphs, members = _with_source(graphs[0], ties, source), [ties, source]
    limits = [settings.most_examples, SOURCE_EXAMPLES][: len(graphs)]
    # All variants draw the same sample, so that they differ by their factors alone.
    fit = fit_pseudolikelihood(graphs, list(map(attribute_guesses, members)), l2=L2, most_labels=limits)
    traces = {"pseudo-likelihood": fit.trace}
    if by_gradient:
        fit = fit_likelihood(graphs, fit.weights, l2=L2, steps=settings.gradient_steps, rate=0.01)
        traces["likelihood"] = fit.trace
    graph, centre = graphs[0], _centre(ties)
    actor_weights = fit.weights.get(ACTORS, np.empty((0, graph.n_states)))
    unary, potentials = graph.unary(fit.weights), graph.potentials(fit.weights)
    bare = (graph.unary(fit.weights | {ACTORS: 0 * actor_weights}) - centre @ actor_weights).astype(
        np.float32
    )
    del graph, graphs  # The counts are the largest array here, and inference does not need them.
    beliefs, strength = infer_calmly(unary, potentials, ties.labels)
    return Marginals(beliefs.marginals, traces, strength, bare, actor_weights, potentials)


@per_object
def plain_pfg(ties: LabelledTies) -> Marginals:
    """PFG, fitted once for itself and for the method that stacks on it."""
    return factor_graph(ties, 0)
