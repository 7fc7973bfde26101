"""A dataset's ties with the labels that are known, and the ways of hiding more of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from tiecast.runtime.randomness import derive_rng
from tiecast.studies.ties.evidence import Evidence, NetworkEvidence
from tiecast.studies.ties.label_features import type_shares
from tiecast.studies.ties.layout import Layout

Unit = Literal["tie", "pair", "source"]
Features = Callable[[np.ndarray, np.ndarray], np.ndarray]

FOLDS = 10


@dataclass(frozen=True, eq=False)
class LabelledTies:
    """`labels` holds each tie's place in `evidence.types`, or -1."""

    evidence: Evidence
    labels: np.ndarray
    _features: dict[Features, np.ndarray] = field(default_factory=dict, init=False)

    @property
    def layout(self) -> Layout | None:
        return self.evidence.layout if isinstance(self.evidence, NetworkEvidence) else None

    @cached_property
    def known(self) -> np.ndarray:
        return np.flatnonzero(self.labels >= 0)

    @cached_property
    def shares(self) -> np.ndarray:
        return type_shares(self.labels, len(self.evidence.types))

    @cached_property
    def unit(self) -> Unit:
        """What labels are missing by: all of a source's ties at once, both of a pair's, or single ties."""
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
            return np.arange(len(self.labels))
        return self.layout.source if unit == "source" else self.layout.pair

    def hiding(self, ties: np.ndarray) -> "LabelledTies":
        labels = self.labels.copy()
        labels[ties] = -1
        return LabelledTies(self.evidence, labels)

    @cached_property
    def folds(self) -> list[np.ndarray]:
        """The labelled ties in parts that, once hidden, look like the unlabelled ones."""
        groups = self.groups(self.unit)[self.known]
        places = np.zeros(groups.max() + 1, np.int64)
        present = np.flatnonzero(np.bincount(groups))
        places[present] = derive_rng(0, "folds").permutation(len(present)) % FOLDS
        folds = [self.known[places[groups] == fold] for fold in range(FOLDS)]
        return [fold for fold in folds if len(fold)]

    def training_folds(self) -> Iterator[np.ndarray]:
        """As many folds as `most_examples` allows, the last of them thinned."""
        room = self.evidence.settings.most_examples
        for fold in self.folds:
            if room > 0:
                yield fold if len(fold) <= room else np.sort(derive_rng(0, "thin").choice(fold, room, False))
            room -= len(fold)

    @cached_property
    def examples(self) -> np.ndarray:
        """The labelled ties that methods train on."""
        return np.concatenate(list(self.training_folds()))

    def training(self, features: Features) -> np.ndarray:
        """`features` of the `examples`, each computed with its fold hidden so that it cannot see its own label."""
        if features not in self._features:
            folds = zip(self.folds, self.training_folds(), strict=False)
            self._features[features] = np.vstack(
                [features(self.hiding(all_).labels, rows) for all_, rows in folds]
            )
        return self._features[features]
