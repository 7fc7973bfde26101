"""What is known of a closing pair: its neighbourhood, its actors' recent activity, and their likeness."""

from functools import partial

import numpy as np

from tiecast.dimensions.eigen import leading_eigenpairs
from tiecast.dimensions.products import scaled, times, unit_rows
from tiecast.network.network import Network
from tiecast.runtime.memo import per_object
from tiecast.structure.activity import actor_activity, pair_activity
from tiecast.structure.pair_features import structure_of
from tiecast.structure.profile_features import profile_features

UNDIRECTED = ("common_neighbors", "jaccard", "resource_allocation", "source_degree", "target_degree")
DIRECTED = (
    "directed_common_neighbors",
    "reverse_common_neighbors",
    "directed_resource_allocation",
    "common_targets",
    "common_sources",
    *(f"{end}_{way}_degree" for end in ("source", "target") for way in ("out", "in")),
)
SMALL = 0.02
EIGENVECTORS = 24


@per_object
def _directions(network: Network) -> np.ndarray:
    """A unit row per actor, from the leading eigenvectors of the normalised skeleton. Communities align."""
    # The added degree keeps small offshoots from taking eigenvectors of their own.
    scale = (np.diff(network.skeleton.indptr) + 5.0) ** -0.5
    operator = partial(times, scaled(network.skeleton, scale, scale))
    count = min(EIGENVECTORS, 2 + network.n_actors // 10)
    values, vectors = leading_eigenpairs(
        operator, network.n_actors, count, np.random.default_rng(0), rounds=2
    )
    return unit_rows(vectors[:, 1:] * values[1:])


def pair_attributes(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """Named columns, `adamic_adar` first. All but that and `alignment` are on a logarithmic scale."""
    activity = actor_activity(network)
    lately = activity["recent_links_out"].to_numpy()[pairs]
    # The actor who has been making more links goes first, as the likelier source of the closing one.
    pairs = np.where((lately[:, 0] >= lately[:, 1])[:, None], pairs, pairs[:, ::-1])
    names = ["adamic_adar", *UNDIRECTED, *(DIRECTED if network.directed else ())]
    columns = structure_of(network).features(pairs, names)
    adamic_adar = columns["adamic_adar"]
    columns |= {name: values.to_numpy() for name, values in pair_activity(network, pairs).items()}
    for name, values in activity.items():
        columns[f"source_{name}"], columns[f"target_{name}"] = values.to_numpy()[pairs.T]
    inward = "in" if network.directed else "out"
    for span in ("latest", "recent", "lasting"):
        onward = columns[f"source_{span}_links_out"] * columns[f"target_{span}_links_{inward}"]
        back = columns[f"target_{span}_links_out"] * columns[f"source_{span}_links_{inward}"]
        columns[f"{span}_product"] = onward + back
    columns |= {name: values.to_numpy() for name, values in profile_features(network, pairs).items()}
    # The inverse hyperbolic sine is a logarithm that also takes zero and negative numbers.
    logs = {name: np.arcsinh(values.astype(np.float32) / SMALL) for name, values in columns.items()}
    return logs | {
        "adamic_adar": adamic_adar,
        "alignment": np.einsum("ij,ij->i", *_directions(network)[pairs.T]),
    }
