"""The tables of answers: for the unlabelled ties, and for pairs that a user lists."""

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.models.base import Examples, Model
from tiecast.models.queries import actor_rows
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.runtime.arrays import blocks, top_per_group
from tiecast.runtime.cache import per_object
from tiecast.studies.base import Tables, actors_of
from tiecast.studies.ties.base import BLOCK, most_untied
from tiecast.studies.ties.layout import find_ties
from tiecast.studies.ties.scheme import tie_types, types_of
from tiecast.studies.ties.splits import examples_of

LISTED_TO_LABEL = 200


def _unlabelled(dataset: Dataset, labels: pd.Index) -> Examples:
    rows = np.flatnonzero(tie_types(dataset).isna())
    return examples_of(dataset, rows, labels)


def _probabilities(dataset: Dataset, model: Model, examples: Examples) -> np.ndarray:
    return model.score(dataset, examples) if len(examples) else np.empty(examples.shape)


def _listing(
    dataset: Dataset, model: Model, examples: Examples, columns: np.ndarray, chances: np.ndarray
) -> pd.DataFrame:
    """A ready-made graph has only the number of each variable, which serves as both `source` and `target`."""
    assert examples.labels is not None
    ends = examples.actors[:, 0], examples.actors[:, -1]
    source, target = (
        end.astype(str) if isinstance(dataset, ReadyGraph) else dataset.ids.take(end) for end in ends
    )
    table = pd.DataFrame(
        {"source": source, "target": target, "label": examples.labels.take(columns)}, dtype="str"
    )
    return table.assign(probability=chances, reason=_reasons(dataset, model, examples, columns))


def _reasons(dataset: Dataset, model: Model, examples: Examples, columns: np.ndarray) -> pd.Series:
    try:
        parts = [
            model.explain(dataset, examples.take(np.arange(block.start, block.stop))).sentences(
                columns[block]
            )
            for block in blocks(len(examples), 2 * BLOCK // examples.shape[1])
        ]
    except NotApplicable:
        parts = []
    return pd.concat(parts, ignore_index=True) if parts else pd.Series([""] * len(examples), dtype="str")


@per_object
def _all_predictions(
    dataset: Dataset, model: Model, labels: tuple[str, ...]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Any one answer costs a pass over the network, so the whole table is kept, with each row's actors."""
    examples = _unlabelled(dataset, pd.Index(labels, dtype="str"))
    probabilities = _probabilities(dataset, model, examples)
    return _listing(
        dataset, model, examples, probabilities.argmax(axis=1), probabilities.max(axis=1)
    ), examples.actors


def likeliest_types(
    dataset: Dataset, model: Model, labels: pd.Index, actors: np.ndarray | None
) -> pd.DataFrame:
    """A directed tie belongs to its source, and an undirected one to both ends."""
    table, ends = _all_predictions(dataset, model, tuple(labels))
    if actors is None:
        return table.copy()
    asked = np.isin(ends[:, :1] if actors_of(dataset).directed else ends, actors).any(axis=1)
    return table[asked].reset_index(drop=True)


def labelling_order(probabilities: np.ndarray) -> np.ndarray:
    """The rows of (ties, types) `probabilities`, the most doubtful first."""
    return np.argsort(np.square(probabilities).sum(axis=1), kind="stable")


def companions(network: Network, model: Model, labels: pd.Index, top: int) -> Tables:
    """`candidates`, each actor's `top` ties by their probability of the rarest type, and `label_next`."""
    examples = _unlabelled(network, labels)
    probabilities = _probabilities(network, model, examples)
    order = labelling_order(probabilities)[:LISTED_TO_LABEL]
    doubts = probabilities[order]
    doubtful = _listing(network, model, examples.take(order), doubts.argmax(axis=1), doubts.max(axis=1))
    seen = types_of(network)
    rarest = labels.get_loc(seen[-1]) if len(seen) == len(labels) else probabilities.sum(axis=0).argmin()
    pairs, chances = examples.actors, probabilities[:, rarest]
    if not (network.directed or network.two_mode):
        pairs, chances = np.vstack([pairs, pairs[:, ::-1]]), np.tile(chances, 2)
    kept, ranks = top_per_group(pairs[:, 0], chances, top)
    candidates = _listing(
        network, model, Examples(pairs[kept], labels), np.full(len(kept), rarest), chances[kept]
    )
    candidates.insert(4, "rank", ranks + 1)
    doubtful.insert(4, "rank", np.arange(len(order)) + 1)
    return {"candidates": candidates, "label_next": doubtful}


def listed_pairs(network: Network, model: Model, labels: pd.Index, pairs: pd.DataFrame) -> pd.DataFrame:
    """A known type has probability 1. Untied pairs get none if there are more than can be added to the network."""
    actors = actor_rows(network, pairs, ("source", "target"))
    usable = (actors >= 0).all(axis=1) & (actors[:, 0] != actors[:, 1])
    numbers = np.where(usable, find_ties(network, actors.clip(0)), -1)
    known = labels.get_indexer(network.known_types.reindex(numbers))
    untied = usable & (numbers < 0)
    asked = usable & (known < 0) & ~(untied & (untied.sum() > most_untied(network)))
    probabilities = np.vstack([np.eye(len(labels)), np.full(len(labels), np.nan)])[known]
    probabilities[asked] = _probabilities(network, model, Examples(actors[asked], labels))
    likeliest = labels.take(np.nan_to_num(probabilities).argmax(axis=1)).where(asked | (known >= 0))
    return pairs.assign(
        label=likeliest,
        probability=probabilities.max(axis=1),
        already_tied=pd.Series(numbers >= 0, pairs.index, "boolean").where(usable),
        **{f"probability_{name}": values for name, values in zip(labels, probabilities.T, strict=True)},
    )
