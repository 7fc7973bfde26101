"""What is known of a closing pair: its neighbourhood, its actors' recent activity, and their likeness."""

import numpy as np

from tiecast.network.network import Network
from tiecast.structure.activity import actor_activity, pair_activity
from tiecast.structure.pair_features import structure_of
from tiecast.studies.closure.demography import FEMALE, MALE, genders, has_places, same_place

UNDIRECTED = ("common_neighbors", "jaccard", "resource_allocation", "source_degree", "target_degree")
DIRECTED = (
    "directed_common_neighbors",
    "reverse_common_neighbors",
    "directed_resource_allocation",
    "common_targets",
    "common_sources",
    *(f"{end}_{way}_degree" for end in ("source", "target") for way in ("out", "in")),
)
SMALL = 0.01


def pair_attributes(network: Network, pairs: np.ndarray, place: str | None) -> dict[str, np.ndarray]:
    """Named columns. The first, `adamic_adar`, is plain; the rest are logarithms."""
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
    if has_places(network, place):
        columns["same_place"] = same_place(network, place, *pairs.T) == 1
    if "gender" in network.nodes:
        of_pair = genders(network)[pairs]
        columns["both_female"], columns["both_male"] = ((of_pair == g).all(axis=1) for g in (FEMALE, MALE))
    logs = {name: np.log(values.astype(np.float32) + SMALL) for name, values in columns.items()}
    return logs | {"adamic_adar": adamic_adar}
