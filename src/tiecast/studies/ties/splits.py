"""Hold labels out, and measure a method's scores on them."""

import numpy as np
import pandas as pd

from tiecast.models.base import Examples
from tiecast.models.metrics import Confusion, Metrics, Weights, ranking_metrics
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.studies.base import UNSCORED, Split, labelled_setting
from tiecast.studies.ties.labelled import LabelledTies, with_hidden
from tiecast.studies.ties.layout import Unit


def strict_unit(ties: LabelledTies) -> Unit:
    """Both ties of a pair, which mostly agree; or whole sources, if the labels cover some sources and not others."""
    return "source" if ties.unit == "source" else "pair"


def draw_hidden(ties: LabelledTies, unit: Unit, share: float, repeat: int, seed: int) -> np.ndarray:
    """The labelled ties to hide so that `share` of the units stay, stratified by their rarest type.

    Successive repeats move along one order of the units, so they overlap as little as they can.
    """
    cycle, turn = divmod(repeat, int(1 / min(share, 1 - share) + 1e-9))
    unit_of = ties.groups(unit)[ties.known]
    draws, strata = np.empty(unit_of.max() + 1), np.full(unit_of.max() + 1, -1, np.int8)
    draws[unit_of] = ties.draws(unit, seed, f"hide {cycle}", ties.known)
    rarity = np.argsort(np.argsort(-ties.shares, kind="stable")).astype(np.int8)
    np.maximum.at(strata, unit_of, rarity[ties.labels[ties.known]])
    hidden = np.zeros(len(strata), bool)
    for stratum in range(len(ties.shares)):
        members = np.flatnonzero(strata == stratum).astype(np.int32)
        members = members[np.argsort(draws[members])]
        shown = max(1, min(round(share * len(members)), len(members) - 1))
        start = round(turn * min(share, 1 - share) * len(members))
        hidden[np.roll(members, -start)[shown:]] = True
    return ties.known[hidden[unit_of]]


def examples_of(dataset: Dataset, rows: np.ndarray, labels: pd.Index) -> Examples:
    """The questions about these ties: their two actors or, in a ready-made graph, their numbers."""
    if isinstance(dataset, ReadyGraph):
        return Examples(rows[:, None], labels)
    return Examples(
        np.column_stack([dataset.links[end].to_numpy()[rows] for end in ("source", "target")]), labels
    )


def answered_examples(dataset: Dataset, ties: LabelledTies, rows: np.ndarray, unit: Unit) -> Examples:
    types = pd.Index(ties.scheme.types, dtype="str")
    labels = types.sort_values()
    truth = ties.labels[rows, None] == types.get_indexer(labels)
    return Examples(
        examples_of(dataset, rows, labels).actors, labels, truth=truth, groups=ties.groups(unit)[rows]
    )


def hold_out(
    dataset: Dataset, ties: LabelledTies, unit: Unit, share: float, repeat: int, seed: int, most: int
) -> Split:
    """A test with `share` of the units shown. It asks about at most `most` of the hidden ties."""
    asked = hidden = draw_hidden(ties, unit, share, repeat, seed)
    if len(hidden) > most:
        draws = ties.draws(unit, seed, "queries", hidden)
        asked = hidden[draws <= np.partition(draws, most - 1)[most - 1]]
    return Split(
        with_hidden(dataset, ties, hidden),
        answered_examples(dataset, ties, asked, unit),
        setting=labelled_setting(share),
        repeat=repeat,
        trained=ties.groups(unit)[ties.hiding(hidden).known],
    )


def decide(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Give each type, the rarest first, to as many ties as its share of the known labels.

    A fixed threshold of one half would almost never name a rare type. Equal scores get the same type.
    """
    *rarer, commonest = np.argsort(shares, kind="stable")
    decisions = np.full(len(scores), commonest)
    for label in rarer:
        free = np.flatnonzero(decisions == commonest)
        quota = min(round(shares[label] * len(scores)), len(free))
        if quota:
            values = scores[free, label]
            cut = np.partition(values, -quota)[-quota]
            above, reaching = values > cut, values >= cut
            nearer = reaching if reaching.sum() - quota < quota - above.sum() else above
            decisions[free[nearer]] = label
    return np.where(scores[np.arange(len(scores)), decisions] > UNSCORED, decisions, -1)


def measure(ties: LabelledTies, examples: Examples, scores: np.ndarray, weights: Weights) -> Metrics:
    """`ties` holds the visible labels. With over two types, AUC and average precision are means over types."""
    assert examples.labels is not None
    columns = examples.labels.get_indexer(pd.Index(ties.scheme.types, dtype="str"))
    truth, scores, types = examples.answers[:, columns], scores[:, columns], np.arange(len(columns))
    if two_types := len(types) == 2:
        scores = np.where(scores > UNSCORED, scores - scores[:, ::-1], scores)
    ranked = [
        found for k in types[two_types:] if (found := ranking_metrics(truth[:, k], scores[:, k], weights))
    ]
    if not ranked:
        return {}
    confusion = Confusion.of(truth, decide(scores, ties.shares)[:, None] == types, weights)
    metrics = {name: np.mean([each[name] for each in ranked], axis=0) for name in ranked[0]}
    accuracy = weights.share(confusion.hits.sum(axis=0), confusion.actual.sum(axis=0))
    metrics |= {"macro_f1": confusion.tested_macro_f1, "accuracy": accuracy} | confusion.of_label(
        ties.scheme.focus
    )
    rarest = int(ties.shares.argmin())
    if two_types:
        metrics |= {"rare_precision": confusion.precision[rarest], "rare_recall": confusion.recall[rarest]}
    if ties.unit == "source" and truth[:, rarest].any():
        sources = examples.actors[:, 0]
        metrics["first_candidate"] = _first_candidate(sources, truth[:, rarest], scores[:, rarest], weights)
    return metrics


def _first_candidate(
    sources: np.ndarray, truth: np.ndarray, scores: np.ndarray, weights: Weights
) -> np.ndarray:
    """Among the sources that have a tie of the rarest type, how often their best-scored tie is one."""
    best = np.full(sources.max() + 1, -np.inf)
    np.maximum.at(best, sources, scores)
    first = np.flatnonzero((scores == best[sources]) & (np.bincount(sources, truth) > 0)[sources])
    # Ties with equal scores share their source's one vote.
    votes = 1 / np.bincount(sources[first])[sources[first]]
    return Weights(votes, weights.groups[first], weights.seed).mean(truth[first])
