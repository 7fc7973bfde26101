"""Tables that list every pair of actors, with a column that says which of them are tied."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.errors import InputError
from tiecast.io.columns import Columns
from tiecast.io.table import Table
from tiecast.io.values import holds_figures, is_indicator, number_in
from tiecast.io.vocabulary import PAIRS, SIGNS, words_of

TIE_WORDS = {"tie", "tied", "edge", "link", "linked", "connected", "exists"}
ROWS_COMPARED = 20_000
MOST_PAIRS_LISTED = 10_000_000


def find_tie_indicator(columns: Columns) -> None:
    """A table of all pairs has a column that says which of them are tied. If it has times, they are waves."""
    table = columns.table
    if table.nodes or ("weight" in columns and "time" not in columns):
        return
    types = [at for role, at in columns.roles.items() if role in {"label", "sign"} - columns.named_by_user]
    choices = [columns.roles["weight"]] if "weight" in columns else [*columns.free, *types]
    binary = [
        at
        for at in choices
        if is_indicator(table.values(at)) or (at in columns.free and _is_ticked(table, at))
    ]
    best = binary or [at for at in choices if _has_many_zeros(table, at)]
    if not best:
        _check_other_codes(columns)
        return
    if complete := _listing_of_pairs(columns):
        columns.waves |= "time" in columns
    named = [
        at
        for at in binary
        if {*words_of(table.heading(at))[-1:]} & TIE_WORDS and is_indicator(table.values(at))
    ]
    if "weight" in columns or not (complete or named):
        return
    at, *rivals = named or best
    if rivals or at in types or at not in binary or not (complete or len(words_of(table.heading(at))) == 1):
        raise InputError(
            f"{table.name}: {table.title(at, *rivals)} could say which of its pairs are tied. Give "
            f"{columns.option_for('weight', at)} if a 0 there is no tie, or {columns.by_position({})} if "
            "every row is one."
        )
    columns.assign("weight", at)
    if _is_ticked(table, at):
        columns.table = table.with_text(at, table.text(at).replace("", "0"))
    if complete == "each once":
        columns.table = replace(columns.table, directed=False)


def _is_ticked(table: Table, at: int) -> bool:
    """Whether cells say yes, or are left empty."""
    return "" in table.sample[at] and set(map(number_in, table.values(at))) == {1}


def _check_other_codes(columns: Columns) -> None:
    """Surveys also code yes and no as 1 and 2 or in words of their own, and may allow a third answer."""
    table = columns.table
    for at in columns.free if table.header and not (columns.typed or "weight" in columns) else ():
        values = table.values(at)
        if (len(values) == 2 and values not in SIGNS) or (
            len(values) < 5 and {0, 1} <= {*map(number_in, values)}
        ):
            rows = table.cells.iloc[:ROWS_COMPARED]
            of_pair = all(rows.groupby(columns.roles[end])[at].nunique().max() > 1 for end in PAIRS.required)
            if of_pair and _listing_of_pairs(columns):
                raise InputError(
                    f"{table.name} lists all pairs. If {table.title(at)} says which are tied, write it as 0 and 1. "
                    f"If every row is a tie, give {columns.option_for('label', at)}."
                )


def _has_many_zeros(table: Table, at: int) -> bool:
    zeros = list(map(number_in, table.sample[at])).count(0)
    return 5 * zeros >= len(table.sample[at]) > zeros and holds_figures(table, at)


def _is_sparse(source: pd.Series, target: pd.Series) -> bool:
    """A quick test on one row (s, t). If all pairs were listed, every source of t would have every target of s."""
    row = len(source) // 2
    sources, targets = (
        source[target == target.iloc[row]].unique(),
        target[source == source.iloc[row]].unique(),
    )
    return 5 * target[source.isin(sources)].isin(targets).sum() < len(sources) * len(targets)


def _listing_of_pairs(columns: Columns) -> Literal["all", "each once"] | None:
    """Whether, at each time, the rows join everyone in a group to everyone else in it, all equally often.

    "each once" is where a pair stands in one order only.
    """
    from scipy.sparse.csgraph import connected_components

    rows = len(columns.table.cells)
    if rows > MOST_PAIRS_LISTED or (
        rows > ROWS_COMPARED and _is_sparse(columns.compact("source"), columns.compact("target"))
    ):
        return None
    ends, ids = pd.factorize(pd.concat([columns["source"], columns["target"]]))
    if "time" in columns:
        ends, ids = pd.factorize(ends + len(ids) * np.tile(pd.factorize(columns["time"])[0], 2))
    listed = sparse.csr_array((np.ones(rows), ends.reshape(2, -1)), shape=(len(ids), len(ids)))
    _, group = connected_components(listed, directed=False)
    sources, targets = (np.bincount(group, listed.sum(axis=axis) > 0) for axis in (1, 0))
    sizes = np.bincount(group)
    # A group has all pairs of its sources and targets, or else each pair of its members once.
    one_mode = sources + targets > 1.5 * sizes
    possible = np.where(one_mode, sizes * (sizes - 1) / 2, sources * targets)
    large = sizes[(np.minimum(sources, targets) > 2)].sum() > len(ids) / 2
    evenly = listed.nnz >= 0.95 * rows or listed.data.min() == listed.data.max()
    if not (large and evenly and listed.nnz >= 0.9 * possible.sum()):
        return None
    mirrored = sparse.triu(listed.multiply(listed.T), 1).nnz
    return "each once" if one_mode.any() and not mirrored else "all"
