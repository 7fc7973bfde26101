"""Tang, Gao and Liu's timed Epinions trust, joined to its ratings.

The three files number their users in three ways. Joining on the raw ids raises no error and pairs each actor
with a stranger's ratings, so the map between them is inferred here. It is ours, not the publisher's.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io

from tiecast.network.build import build_network
from tiecast.network.links import find_keys, pair_keys
from tiecast.network.network import Network

# Rating ids equal the static trust ids up to about this one, and are one higher after it.
LAST_SHARED_ID = 2805
ALIGNMENT_ROUNDS = 2


def convert(timed_trust: Path, static_trust: Path, rated: Path) -> Network:
    timed, static = (io.loadmat(path)["trust"].astype(np.int64) for path in (timed_trust, static_trust))
    ids = derive_id_map(timed, static)
    ratings = pd.DataFrame(
        io.loadmat(rated)["rating"][:, [0, 1, 2, 5]], columns=["rating_id", "product", "category", "time"]
    )
    ratings = ratings.merge(ids.rename(columns={"timed_id": "node"}), on="rating_id")
    items = [
        ratings.groupby(["node", kind, "time"])
        .size()
        .reset_index(name="weight")
        .rename(columns={kind: "item"})
        .assign(kind=kind)
        for kind in ("product", "category")
    ]
    events = pd.DataFrame(timed, columns=["source", "target", "time"])
    return build_network(events, items=pd.concat(items, ignore_index=True), clock="periods")


def derive_id_map(timed: np.ndarray, static: np.ndarray) -> pd.DataFrame:
    """`timed_id`, `static_id`, `rating_id`, from the two lists of (truster, trustee) rows.

    The timed ids renumber, in order, roughly the static users who trust and are trusted by three or more. So
    the two sequences of degrees are aligned, with static degrees counted among the users matched so far.
    """
    timed_ids = np.arange(1, timed[:, :2].max() + 1)
    wanted = np.log1p(_degrees(timed, timed_ids[-1] + 1)[timed_ids])
    size = static.max() + 1
    lesser_degree = _degrees(static, size).min(axis=1)
    candidates, matched = np.flatnonzero(lesser_degree >= 2), np.flatnonzero(lesser_degree >= 3)
    for _ in range(ALIGNMENT_ROUNDS):
        offered = np.log1p(_degrees(static, size, among=matched)[candidates])
        matched = candidates[align(wanted, offered)]
    matched = _repair(matched, timed[:, :2] - 1, static)
    return pd.DataFrame(
        {"timed_id": timed_ids, "static_id": matched, "rating_id": matched + (matched > LAST_SHARED_ID)}
    )


def _repair(matched: np.ndarray, timed_rows: np.ndarray, static: np.ndarray) -> np.ndarray:
    """Degrees can confuse two users whose ids are close. Whom each is tied to tells them apart."""
    size = static.max() + 1
    known = np.sort(pair_keys(static[:, 0], static[:, 1], size))

    def found(static_arcs: np.ndarray) -> np.ndarray:
        return find_keys(known, pair_keys(static_arcs[:, 0], static_arcs[:, 1], size)) >= 0

    matched = matched.copy()
    for row in np.unique(timed_rows[~found(matched[timed_rows])]):
        arcs = timed_rows[(timed_rows == row).any(axis=1)]
        bounds = np.concatenate([[0], matched, [size]])
        choices = [matched[row], *range(bounds[row] + 1, bounds[row + 2])]
        hits = [found(np.where(arcs == row, choice, matched[arcs])).sum() for choice in choices]
        matched[row] = choices[np.argmax(hits)]
    return matched


def _degrees(arcs: np.ndarray, size: int, among: np.ndarray | None = None) -> np.ndarray:
    """Out- and in-degree by id, counting only neighbours that are `among` the given ids."""
    ends = arcs[:, 0], arcs[:, 1]
    return np.column_stack(
        [
            np.bincount(own if among is None else own[np.isin(other, among)], minlength=size)
            for own, other in (ends, ends[::-1])
        ]
    )


def align(wanted: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """Ascending positions of the rows of `offered` that match those of `wanted` at least total distance."""
    width = len(offered) - len(wanted) + 1
    columns = np.ascontiguousarray(offered.T)
    # best[s] is the least cost of the rows so far with at most s offered rows skipped.
    best = np.zeros(width)
    taken = np.empty((len(wanted), width), dtype=bool)
    for row, values in enumerate(wanted):
        cost = best + np.abs(columns[:, row : row + width] - values[:, None]).sum(axis=0)
        best = np.minimum.accumulate(cost)
        taken[row] = cost == best
    positions, skipped = np.empty(len(wanted), dtype=np.int64), width - 1
    for row in reversed(range(len(wanted))):
        while not taken[row, skipped]:
            skipped -= 1
        positions[row] = row + skipped
    return positions
