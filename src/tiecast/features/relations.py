"""Other ties among the same actors as evidence: the relations given, and each kind of event by itself."""

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.graph.entries import entry_places
from tiecast.graph.matrices import simple_arcs
from tiecast.graph.pair_features import structure_of
from tiecast.graph.pair_sums import Product
from tiecast.network.derived import bulky
from tiecast.network.links import skeleton_of
from tiecast.network.network import Network

MOST_KINDS = 6


class Layer:
    """The standing ties of one relation or one kind of event. `name` begins the names of its features."""

    def __init__(self, name: str, network: Network, table: pd.DataFrame, mutual: bool, given: bool) -> None:
        standing = table[~(table["until"] <= network.now)] if "until" in table else table
        cells = standing["source"].to_numpy(), standing["target"].to_numpy()
        arcs = simple_arcs(sparse.coo_array((np.ones(len(standing)), cells), shape=(network.n_actors,) * 2))
        self.name, self.given, self.skeleton = name, given, skeleton_of(arcs)
        self.arcs = self.skeleton if mutual else arcs
        self._degree = np.diff(self.skeleton.indptr).astype(np.float32)
        self._two_mode = network.two_mode
        self._products = {}
        self.incoming = structure_of(network).reversed_arcs
        if given or not network.two_mode:
            self._products["paths"] = Product(self.skeleton, self.incoming)
        if not network.two_mode:
            self._products["common_neighbors"] = Product(self.skeleton, self.skeleton)

    def features(self, pairs: np.ndarray) -> dict[str, np.ndarray]:
        """`paths` counts the source's partners in this layer who link to the target."""
        columns = {name: product.at(pairs) for name, product in self._products.items()}
        columns["source_degree"], columns["target_degree"] = self._degree[pairs.T]
        if "paths" in columns:
            columns["path_share"] = columns["paths"] / (columns["source_degree"] + 1)
        if not self._two_mode:
            columns["reverse_tie"] = entry_places(self.arcs, pairs[:, 1], pairs[:, 0]) >= 0
            if self.given:
                columns["tie"] = entry_places(self.arcs, pairs[:, 0], pairs[:, 1]) >= 0
        return {f"{self.name}:{name}": values for name, values in columns.items()}


@bulky
def layers_of(network: Network) -> list[Layer]:
    """Every relation, then the commonest kinds of event if there are several."""
    relations, events = network.relations, network.events
    layers = [Layer(str(name), network, rows, False, True) for name, rows in relations.groupby("relation")]
    kinds = events["kind"].value_counts().loc[lambda counts: counts > 0] if "kind" in events else pd.Series()
    for kind in sorted(kinds.index[:MOST_KINDS]) if len(kinds) > 1 else ():
        rows = events[events["kind"] == kind]
        layers.append(Layer(f"{kind} events", network, rows, not network.directed, False))
    return layers
