"""What is known of a closing pair: its neighbourhood, its actors' recent activity, and their likeness."""

import numpy as np

from tiecast.features.activity import actor_activity, pair_activity
from tiecast.features.alignment import alignments
from tiecast.features.profile_features import profile_features
from tiecast.graph.pair_features import structure_of
from tiecast.network.network import Network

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


def pair_attributes(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    """Named columns, `adamic_adar` first. All but that and the alignments are on a logarithmic scale."""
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
    cosines = alignments(network, pairs)
    columns["expected_tie"] = cosines.pop("expected_tie")
    # The inverse hyperbolic sine is a logarithm that also takes zero and negative numbers.
    logs = {name: np.arcsinh(values.astype(np.float32) / SMALL) for name, values in columns.items()}
    return logs | {"adamic_adar": adamic_adar} | cosines
