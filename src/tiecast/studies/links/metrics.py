"""Where the new links stand among the candidates: over all of them, and in each source's own list."""

import numpy as np
from scipy.special import gammaln

from tiecast.features.keys import actor_keys
from tiecast.models.base import Examples
from tiecast.models.metrics import Metrics, Weights, ranking_metrics, tiers_of
from tiecast.network.network import Network
from tiecast.studies.base import Split
from tiecast.studies.links.splits import LinkSplit

K = 10


def link_metrics(split: Split[Network], scores: np.ndarray, weights: Weights) -> Metrics:
    """New links that were not candidates count as missed."""
    examples, network = split.examples, split.visible
    truth, sources = examples.answers, examples.pairs[:, 0]
    missed, every = split.unreached or examples.take(np.empty(0, int)), weights.total(truth)
    missed_weight = weights.like(missed).total()
    if not (metrics := ranking_metrics(truth, scores, weights, missed_weight)):
        return metrics
    hits, reciprocal_ranks = list_standing(scores, truth, sources, network.n_actors, K)
    listed = np.bincount(sources, minlength=network.n_actors).clip(max=K)
    links = np.bincount(np.append(sources[truth], missed.pairs[:, 0]), minlength=network.n_actors)
    stands_for = np.zeros(network.n_actors)
    stands_for[missed.pairs[:, 0]], stands_for[sources] = weights.like(missed).rows, weights.rows
    actors = Examples(np.arange(network.n_actors)[:, None], weights=stands_for, groups=actor_keys(network))
    tested, linking = (np.flatnonzero(stands_for * counts) for counts in (1, links))
    by_source, by_linker = (weights.like(actors).take(rows) for rows in (tested, linking))
    found = by_source.total(hits[tested])
    recall = weights.share(every, every + missed_weight)
    known = split.among_known if isinstance(split, LinkSplit) else 1.0
    return metrics | {
        f"precision_at_{K}": by_linker.mean(hits[linking] / K),
        "mean_reciprocal_rank": by_linker.mean(reciprocal_ranks[linking]),
        f"hit_rate_at_{K}": by_source.share(found, by_source.total(listed[tested])),
        f"recall_at_{K}": by_source.share(found, by_source.total(links[tested])) * known,
        "candidate_recall": recall,
        "reach": recall * known,
    }


def list_standing(
    scores: np.ndarray, truth: np.ndarray, sources: np.ndarray, n_actors: int, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each actor, the links among its `k` best candidates, and one over its best link's rank or 0.

    Tied scores count as if they were in random order, so both are expectations.
    """
    tiers, n_tiers = tiers_of(scores, truth)
    keys = sources.astype(np.int64) * n_tiers + tiers
    ordered, (link_keys, links) = np.sort(keys), np.unique(keys[truth], return_counts=True)
    owners = link_keys // n_tiers
    begin, end = (np.searchsorted(ordered, link_keys + step) for step in (0, 1))
    above, tied = begin - np.searchsorted(ordered, owners * n_tiers), end - begin
    reciprocal_ranks, best = np.zeros(n_actors), np.flatnonzero(np.diff(owners, prepend=-1))
    reciprocal_ranks[owners[best]] = _expected_reciprocal_rank(above[best], tied[best], links[best])
    return np.bincount(owners, links * np.clip((k - above) / tied, 0, 1), n_actors), reciprocal_ranks


def _expected_reciprocal_rank(above: np.ndarray, tied: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Of the first of `links` that lie at random among `tied` candidates, behind `above` better ones."""
    places = tied - links + 1
    case = np.repeat(np.arange(len(places)), places)
    place = np.arange(len(case)) - (np.cumsum(places) - places)[case] + 1
    chances = np.exp(_log_choose(tied[case] - place, links[case] - 1) - _log_choose(tied, links)[case])
    return np.bincount(case, chances / (above[case] + place), len(places))


def _log_choose(count: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return gammaln(count + 1) - gammaln(chosen + 1) - gammaln(count - chosen + 1)
