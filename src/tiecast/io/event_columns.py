"""When each row's tie began and ended, and what its weight says."""

import re

import numpy as np
import pandas as pd

from tiecast.io.columns import Columns
from tiecast.io.table import counted, tally
from tiecast.io.tie_types import sign_types
from tiecast.io.values import parse_numbers, parse_times, parse_weights
from tiecast.io.vocabulary import NOBODY, key_of
from tiecast.network.clock import ORDERS

DAY = 86_400
NAMED_WAVE = re.compile(r"[^\W\d]+[ _.-]?\d\d?")


def add_times(columns: Columns, rows: pd.DataFrame) -> str | None:
    """Add `time` and `until` to the rows, and return how they were written."""
    table, at = columns.table, columns.roles.get("time")
    if at is None:
        if "until" in columns:
            table.note(
                f"left out {table.title(columns.roles['until'])}, since no column says when ties began."
            )
        return None
    waves, values = columns.waves or table.options.waves, table.values(at)
    if waves and any(map(str.isalpha, values)):
        cause = "does not say which wave comes first. Number the waves, or give a file for each with --waves."
        raise table.error_at_first(columns["time"][columns["time"].str.isalpha()], cause)
    if all(map(NAMED_WAVE.fullmatch, values)) and len({value[0].lower() for value in values}) == 1:
        if not waves:
            raise table.error_at_first(columns["time"], "seems to name a wave. Give --waves if it does.")
        table = table.with_text(at, table.text(at).str.replace(r"^\D+", "", regex=True))  # W1 or `wave 2`.
    times, written = parse_times(table, at)
    rows["time"] = pd.Series(times, rows.index, copy=False)
    if written in ORDERS and table.options.time_format is None:
        table.note(f"the dates are {written}.")
    if written != "periods" and table.options.time_format is None:
        _check_late_times(columns, times)
    if "until" in columns:
        _add_ends(columns, rows, written)
    return written


def _add_ends(columns: Columns, rows: pd.DataFrame, written: str) -> None:
    table, at = columns.table, columns.roles["until"]
    until, _ = parse_times(table, at, written)
    lengths = until - rows["time"].to_numpy()
    if (lengths < 0).any():
        advice = f"Correct it, or leave ends out with {columns.option_for('skip', at)}."
        raise table.error_at_first(columns["until"][lengths < 0], f"is before the tie's start. {advice}")
    said = "until" in columns.named_by_user or key_of(table.heading(at)) in ("until", "terminus")
    if said or written == "periods" or (lengths < DAY).mean() < 0.9:
        rows["until"] = until
    else:
        rows["duration"] = lengths
        option = columns.option_for("until", at)
        table.note(
            f"these look like calls or meetings, so an end gives a duration and ends no tie ({option} overrules)."
        )


def _check_late_times(columns: Columns, times: np.ndarray) -> None:
    """The last time is the network's present, so one mistyped year would leave all the other events far behind."""
    sample = times[:: len(times) // 100_000 + 1]
    if np.isfinite(sample).sum() < 100:
        return
    early, late = np.nanquantile(sample, [0.01, 0.99], method="lower")
    stray = times > late + max(5 * (late - early), 3650 * DAY)
    if stray.any():
        raise columns.table.error_at_first(
            columns["time"][stray],
            f"lies years after all the usual times ({counted(stray.sum(), 'row')} in all), and would be the "
            "network's present. Correct it or delete the row; if it is right, give --time-format dates.",
        )


def add_weights(columns: Columns, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Add `weight`, and return which rows are ties and which hold an answer. A weight of 0 answers "no tie"."""
    table = columns.table
    tied = answered = (rows["source"].to_numpy() >= 0) & (rows["target"].to_numpy() >= 0)
    if not answered.all():
        alone = [""] * (columns.lists and not any(table.header or ()))  # In an adjacency list, an id alone.
        answered = answered | columns.compact("target").isin([*NOBODY, *alone]).to_numpy()
    if "change" in columns and "time" in rows:
        tied = tied & ~_add_removals(columns, rows)
    if "weight" in columns:
        weights = read_weights(columns)
        zeros, unknown = weights == 0, np.isnan(weights)
        # A gap is a tie of unknown weight, unless the table also records who is not tied.
        if not (table.from_matrix or zeros.sum() > 1 or columns.waves):
            unknown &= (columns["weight"] != "").to_numpy() & (table.options.missing is not None)
        answered, tied = answered & ~unknown, tied & ~zeros & ~unknown
        if zeros.any() and not table.from_matrix:
            table.note(f"found no tie in {counted(zeros.sum(), 'row')} of weight 0; the actors stay.")
        if 0 < (gaps := (np.isnan(weights) & tied).sum()) < tied.sum():
            table.note(f"{counted(gaps, 'row')} without a weight got the weight 1.")
        _keep_weights(columns, rows, np.nan_to_num(weights, nan=1.0), tied)
    if not answered.all():
        table.note(f"no tie follows from {counted((~answered).sum(), 'missing answer')}.")
    return tied, answered


def read_weights(columns: Columns) -> np.ndarray:
    skipping = columns.option_for("skip", columns.roles["weight"])
    return parse_weights(
        columns.table, columns["weight"], f"Correct it, or leave weights out with {skipping}."
    )


def _add_removals(columns: Columns, rows: pd.DataFrame) -> np.ndarray:
    """KONECT adds a tie with +1 and removes it with -1. Returns the rows that remove one."""
    removing = parse_numbers(columns.table, columns["change"], "A change is +1 or -1.") < 0
    order = np.argsort(rows["time"].to_numpy(), kind="stable")
    pairs = rows[["source", "target"]].to_numpy()[order]
    pairs = np.sort(pairs) if columns.table.directed is False else pairs
    until = rows["time"].where(removing).iloc[order].groupby(list(pairs.T)).bfill()
    rows["until"] = until.to_numpy()[np.argsort(order)]
    columns.table.note(f"ended a tie in {counted(removing.sum(), 'row')} with -1.")
    return removing


def _keep_weights(columns: Columns, rows: pd.DataFrame, weights: np.ndarray, tied: np.ndarray) -> None:
    """As signs where they are such, and not at all where they only said which pairs are tied."""
    table, counts = columns.table, pd.Series(weights[tied]).value_counts(sort=False).sort_index()
    negative = (counts.index < 0).any() and not columns.typed
    if len(counts) > 1:
        shown = {f"{value:g}": count for value, count in counts.iloc[:10].items()}
        span = f"from {counts.index[0]:g} to {counts.index[-1]:g}"
        table.note(f"took as weights the values {tally(shown) if len(counts) <= 10 else span}.")
    if negative and (table.from_matrix or set(counts.index) == {-1, 1}):
        rows["label"] = sign_types(weights)
    elif list(counts.index) != [1] or (tied.all() and not table.nodes):
        rows["weight"] = weights
        if negative:
            option = columns.option_for("sign", columns.roles["weight"])
            table.note(f"some weights are negative. If they mean hostile, give {option}.")
