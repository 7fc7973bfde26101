"""Find a dataset's `LabelledTies`, and make copies of it with labels hidden."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from tiecast.config.ties import TiesSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.io.giveaways import giveaways
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.studies.ties.evidence import Evidence, NetworkEvidence
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.layout import Layout
from tiecast.studies.ties.ready_evidence import ReadyEvidence


class TieStore:
    """Finds a dataset's `LabelledTies`. A copy with labels hidden shares the original's label-free work."""

    def __init__(self, settings: TiesSettings, dimensions: DimensionStore) -> None:
        self.settings, self.dimensions = settings, dimensions
        self._ties: WeakKeyDictionary[Dataset, LabelledTies] = WeakKeyDictionary()

    def of(self, dataset: Dataset) -> LabelledTies:
        if dataset not in self._ties:
            evidence: Evidence
            if isinstance(dataset, ReadyGraph):
                evidence = ReadyEvidence(dataset, self.settings)
                labels = dataset.variables["label"].where(dataset.variables["known"])
            else:
                layout = Layout.of(dataset, giveaways(dataset.events), self.settings.most_triangles)
                labels = dataset.links["label"]
                evidence = NetworkEvidence(layout, labels, self.settings, self.dimensions)
            self._ties[dataset] = LabelledTies(evidence, evidence.encode(labels))
        return self._ties[dataset]

    def hide(self, dataset: Dataset, hidden: np.ndarray) -> Dataset:
        """A copy of `dataset` that holds no label of the ties `hidden`, nor of any that was unknown."""
        ties = self.of(dataset).hiding(hidden)
        shown = ties.labels >= 0
        visible: Dataset
        if isinstance(dataset, Network) and ties.layout is not None:
            labels = dataset.events["label"].where(np.append(shown, False)[ties.layout.tie_of_event])
            visible = replace(dataset, events=ties.layout.network.events.assign(label=labels))
        else:
            assert isinstance(dataset, ReadyGraph)
            variables = dataset.variables.assign(label=dataset.variables["label"].where(shown), known=shown)
            visible = replace(dataset, variables=variables)
        self._ties[visible] = ties
        return visible
