"""Who resembles whom, by links or by profiles, and what follows from that for a pair.

In a two-mode network this is collaborative filtering: a target is likely if sources like this one link to it,
or if it occurs together with the source's targets.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from tiecast.dimensions.products import scaled, unit_rows
from tiecast.features.items import holdings_of
from tiecast.features.keys import actor_keys, keyed_uniform
from tiecast.features.profile_features import attribute_profile
from tiecast.graph.pair_sums import Product
from tiecast.graph.strongest import strongest, unit_matrix, within_budget
from tiecast.network.derived import bulky
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

PEERS = 50
SEARCH_STEPS = 30_000_000
"""What a search for every actor's peers may take. Beyond it, common items lead only to their main holders."""
MOST_ENTRIES = 4_000_000
LONGEST_PROFILE = 200


@per_object
def tie_breaks(network: Network) -> np.ndarray:
    """Factors of about one, by which equally good actors are chosen in the same order every time."""
    return 1 + 1e-6 * keyed_uniform(0, actor_keys(network))


class Profiles:
    """A row of unit length for each actor, and the search for the rows nearest to it by their cosine."""

    def __init__(self, rows: sparse.csr_array, tie_breaks: np.ndarray) -> None:
        self.rows, self._tie_breaks = sparse.csr_array(unit_rows(rows)), tie_breaks
        self.cosines = Product(self.rows, self.rows)

    @cached_property
    def _holders(self) -> sparse.csr_array:
        holders = self.rows.T.tocsr()
        return within_budget(holders, np.diff(holders.indptr), SEARCH_STEPS, 10, self._tie_breaks)

    def nearest(self, actors: np.ndarray, most: int) -> sparse.csr_array:
        """For each of `actors`, its squared cosines with the nearest others. The square favours the closest."""
        own = unit_matrix(actors, self.rows.shape[0])
        near = strongest(self.rows[actors], self._holders, most, self._tie_breaks, own)
        near.data **= 2
        return near

    @cached_property
    def peers(self) -> sparse.csr_array:
        n_actors = self.rows.shape[0]
        return self.nearest(np.arange(n_actors), int(np.clip(MOST_ENTRIES // n_actors, 10, PEERS)))


def _by_rarity(uses: sparse.csr_array) -> sparse.csr_array:
    """TF-IDF: repeated use counts logarithmically, and an item that most actors hold hardly counts."""
    holders = np.bincount(uses.indices, minlength=uses.shape[1])
    rarity = np.log((np.count_nonzero(np.diff(uses.indptr)) + 1) / holders.clip(1))
    values = (np.log1p(uses.data) * rarity[uses.indices]).astype(np.float32)
    return sparse.csr_array((values, uses.indices, uses.indptr), uses.shape)


@per_object
def profiles_of(network: Network) -> dict[str, Profiles]:
    """By kind of item. A wide table of attributes, or any in a two-mode network, is the kind `attribute`."""
    uses = {kind: held.matrix for kind, held in holdings_of(network).items()}
    if (attributes := attribute_profile(network)) is not None:
        uses["attribute"] = attributes
    return {kind: Profiles(_by_rarity(matrix), tie_breaks(network)) for kind, matrix in uses.items()}


@per_object
def smoothed_profiles_of(network: Network) -> dict[str, Profiles]:
    """Each actor's profile mixed with its neighbours', and cut to its strongest items."""
    if not profiles_of(network):
        return {}
    around = network.skeleton + unit_matrix(np.arange(network.n_actors), network.n_actors)
    damping = np.diff(around.indptr) ** -0.5
    around, most = (
        scaled(around, damping, damping),
        int(np.clip(MOST_ENTRIES // len(damping), 20, LONGEST_PROFILE)),
    )
    smoothed = {}
    for kind, own in profiles_of(network).items():
        rows = within_budget(own.rows, np.diff(around.indptr), SEARCH_STEPS, 10)
        smoothed[kind] = Profiles(strongest(around, rows, most), tie_breaks(network))
    return smoothed


@bulky
def tastes_of(network: Network) -> Profiles:
    """In a two-mode network, each source by its targets and each target by its sources."""
    damping = np.diff(network.skeleton.indptr).clip(1) ** -0.25
    return Profiles(scaled(network.skeleton, np.ones(len(damping)), damping), tie_breaks(network))


@bulky
def _products(network: Network) -> dict[str, Product]:
    own = profiles_of(network)
    if not network.two_mode:
        products = {f"{kind}_weighted_cosine": profiles.cosines for kind, profiles in own.items()}
        smoothed = smoothed_profiles_of(network).items()
        return products | {f"{kind}_smoothed_cosine": profiles.cosines for kind, profiles in smoothed}
    links, peers = network.skeleton, tastes_of(network).peers
    shares = scaled(peers, 1 / np.maximum(peers.sum(axis=1), 1e-9))
    products = {
        "peer_votes": Product(peers, links),
        "peer_share": Product(shares, links),
        "co_occurrence": Product(links, peers),
        "co_occurrence_share": Product(links, shares),
        "onward_co_occurrence": Product(links, peers.T.tocsr()),
    }
    for kind, profiles in own.items():
        # A target's profile is that of its sources, unless it has its own.
        products[f"{kind}_smoothed_cosine"] = smoothed_profiles_of(network)[kind].cosines
        products[f"{kind}_peer_votes"] = Product(profiles.peers, links)
    return products


def similarity_features(network: Network, pairs: np.ndarray) -> dict[str, np.ndarray]:
    return {name: product.at(pairs) for name, product in _products(network).items()}
