"""The pairs that might link next, listed source by source in blocks of bounded size."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tiecast.dimensions.products import scaled
from tiecast.features.activity import actor_activity
from tiecast.features.embeddings import best_aligned
from tiecast.features.relations import layers_of
from tiecast.features.similarity import profiles_of, smoothed_profiles_of, tastes_of, tie_breaks
from tiecast.graph.entries import as_rows, column_counts, row_totals
from tiecast.graph.pair_features import inverse
from tiecast.graph.strongest import strongest, unit_matrix, within_budget
from tiecast.network.history import present_actors
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.kernels import map_warmed

PROMINENT = 200
FARTHER = 250
"""How many actors are found by longer walks, for a source that has fewer than this within two steps."""
ALIKE = 60
"""How many are found by each kind of profile, and by the embedding."""
WALKED_STEPS = 12
FADING = 0.7
SHORTEST_LIST = 20
STEPS_PER_CANDIDATE = 25
BLOCK = 70_000


class Block(NamedTuple):
    """(p, 2) pairs, each source's together, and the rough `promise` of each."""

    pairs: np.ndarray
    promise: np.ndarray


@per_object
def prominence_of(network: Network) -> np.ndarray:
    """How active each actor has been lately or, without times, how well linked; about 1 on average."""
    if network.timed:
        activity = actor_activity(network)["recent_links"].to_numpy(float)
    else:
        activity = np.diff(network.skeleton.indptr)
    modes = np.split(activity, [network.first_target])
    # Rounded, so that no processor's last digit decides the order.
    return np.round(np.concatenate([part / max(part.mean(), 1e-9) for part in modes if len(part)]), 4) + 0.05


class Candidates:
    """For each source, the actors near it in any sense, and the most prominent ones.

    Near are those who link to it, its former ties and relations, their neighbours and its neighbours', those whom
    longer walks reach, and those with a similar profile or embedding. In a two-mode network they are the targets
    of similar sources, and the targets that occur together with its own.

    Work and memory are held to about `budget` pairs, shared out by prominence: a source with more than its share
    keeps the most promising, and only the most prominent neighbours of a hub are reached through it. No share is
    below `shortest`. A target's `appeal` stands in for its prominence, if it is given.
    """

    def __init__(
        self, network: Network, budget: int, shortest: int = SHORTEST_LIST, appeal: np.ndarray | None = None
    ) -> None:
        n_actors, present = network.n_actors, present_actors(network)
        self.prominence = prominence_of(network)
        self.importance = (self.prominence + 0.25) * present * (np.arange(n_actors) < network.n_sources)
        """Roughly how likely each actor is to link, with a floor for those who come back."""
        self.targets = present & (np.arange(n_actors) >= network.first_target)
        """Whether each actor can be linked to."""
        appeal = (self.prominence if appeal is None else appeal) * tie_breaks(network) * self.targets
        self._pull = np.sqrt(appeal)
        shares = np.maximum(budget * self.importance / max(self.importance.sum(), 1e-9), shortest)

        self._middles, self._direct, onward = _routes(network)
        uses = column_counts(self._middles)
        onward = within_budget(onward, uses, STEPS_PER_CANDIDATE * budget, shortest, self._pull)
        leaders = np.argsort(-appeal, kind="stable")[: max(PROMINENT, shortest)]
        everyone = sparse.csr_array(np.isin(np.arange(n_actors), leaders)[None])
        self._stay = unit_matrix(np.arange(n_actors), n_actors)
        # One product takes a step onward from a middle actor, stays at a direct one, or adds the prominent.
        self._second = sparse.vstack([onward, self._stay, everyone], "csr", np.float32)
        self._second.data *= self.targets[self._second.indices]

        reach = row_totals(self._middles, np.diff(onward.indptr)) + np.diff(self._direct.indptr)
        self._remote = reach < np.minimum(shares, FARTHER)
        reach += len(leaders) + ALIKE * len(profiles_of(network)) + (FARTHER + ALIKE) * self._remote
        self.bounds = np.minimum(reach, shares.clip(max=self.targets.sum())).astype(np.int64) * (
            self.importance > 0
        )
        """At least the number of each source's candidates."""
        self._widest = int(np.clip(budget // max(network.n_sources, 1), shortest, FARTHER))

    def parts(self, sources: np.ndarray) -> list[np.ndarray]:
        """The `sources` in runs whose candidates make a block of bounded size.

        The first of several has one source, since `map_warmed` runs it while the other threads wait.
        """
        block_of = np.cumsum(self.bounds[sources]) // BLOCK
        starts = np.flatnonzero(np.diff(block_of)) + 1
        return np.split(as_rows(sources), np.union1d([1], starts) if len(starts) else starts)

    def of(self, network: Network, sources: np.ndarray) -> Block:
        """The candidates of `sources`, in their order. A source's are the same whichever others are listed."""
        blocks = map_warmed(lambda part: self._block(network, part), self.parts(sources))
        return Block(*map(np.concatenate, zip(*blocks, strict=True)))

    def _leads(self, network: Network, sources: np.ndarray) -> sparse.csr_array:
        """The closeness of each source to the targets that it reaches by other ways than a middle actor."""
        leads, alike = self._direct[sources], min(ALIKE, self._widest)
        for profiles in () if network.two_mode else smoothed_profiles_of(network).values():
            leads = leads + profiles.nearest(sources, alike)
        remote = np.flatnonzero(self._remote[sources])
        if not len(remote):
            return leads
        farther = sparse.csr_array((len(remote), network.n_actors), dtype=np.float32)
        if not network.two_mode:
            walks = near = self._middles[sources[remote]]
            # A shorter list is filled by shorter walks. They go on only to actors who are still there.
            for _ in range(2 + WALKED_STEPS * self._widest // FARTHER):
                walks = strongest(walks, self._second, self._widest, tie_breaks(network)) * FADING
                near = near + walks
            farther = strongest(near, self._stay, self._widest, tie_breaks(network))
        if self._widest > 2 * ALIKE:
            farther = farther + 0.01 * best_aligned(network, sources[remote], ALIKE)
        return leads + unit_matrix(remote, len(sources)).T.tocsr() @ farther

    def _block(self, network: Network, sources: np.ndarray) -> Block:
        """Promise is closeness (resource allocation, plus the leads) times the target's pull."""
        everyone = 0.001 * unit_matrix(np.zeros(len(sources), int), 1)
        first = sparse.hstack(
            [self._middles[sources], self._leads(network, sources), everyone], "csr", np.float32
        )
        barred = network.adjacency[sources] + unit_matrix(sources, network.n_actors)
        found = strongest(first, self._second, self.bounds[sources], self._pull, barred)
        pairs = np.column_stack([np.repeat(sources, np.diff(found.indptr)), found.indices])
        return Block(pairs, found.data * self._pull[found.indices])


def _routes(network: Network) -> tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array]:
    """Each source's middle actors, the actors that it is close to directly, and where each middle one leads."""
    skeleton = middles = direct = network.skeleton
    onward = scaled(skeleton, inverse(np.diff(skeleton.indptr)))
    relations = [layer.skeleton for layer in layers_of(network) if layer.given]
    if network.two_mode:
        peers, is_target = tastes_of(network).peers, np.arange(network.n_actors) >= network.first_target
        alike = [peers, *(profiles.peers for profiles in profiles_of(network).values())]
        middles = scaled(sum(alike, skeleton), ~is_target)
        onward = scaled(onward, ~is_target) + scaled(peers, 0.1 * is_target)
        middles.eliminate_zeros()
        direct = sparse.csr_array(skeleton.shape, dtype=np.float32)
    if "until" in network.events:
        ends = network.events["source"].to_numpy(), network.events["target"].to_numpy()
        ever = sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=skeleton.shape)
        direct = (ever + ever.T).astype(np.float32)
    return sum(relations, middles), sum(relations, direct), onward
