"""Where the new links stand among the candidates: over all of them, and in each source's own list."""

import numpy as np
from scipy.special import gammaln

from tiecast.models.metrics import Ranking


class Standing:
    """Tied scores count as if they were in random order. Only the order around the links is worked out.

    Attributes:
        hits_at_k: for each source, the expected number of links among its `k` best candidates.
        reciprocal_ranks: for each source, the expectation of one over its best link's rank, or 0.
    """

    def __init__(self, scores: np.ndarray, truth: np.ndarray, sources: np.ndarray, k: int) -> None:
        self.scores, self._links = scores, np.flatnonzero(truth)
        # Odd tiers are the links' distinct scores, best first, and even tiers what lies between them.
        levels = np.unique(-scores[truth])
        places = np.searchsorted(levels, -scores)
        self._tiers = 2 * places + (np.append(levels, np.inf)[places] == -scores)
        self._n_tiers = 2 * len(levels) + 1

        keys = sources * self._n_tiers + self._tiers
        ordered, (link_keys, links) = np.sort(keys), np.unique(keys[truth], return_counts=True)
        owners, n_sources = link_keys // self._n_tiers, sources.max() + 1
        begin, end = (np.searchsorted(ordered, link_keys + step) for step in (0, 1))
        above, tied = begin - np.searchsorted(ordered, owners * self._n_tiers), end - begin
        self.hits_at_k = np.bincount(owners, links * np.clip((k - above) / tied, 0, 1), n_sources)
        self.reciprocal_ranks = np.zeros(n_sources)
        best = np.flatnonzero(np.diff(owners, prepend=-1))
        self.reciprocal_ranks[owners[best]] = _expected_reciprocal_rank(above[best], tied[best], links[best])

    def ranking(self, weights: np.ndarray) -> Ranking:
        everything = np.bincount(self._tiers, weights, self._n_tiers)
        hits = np.bincount(self._tiers[self._links], weights[self._links], self._n_tiers)
        return Ranking(np.cumsum(hits), np.cumsum((everything - hits).clip(0)))


def _expected_reciprocal_rank(above: np.ndarray, tied: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Of the first of `links` that lie at random among `tied` candidates, behind `above` better ones."""
    places = tied - links + 1
    case = np.repeat(np.arange(len(places)), places)
    place = np.arange(len(case)) - (np.cumsum(places) - places)[case] + 1
    chances = np.exp(_log_choose(tied[case] - place, links[case] - 1) - _log_choose(tied, links)[case])
    return np.bincount(case, chances / (above[case] + place), len(places))


def _log_choose(count: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return gammaln(count + 1) - gammaln(chosen + 1) - gammaln(count - chosen + 1)
