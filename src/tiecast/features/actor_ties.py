"""An actor's ties beyond who is tied to whom: their direction, strength, time and kind, and its position."""

from copy import copy
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.dimensions.products import scaled, times
from tiecast.features.activity import actor_activity
from tiecast.graph.triangles import triangles_by_actor
from tiecast.network.links import distinct_links, link_matrix, pair_keys, skeleton_of
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData

MOST_OF_A_SORT = 6
"""How many kinds of event, and how many types of tie, get a layer each, the commonest first."""
MOST_ENTRIES_FOR_TRIANGLES = 20_000_000
LAYER_NAMES = {
    "direction": "{} ties",
    "weight": "heavy ties",
    "count": "frequent ties",
    "last": "recent ties",
    "kind": "ties of the kind “{}”",
    "label": "ties of the type “{}”",
    "relation": "ties in the relation “{}”",
}


@dataclass(frozen=True)
class Layer(PlainData):
    """Some of the ties, or another relation: those whose `sort` has this `value`, or all, weighted by `sort`."""

    sort: Literal["direction", "weight", "count", "last", "kind", "label", "relation"]
    value: str = ""

    @property
    def name(self) -> str:
        return LAYER_NAMES[self.sort].format(self.value)

    def is_in(self, network: Network) -> bool:
        if self.value and self.sort != "direction":
            return self.value in _values(network, self.sort)
        facts = {"direction": network.directed, "weight": "weight" in network.events, "last": network.timed}
        return facts.get(self.sort, True)


def layers_of(network: Network) -> tuple[Layer, ...]:
    """The layers that say more than the plain ties do."""
    layers, links = [], network.links
    if network.directed and not network.two_mode and network.skeleton.nnz > len(links):
        mutual = network.skeleton.nnz < 2 * len(links)
        layers += [Layer("direction", way) for way in ("outgoing", "incoming", *["mutual"] * mutual)]
    if "weight" in network.events and network.events["weight"].nunique() > 1:
        layers.append(Layer("weight"))
    elif links["count"].nunique() > 1:
        layers.append(Layer("count"))
    if network.timed and links["last"].nunique() > 1:
        layers.append(Layer("last"))
    for sort in ("kind", "label"):
        if len(values := _values(network, sort)) > 1:
            layers += [Layer(sort, value) for value in sorted(values[:MOST_OF_A_SORT])]
    return (*layers, *(Layer("relation", name) for name in sorted(_values(network, "relation"))))


@per_object
def _values(network: Network, sort: str) -> list[str]:
    table = network.relations if sort == "relation" else network.events
    return commonest_first(table[sort]) if sort in table else []


def commonest_first(values: pd.Series) -> list[str]:
    return values.value_counts().sort_index().sort_values(ascending=False, kind="stable").index.tolist()


@per_object
def layer_matrix(network: Network, layer: Layer) -> sparse.csr_array:
    """Each actor's row holds its neighbours in the layer, with weights up to 1."""
    links, n_actors = network.links, network.n_actors
    match layer.sort:
        case "direction":
            outgoing, incoming = network.adjacency, network.adjacency.T.tocsr()
            return {"outgoing": outgoing, "incoming": incoming, "mutual": outgoing.minimum(incoming)}[
                layer.value
            ]
        case "label":
            return skeleton_of(link_matrix(links[links["label"] == layer.value], n_actors))
        case "kind" | "relation":
            table = network.relations if layer.sort == "relation" else network.events
            rows = table[table[layer.sort] == layer.value].filter(["source", "target", "until"])
            now = network.now if network.timed else np.inf
            return skeleton_of(link_matrix(distinct_links(rows, n_actors, True, now), n_actors))
    amounts = _total_weights(network) if layer.sort == "weight" else links[layer.sort]
    # Ranks have no unit, so calls, seconds and ratings are all weighted alike.
    arcs = link_matrix(links, n_actors)
    arcs.data = amounts.rank(pct=True).to_numpy(np.float32) ** 3
    return skeleton_of(arcs)


def _total_weights(network: Network) -> pd.Series:
    """For each link, the sum of its events' weights."""
    events, links = (
        pair_keys(table["source"], table["target"], network.n_actors, network.directed)
        for table in (network.events, network.links)
    )
    return network.events["weight"].astype(float).groupby(events).sum().reindex(links).fillna(0)


def neighbour_means(graph: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """The weighted mean of each actor's neighbours' rows; zeros without neighbours."""
    return times(scaled(graph, 1 / np.maximum(graph.sum(axis=1), 1e-12)), values)


@per_object
def tie_counts(network: Network) -> pd.DataFrame:
    """Each actor's log degree and clustering coefficient."""
    graph = network.skeleton
    degrees = np.diff(graph.indptr).astype(np.float64)
    columns = {"degree": np.log1p(degrees)}
    if graph.nnz <= MOST_ENTRIES_FOR_TRIANGLES and not network.two_mode:
        columns["clustering"] = 2 * triangles_by_actor(graph) / np.maximum(degrees * (degrees - 1), 1)
    return pd.DataFrame(columns, dtype=np.float32)


def layer_counts(network: Network, layers: tuple[Layer, ...]) -> pd.DataFrame:
    """Each actor's ties in each layer, as a log count and beside its degree, and its activity over time."""
    columns, degrees = {}, tie_counts(network)["degree"].to_numpy()
    for layer in layers:
        columns[layer.name] = np.log1p(layer_matrix(network, layer).sum(axis=1))
        columns[f"share of {layer.name}"] = columns[layer.name] - degrees
    if Layer("last") in layers:
        # On a copy, so that the event counters are freed afterwards.
        activity = actor_activity(copy(network)).filter(regex="^(recent_events|idle)_(in|out)$|^tenure$")
        columns |= {name.replace("_", " "): np.log1p(values) for name, values in activity.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(network.n_actors), dtype=np.float32)
