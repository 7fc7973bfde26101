"""A dataset's ties with the labels that are known, and the ways of hiding more of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.features.keys import keyed_uniform
from tiecast.models.blend import Columns
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.runtime.cache import per_object
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.ties.evidence import HUGE, Evidence, NetworkEvidence, ReadyEvidence
from tiecast.studies.ties.label_features import type_shares
from tiecast.studies.ties.layout import Layout, Unit
from tiecast.studies.ties.scheme import Scheme, tie_types

Features = Callable[[np.ndarray, np.ndarray], Columns]
"""From every tie's label, and the numbers of some unlabelled ties, to those ties' features."""

FOLDS, FEW_FOLDS, LARGE = 10, 3, 100_000
_originals: WeakKeyDictionary[Dataset, Dataset] = WeakKeyDictionary()
"""For each copy that `with_hidden` made, the dataset whose scheme and evidence it shares."""


@dataclass(frozen=True, eq=False)
class LabelledTies:
    """`labels` holds each tie's place in `scheme.types`, or -1."""

    evidence: Evidence
    labels: np.ndarray

    @property
    def scheme(self) -> Scheme:
        return self.evidence.scheme

    @property
    def layout(self) -> Layout | None:
        return self.evidence.layout

    @cached_property
    def known(self) -> np.ndarray:
        return np.flatnonzero(self.labels >= 0).astype(np.int32)

    @cached_property
    def unknown(self) -> np.ndarray:
        return np.flatnonzero(self.labels < 0).astype(np.int32)

    @cached_property
    def shares(self) -> np.ndarray:
        return type_shares(self.labels, len(self.scheme.types))

    @property
    def minority(self) -> int:
        """How many known labels are not of the commonest type."""
        return len(self.known) - int(np.bincount(self.labels[self.known], minlength=1).max())

    @cached_property
    def unit(self) -> Unit:
        """How the missing labels go together: all ties of a source, both ties of a pair, or single ties."""
        layout, hidden = self.layout, self.labels < 0
        if layout is None or not layout.network.directed:
            return "tie"
        lacking, having = (np.bincount(layout.source, part) for part in (hidden, ~hidden))
        mixed = (lacking > 0) & (having > 0)
        if all(
            (part > 1).sum() > 1 and part[mixed].sum() <= 0.05 * part[part > 1].sum()
            for part in (lacking, having)
        ):
            return "source"
        mirrors = layout.mirror[hidden & (layout.mirror >= 0)]
        return "tie" if (~hidden[mirrors]).sum() > 0.1 * len(mirrors) * (~hidden).mean() else "pair"

    def groups(self, unit: Unit) -> np.ndarray:
        """For each tie, the number of the unit that it belongs to."""
        if self.layout is None or unit == "tie":
            return np.arange(len(self.labels), dtype=np.int32)
        return self.layout.source if unit == "source" else self.layout.pair

    def draws(self, unit: Unit, seed: int, purpose: str, rows: np.ndarray) -> np.ndarray:
        """For each of these ties, a random number that its whole unit shares."""
        if self.layout is None:
            return keyed_uniform(derive_seed(seed, purpose), rows)
        return self.layout.draws(unit, seed, purpose, rows)

    def hiding(self, ties: np.ndarray) -> "LabelledTies":
        labels = self.labels.copy()
        labels[ties] = -1
        return LabelledTies(self.evidence, labels)

    @cached_property
    def folds(self) -> list[np.ndarray]:
        """The labelled ties in parts that, once hidden, look like the unlabelled ones. Each is in random order."""
        draws = self.draws(self.unit, self.scheme.seed, "folds", self.known)
        shuffled = self.known[np.argsort(draws, kind="stable")]
        draws.sort()
        starts = np.flatnonzero(np.append(True, draws[1:] > draws[:-1]))
        # Each fold costs a pass over the network. Where labels are sparse, hiding a third of them changes little.
        count = FEW_FOLDS if len(self.labels) > max(LARGE, 100 * len(self.known)) else FOLDS
        cuts = np.unique(starts[np.arange(1, count) * len(starts) // count])
        return [fold for fold in np.split(shuffled, cuts) if len(fold)]

    def training_folds(self, most: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each fold with the part of it to train on, until those parts hold `most` ties."""
        for fold in self.folds:
            if most > 0:
                yield fold, np.sort(fold[:most])
            most -= len(fold)

    def examples(self, most: int) -> np.ndarray:
        """The labelled ties that methods train on."""
        return np.concatenate([rows for _, rows in self.training_folds(most)])

    def training(self, features: Features, most: int) -> Columns:
        """`features` of the `examples`, each computed with its fold hidden so that it cannot see its own label."""
        parts = [features(self.hiding(fold).labels, rows) for fold, rows in self.training_folds(most)]
        return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}

    @cached_property
    def _fold_of(self) -> np.ndarray:
        numbers = np.full(len(self.labels), -1, np.int8)
        for number, fold in enumerate(self.folds):
            numbers[fold] = number
        return numbers

    def views(self, rows: np.ndarray) -> Iterator[tuple["LabelledTies", np.ndarray]]:
        """Versions of the labels in which the `rows` are unlabelled, each with the places in `rows` that it serves.

        A tie whose type is known is asked about with its fold hidden, as in training.
        """
        numbers = self._fold_of[rows] if (self.labels[rows] >= 0).any() else np.full(len(rows), -1)
        for number in np.unique(numbers).tolist():
            yield self if number < 0 else _without_fold(self, number), np.flatnonzero(numbers == number)


@per_object
def _without_fold(ties: LabelledTies, number: int) -> LabelledTies:
    return ties.hiding(ties.folds[number])


def scheme_of(dataset: Dataset, blank: Scheme) -> Scheme:
    """The scheme that a model with the settings of `blank` gets when it is fitted on the dataset."""
    return blank.fitted_to(_originals.get(dataset, dataset))


@per_object
def _evidence(dataset: Dataset, scheme: Scheme) -> Evidence:
    scheme.check(dataset)
    return (
        ReadyEvidence(dataset, scheme)
        if isinstance(dataset, ReadyGraph)
        else NetworkEvidence(dataset, scheme)
    )


def encoded(dataset: Dataset, types: tuple[str, ...]) -> np.ndarray:
    """Each tie's place in `types`, or -1 where its type is unknown."""
    codes, names = pd.factorize(tie_types(dataset))
    places = pd.Index(types, dtype="str").get_indexer(names)
    if (places < 0).any():
        raise InputError(
            f"Some ties are of the type {names[places.argmin()]!r}, and the model knows only {', '.join(types)}. "
            "Rename the types, or fit a model on this network."
        )
    return np.append(places, -1).astype(np.int8)[codes]


@per_object
def ties_of(dataset: Dataset, scheme: Scheme) -> LabelledTies:
    return LabelledTies(_evidence(_originals.get(dataset, dataset), scheme), encoded(dataset, scheme.types))


def with_hidden(dataset: Dataset, ties: LabelledTies, hidden: np.ndarray) -> Dataset:
    """A copy of the dataset that holds no label of the ties `hidden`, nor any column that gives it away."""
    shown = ties.hiding(hidden).labels >= 0
    visible: Dataset
    if isinstance(dataset, ReadyGraph):
        variables = dataset.variables.assign(label=dataset.variables["label"].where(shown), known=shown)
        visible = replace(dataset, variables=variables)
    else:
        assert ties.layout is not None
        labels = _masked(dataset.events["label"], np.append(shown, False)[ties.layout.tie_of_event])
        relations = dataset.relations[dataset.relations["relation"].isin(ties.scheme.relations)]
        visible = replace(
            dataset, events=ties.layout.network.events.assign(label=labels), relations=relations
        )
        # The ties are the same, so spare the copy the sort that finds them.
        vars(visible)["links"] = dataset.links.assign(label=_masked(dataset.links["label"], shown))
    _originals[visible] = _originals.get(dataset, dataset)
    return visible


def _masked(labels: pd.Series, shown: np.ndarray) -> pd.Series:
    if len(labels) <= HUGE:
        return labels.where(shown)
    return labels.astype("category").where(shown).cat.remove_unused_categories()
