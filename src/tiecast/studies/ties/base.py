"""What every model of ties shares: finding the ties asked about, and answering by the types' names."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.factorgraph.propagation import normalized
from tiecast.models.base import Examples, Explanation, Model
from tiecast.models.blend import Columns
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.runtime.arrays import blocks
from tiecast.runtime.cache import per_object
from tiecast.studies.ties.evidence import NetworkEvidence
from tiecast.studies.ties.labelled import LabelledTies, encoded, scheme_of, ties_of
from tiecast.studies.ties.layout import find_ties
from tiecast.studies.ties.reasons import with_details
from tiecast.studies.ties.scheme import Scheme

BLOCK, FEW_TIES = 300_000, 1000
IMPOSSIBLE = -30.0
"""The margin of a type that the model has never seen."""
ALWAYS_ADDED, LARGEST_GROWTH, MOST_BATCHES = 100, 0.25, 20


def most_untied(network: Network) -> int:
    """How many pairs that are not tied can be asked about at once."""
    return MOST_BATCHES * max(ALWAYS_ADDED, int(LARGEST_GROWTH * len(network.links)))


def too_many_untied(network: Network) -> str:
    return f"Pairs that are not tied are added to the network to be scored. List at most {most_untied(network):,}."


@dataclass(frozen=True, eq=False)
class TieModel(Model):
    """A subclass works on tie numbers, with a column for each of `scheme.types`. The ties are unlabelled."""

    scheme: Scheme

    @abstractmethod
    def learn(self, ties: LabelledTies, most: int, seed: int) -> Self:
        """A fitted copy that has the scheme of the `ties`, and trained on at most `most` of them."""

    @abstractmethod
    def inputs(self, ties: LabelledTies, rows: np.ndarray) -> Columns: ...

    @abstractmethod
    def margins(self, ties: LabelledTies, rows: np.ndarray) -> np.ndarray:
        """(rows, types) log probabilities, apart from a constant per row."""

    @abstractmethod
    def parts(self, ties: LabelledTies, rows: np.ndarray) -> Explanation:
        """The margins taken apart by reason."""

    def most_examples(self, known: Examples | None) -> int:
        """A split that hands over `known` examples limits the training to as many ties."""
        return self.scheme.settings.most_examples if known is None else len(known)

    def fit(self, network: Dataset, known: Examples | None, seed: int) -> Self:
        return self.learn(ties_of(network, scheme_of(network, self.scheme)), self.most_examples(known), seed)

    def ties(self, network: Dataset) -> LabelledTies:
        return ties_of(network, self.scheme)

    def _asked(
        self, network: Dataset, examples: Examples
    ) -> Iterator[tuple[LabelledTies, np.ndarray, np.ndarray]]:
        """The examples in batches: the labels to use, the distinct ties to score, and each example's place or -1.

        No tie to score has its label among those to use.
        """
        for ties, numbers in _located(network, self.ties(network), examples):
            rows = np.unique(numbers[numbers >= 0])
            for view, served in ties.views(rows):
                for block in blocks(len(served), BLOCK):
                    part = rows[served[block]]
                    yield view, part, pd.Index(part).get_indexer(numbers)

    def _by_label(self, margins: np.ndarray, labels: pd.Index | None, absent: float) -> np.ndarray:
        assert labels is not None
        places = pd.Index(self.scheme.types, dtype="str").get_indexer(labels)
        return np.where(places >= 0, margins[..., places], absent)

    def _remembered(self, ties: LabelledTies, rows: np.ndarray) -> np.ndarray:
        """The margins, from a cache. Even a few ties cost a pass over the network, so then all ties are scored."""
        margins, places = _margins_so_far(ties, self), ties.unknown.searchsorted(rows)
        if np.isnan(margins[places, 0]).any():
            wanted = np.arange(len(margins)) if len(rows) <= FEW_TIES else places
            wanted = wanted[np.isnan(margins[wanted, 0])]
            for block in blocks(len(wanted), BLOCK):
                margins[wanted[block]] = self.margins(ties, ties.unknown[wanted[block]])
        return margins[places]

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        margins = np.empty((len(examples), len(self.scheme.types)))
        for view, rows, places in self._asked(network, examples):
            lasting = view.evidence is self.ties(network).evidence
            found = self._remembered(view, rows) if lasting else self.margins(view, rows)
            margins[places >= 0] = found[places[places >= 0]]
        return normalized(self._by_label(margins, examples.labels, IMPOSSIBLE))

    def features(self, network: Dataset, examples: Examples) -> pd.DataFrame:
        if not len(examples) and len(self.ties(network).labels):
            # The columns are named only as they are computed, so some tie has to stand in.
            view, first = next(self.ties(network).views(np.zeros(1, np.intp)))
            return pd.DataFrame(self.inputs(view, first)).head(0)
        tables = []
        for view, rows, places in self._asked(network, examples):
            here = np.flatnonzero(places >= 0)
            tables.append(pd.DataFrame(self.inputs(view, rows)).take(places[here]).set_axis(here))
        return pd.concat(tables).sort_index() if tables else pd.DataFrame()

    def explain(self, network: Dataset, examples: Examples) -> Explanation:
        baseline = np.empty(examples.shape)
        totals: dict[str, np.ndarray] = {}
        for view, rows, places in self._asked(network, examples):
            found, here = self.parts(view, rows), places >= 0
            baseline[here] = self._by_label(np.asarray(found.baseline), examples.labels, IMPOSSIBLE)
            for reason, values in found.contributions.items():
                total = totals.setdefault(reason, np.zeros(examples.shape))
                total[here] = self._by_label(values[places[here]], examples.labels, 0)
        return with_details(Explanation(baseline, totals), self.ties(network), examples)


@per_object
def _margins_so_far(ties: LabelledTies, model: TieModel) -> np.ndarray:
    """A row for each unlabelled tie, NaN until it has been scored."""
    return np.full((len(ties.unknown), len(ties.shares)), np.nan)


def _located(
    dataset: Dataset, ties: LabelledTies, examples: Examples
) -> Iterator[tuple[LabelledTies, np.ndarray]]:
    """The examples' numbers among the dataset's ties, and then in copies of it to which the others are added.

    Each copy takes one batch, small enough to leave the network much as it is.
    """
    numbers = (
        examples.actors[:, 0] if isinstance(dataset, ReadyGraph) else find_ties(dataset, examples.actors)
    )
    yield ties, numbers
    if isinstance(dataset, ReadyGraph) or (numbers >= 0).all():
        return
    untied = examples.actors[numbers < 0]
    new = np.unique(untied if dataset.directed else np.sort(untied), axis=0)
    if len(new) > most_untied(dataset):
        raise InputError(too_many_untied(dataset))
    n_batches = -(-len(new) * MOST_BATCHES // most_untied(dataset))
    for batch in range(n_batches):
        grown = _with_ties(dataset, ties, new[batch::n_batches])
        assert grown.layout is not None
        yield grown, np.where(numbers < 0, find_ties(grown.layout.network, examples.actors), -1)


def _with_ties(network: Network, ties: LabelledTies, pairs: np.ndarray) -> LabelledTies:
    """As if the pairs had become tied at the last event. The actors keep their social dimensions."""
    evidence = ties.evidence
    assert isinstance(evidence, NetworkEvidence)
    added = pd.DataFrame(pairs, columns=["source", "target"], dtype=np.int32)
    if network.timed:
        added["time"] = network.events["time"].max()
    events = evidence.layout.network.events
    if "label" in network.events:
        # A tie that has ended must not hand its old type to the new one.
        events = events.assign(label=network.events["label"].where(evidence.layout.tie_of_event >= 0))
    grown = replace(network, events=pd.concat([events, added], ignore_index=True))
    return LabelledTies(NetworkEvidence(grown, ties.scheme, evidence), encoded(grown, ties.scheme.types))
