"""Turn tables of ties into events: the main network's files, and each relation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tiecast.config.inputs import split_names
from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.cells import tie_ends
from tiecast.io.columns import Columns
from tiecast.io.guessing import find_columns
from tiecast.io.matrix_layout import listed_entries
from tiecast.io.table import Table, counted, examples, tally
from tiecast.io.tie_types import read_types, sign_types
from tiecast.io.values import answers, attribute, note_missing, parse_numbers, parse_times, parse_weights
from tiecast.io.vocabulary import EDGES, NUMBER, UNDIRECTED, Shape, key_of, two_kinds
from tiecast.network.clock import ORDERS
from tiecast.network.ids import index_ids

ENDS = ["source", "target"]
DAY = 86_400
MIRROR_PROBES = 3


@dataclass(frozen=True)
class Edges:
    """Actors are places in `ids`, which the two modes of a network still share. The index holds line numbers.

    Attributes:
        untied: the rows that are no ties: `source`, `target` (or -1), `time` if known, and whether `answered`.
        both_ways: for each event, whether its file says that it has no direction.
        binding: whether a file says that ties are directed, even if each has a mirror.
        time_format: how the times were written.
    """

    tables: tuple[Table, ...]
    ids: pd.Series
    events: pd.DataFrame
    untied: pd.DataFrame
    both_ways: np.ndarray
    binding: bool
    two_mode: bool
    waves: bool
    time_format: str | None

    @property
    def table(self) -> Table:
        """For messages about all the files."""
        return replace(self.tables[0], name=" and ".join(table.name for table in self.tables))


def read_edges(table: Table, shape: Shape, spec: str | None) -> Edges:
    columns = find_columns(table if spec else listed_entries(table, shape), shape, spec)
    two_mode = shape is EDGES and _is_two_mode(columns)
    ids, rows = tie_ends(columns, two_mode)
    table = columns.table
    limits.check_limit(table.name, len(ids), limits.MOST_ACTORS, "actors")
    if len(rows) > len(table.cells):
        columns.table = table = replace(table, cells=table.cells.iloc[rows.index])
    rows = rows.set_axis(table.cells.index)
    if shape is EDGES and not any(table.header or ()) and table.options.header == "auto":
        _check_first_row(table, ids, rows)
    time_format = _add_times(columns, rows)
    tied, answered = _add_weights(columns, rows)
    if (types := read_types(columns)) is not None:
        rows["label"] = types.array
    if "kind" in columns:
        rows["kind"] = answers(table, columns["kind"]).array
    categories = set(map(key_of, split_names(table.options.categorical)))
    values = {
        name: attribute(table, at, key_of(name) in categories) for name, at in columns.attributes.items()
    }
    note_missing(table, values)
    rows = pd.DataFrame(dict(rows.items()) | values, copy=False) if values else rows
    both_ways = np.full(len(rows), table.directed is False)
    if "direction" in columns:
        both_ways = columns["direction"].str.lower().str.fullmatch(UNDIRECTED).to_numpy()
    untied = rows.filter([*ENDS, "time"])[~tied].assign(answered=answered[~tied])
    events = rows if tied.all() else rows[tied]
    if "time" in events and (undated := events.index[events["time"].isna()]).size:
        raise table.error(
            undated[0],
            f"the time is missing ({counted(len(undated), 'row')} in all). Fill it in, or leave times out "
            f"with {columns.option_for('skip', columns.roles['time'])}.",
        )
    if table.nodes is not None:  # Those of a graph's actors who are in no row were there, and named nobody.
        ids, (moved, listed) = index_ids([ids, table.nodes.cells[0]])
        events, untied = _renumbered(events, moved), _renumbered(untied, moved)
        alone = pd.DataFrame({"source": np.setdiff1d(listed, moved), "target": -1, "answered": True})
        untied = pd.concat([untied, alone])
    binding = table.binding or "direction" in columns
    untied = untied[untied["source"] >= 0]
    return Edges(
        (table,), ids, events, untied, both_ways[tied], binding, two_mode, columns.waves, time_format
    )


def _is_two_mode(columns: Columns) -> bool:
    table = columns.table
    if table.options.two_mode or table.options.one_mode or table.two_mode:
        return not table.options.one_mode
    names = [table.heading(columns.roles[end]) for end in ENDS]
    sources, targets = (table.values(columns.roles[end]) for end in ENDS)
    numbered, shared = all(map(NUMBER.fullmatch, sources)), len(sources & targets)
    # The same names in both columns are the same actors, whatever the header calls them.
    different = (numbered or 5 * shared < min(len(sources), len(targets))) and two_kinds(*names)
    if different is None and shared and numbered:
        raise InputError(
            f"{table.name}: {examples(names)} could number different kinds of thing. Give --two-mode if they "
            "do, or --one-mode if the same number is the same actor in both."
        )
    if different:
        table.note(f"{examples(names)} are different kinds of thing (--one-mode overrules).")
    return bool(different)


def _check_first_row(table: Table, ids: pd.Series, rows: pd.DataFrame) -> None:
    """Above text ids, a header of unknown words shows only as actors who are tied to nobody else."""
    top = rows.index[:1000] == rows.index[0]
    first = np.unique(rows.iloc[:1000][top])
    if len(rows) < 10 or first[0] < 0 or ids.iloc[first].str.contains(r"[\d@]").any():
        return
    ends = rows.to_numpy()[top.sum() :] + 1
    alone = (np.bincount(ends.ravel())[ends] == 1).all(axis=1)
    if not np.isin(first + 1, ends).any() and alone.sum() * 50 < len(rows):
        raise table.error(
            rows.index[0],
            f"{examples(ids.iloc[first])} occur nowhere else, so this may be a header. Give --header yes if it "
            "is, or --header no if it is a tie.",
        )


def _add_times(columns: Columns, rows: pd.DataFrame) -> str | None:
    table = columns.table
    if "time" not in columns:
        if "until" in columns:
            table.note(
                f"without a time at which each tie began, {table.title(columns.roles['until'])} is left out."
            )
        return None
    at = columns.roles["time"]
    if (columns.waves or table.options.waves) and all(
        re.fullmatch(r"[^\W\d]+[ _.-]?\d\d?", v) for v in table.values(at)
    ):
        cells = table.cells.copy(deep=False)
        cells[at] = cells[at].str.replace(r"^\D+", "", regex=True)  # W1 or `wave 2`.
        table = replace(table, cells=cells)
    times, written = parse_times(table, at)
    rows["time"] = times
    if written in ORDERS and table.options.time_format is None:
        table.note(f"the dates are {written}.")
    if written != "periods" and table.options.time_format is None:
        _check_late_times(columns, times)
    if "until" in columns:
        until, end = parse_times(table, columns.roles["until"], written)[0], columns.roles["until"]
        said = "until" in columns.named_by_user or key_of(table.heading(end)) in ("until", "terminus")
        if not said and written != "periods" and (until - times < DAY).mean() > 0.9:
            table.note(
                f"these look like calls or meetings, so {table.title(end)} gives a duration and ends no tie "
                f"({columns.option_for('until', end)} overrules)."
            )
            rows["duration"] = until - times
        elif (until < times).any():
            raise table.error_at_first(
                columns["until"][until < times], "ends the tie before it starts. Correct it."
            )
        else:
            rows["until"] = until
    return written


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


def _add_weights(columns: Columns, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are ties, and which hold an answer. A weight of 0 answers that there is no tie."""
    table = columns.table
    named = (rows["source"].to_numpy() >= 0) & (rows["target"].to_numpy() >= 0)
    # In an adjacency list, an id that stands alone has no ties.
    answered = named | (
        columns.lists and not any(table.header or ()) and (columns["target"] == "").to_numpy()
    )
    tied = named
    if "change" in columns and "time" in rows:  # KONECT adds a tie with +1, and ends it with -1.
        ended = parse_numbers(table, columns["change"], "A change is +1 or -1.") < 0
        order = np.argsort(rows["time"].to_numpy(), kind="stable")
        pairs = rows[ENDS].to_numpy()[order]
        pairs = np.sort(pairs) if table.directed is False else pairs
        until = rows["time"].where(ended).iloc[order].groupby(list(pairs.T)).bfill()
        rows["until"], tied = until.to_numpy()[np.argsort(order)], named & ~ended
        table.note(f"ended a tie in {counted(ended.sum(), 'row')} with -1.")
    if "weight" in columns:
        advice = (
            f"Correct it, or leave weights out with {columns.option_for('skip', columns.roles['weight'])}."
        )
        weights = parse_weights(table, columns["weight"], advice)
        zeros, unknown = weights == 0, np.isnan(weights)
        # Where a table records who is not tied, a gap may be either.
        if not (table.from_matrix or zeros.sum() > 1 or columns.waves):
            unknown &= (
                ~columns["weight"]
                .isin(["", *table.missing] if table.options.missing is None else [""])
                .to_numpy()
            )
        answered, tied = answered & ~unknown, tied & ~zeros & ~unknown
        if zeros.any() and not table.from_matrix:
            table.note(f"found no tie in {counted(zeros.sum(), 'row')} of weight 0; the actors stay.")
        if 0 < (gaps := (np.isnan(weights) & tied).sum()) < tied.sum():
            table.note(f"{counted(gaps, 'row')} without a weight got the weight 1.")
        _keep_weights(columns, rows, np.nan_to_num(weights, nan=1.0), tied)
    if not answered.all():
        table.note(f"no tie follows from {counted((~answered).sum(), 'missing answer')}.")
    return tied, answered


def _keep_weights(columns: Columns, rows: pd.DataFrame, weights: np.ndarray, tied: np.ndarray) -> None:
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


def _renumbered(rows: pd.DataFrame, moved: np.ndarray) -> pd.DataFrame:
    places = np.append(moved, np.int32(-1))
    return rows.assign(**{end: places[rows[end]] for end in ENDS})


def joined(files: Sequence[Edges], names: Sequence[str]) -> Edges:
    """One network from several files, each a kind of event or a wave."""
    first, table = files[0], files[0].table
    own_waves = all(each.waves for each in files)
    waves = (
        own_waves or table.options.waves or (len(files) > 1 and all("wave" in name.lower() for name in names))
    )
    if len(files) == 1:
        if waves and "time" not in first.events:
            raise InputError(
                f"--waves: {table.name} has no times. Name them with --columns, or give a file a wave."
            )
        return replace(first, waves=waves)
    by_file = waves and not own_waves
    tags = _wave_numbers(names) if by_file else names
    ids, moves = index_ids([each.ids for each in files])
    events, untied = [], []
    for each, moved, tag in zip(files, moves, tags, strict=True):
        rows, others = _renumbered(each.events, moved), _renumbered(each.untied, moved)
        if by_file:
            each.table.note(f"is wave {tag}{', in place of its own times' * ('time' in rows)}.")
            rows, others = rows.assign(time=float(tag)), others.assign(time=float(tag))
        elif (each.time_format == "periods", each.time_format is None) != (
            first.time_format == "periods",
            first.time_format is None,
        ):
            raise InputError(
                f"{table.name} and {each.table.name} must both have dates, both plain periods, or both no times. "
                "Give one of them as a --relation if it is evidence about the other."
            )
        else:
            rows = rows.assign(kind=rows["kind"].fillna(tag) if "kind" in rows else tag)
        events.append(rows)
        untied.append(others)
    rows = pd.concat(events)
    rows = rows.astype({name: "str" for name in rows if rows[name].dtype == object})
    return Edges(
        tuple(each.tables[0] for each in files),
        ids,
        rows.fillna({"weight": 1.0}),
        pd.concat(untied),
        np.concatenate([each.both_ways for each in files]),
        any(each.binding for each in files),
        any(each.two_mode for each in files),
        waves,
        "periods" if by_file else first.time_format,
    )


def _wave_numbers(names: Sequence[str]) -> list[str]:
    """The order given, unless the names differ only by a number: a shell lists wave10 before wave2."""
    parts = list(zip(*(re.split(r"(\d+)", name) for name in names), strict=False))
    varying = [part for part in parts if len(set(part)) > 1]
    numbered = (
        len(varying) == 1
        and all(map(str.isdecimal, varying[0]))
        and len(set(map(int, varying[0]))) == len(names)
    )
    places = np.argsort(np.argsort(list(map(int, varying[0])))) if numbered else np.arange(len(names))
    return [str(place + 1) for place in places]


def settle_direction(edges: Edges) -> tuple[pd.DataFrame, bool]:
    """The events, and whether they are directed. An undirected tie written both ways is kept once."""
    table, events, both_ways = edges.table, edges.events, edges.both_ways
    options = table.options
    if edges.two_mode:
        return events, True
    if both_ways.any() and not both_ways.all() and not options.undirected:
        table.note(f"{both_ways.sum():,} undirected rows among directed ones count in both directions.")
        return pd.concat([events, mirrored(events[both_ways & (events["source"] != events["target"])])]), True
    if options.directed:
        return events, True
    if both_ways.all() and not options.undirected:
        table.note("the file says that its ties are undirected.")
    elif not options.undirected:
        # Who manages whom has a direction, even where every pair writes to each other.
        if (
            edges.binding
            or options.unlisted == "other-per-source"
            or (options.listed == "one-way" and options.unlisted)
            or not _has_mirrors(events)
        ):
            return events, True
        table.note(
            "every row has an identical mirror, so ties are taken as undirected (--directed overrules)."
        )
    return events[events["source"] <= events["target"]] if _has_mirrors(events) else events, False


def mirrored(events: pd.DataFrame) -> pd.DataFrame:
    return events.assign(source=events["target"], target=events["source"])


def _has_mirrors(events: pd.DataFrame) -> bool:
    source, target = events["source"].to_numpy(), events["target"].to_numpy()
    for row in np.linspace(0, len(events) - 1, MIRROR_PROBES, dtype=int):  # Nearly always ends the matter.
        if not (target[source == target[row]] == source[row]).any():
            return False
    digests = [np.sort(pd.util.hash_pandas_object(rows, index=False)) for rows in (events, mirrored(events))]
    return np.array_equal(*(digest[np.diff(digest, prepend=~digest[:1]) != 0] for digest in digests))
