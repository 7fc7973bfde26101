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
from tiecast.io.event_columns import add_times, add_weights
from tiecast.io.guessing import find_columns
from tiecast.io.matrix_layout import listed_entries
from tiecast.io.modes import two_modes_by_content, two_modes_by_name
from tiecast.io.table import Table, counted, examples
from tiecast.io.text_columns import plain
from tiecast.io.tie_types import read_types
from tiecast.io.values import answers, attribute, note_missing
from tiecast.io.vocabulary import EDGES, UNDIRECTED, Shape, key_of, words_of
from tiecast.network.ids import index_ids, occurrences

ENDS = ["source", "target"]
MIRROR_PROBES = 3


@dataclass(frozen=True)
class Edges:
    """The rows of one or more edge files. `events` names actors by their place in `ids`, and is indexed by line.

    In two-mode data, both modes still share `ids`; they are told apart when the Network is built.

    Attributes:
        tables: the files, without their cells.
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
    two_mode = shape is EDGES and two_modes_by_name(columns)
    ids, rows = tie_ends(columns, two_mode)
    if shape is EDGES and not two_mode:
        two_mode = two_modes_by_content(columns, ids, rows)
    table = columns.table
    limits.check_limit(table.name, len(ids), limits.MOST_ACTORS, "actors")
    limits.check_limit(table.name, len(rows), limits.MOST_ROWS, "ties")
    if len(rows) > len(table.cells):
        columns.table = table = replace(table, cells=table.cells.iloc[rows.index])
    rows = rows.set_axis(table.cells.index)
    if shape is EDGES and not any(table.header or ()) and table.options.header == "auto":
        _check_first_row(table, ids, rows)
    time_format = add_times(columns, rows)
    tied, answered = add_weights(columns, rows)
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
        words = table.distinct(columns.roles["direction"])
        undirected = [word for word in words if re.fullmatch(UNDIRECTED, word.lower())]
        both_ways = columns.compact("direction").isin(undirected).to_numpy()
    untied = rows.filter([*ENDS, "time"])[~tied].assign(answered=answered[~tied])
    events = rows if tied.all() else rows[tied]
    if "time" in events and (undated := events.index[events["time"].isna()]).size:
        raise table.error(
            undated[0],
            f"the time is missing ({counted(len(undated), 'row')} in all). Fill it in, or leave times out "
            f"with {columns.option_for('skip', columns.roles['time'])}.",
        )
    if table.nodes is not None:  # A graph's actors without ties count as having answered "nobody".
        ids, (moved, listed) = index_ids([ids, table.nodes.text(0)])
        events, untied = _renumbered(events, moved), _renumbered(untied, moved)
        alone = pd.DataFrame({"source": np.setdiff1d(listed, moved), "target": -1, "answered": True})
        untied = pd.concat([untied, alone])
    binding = table.binding or "direction" in columns
    untied = untied[untied["source"] >= 0]
    table = replace(table, cells=pd.DataFrame(index=table.cells.index[:1]))  # The text is most of the memory.
    return Edges(
        (table,), ids, events, untied, both_ways[tied], binding, two_mode, columns.waves, time_format
    )


def _check_first_row(table: Table, ids: pd.Series, rows: pd.DataFrame) -> None:
    """Stop if the first row's ids occur nowhere else: above text ids, that is all that gives a header away."""
    top = rows.index[:1000] == rows.index[0]
    first = np.unique(rows.iloc[:1000][top])
    if len(rows) < 10 or first[0] < 0 or ids.iloc[first].str.contains(r"[\d@]").any():
        return
    source, target = (rows[end].to_numpy()[top.sum() :] + 1 for end in ENDS)
    counts = occurrences(source, len(ids) + 1) + occurrences(target, len(ids) + 1)
    once = counts == 1
    if not counts[first + 1].any() and (once[source] & once[target]).sum() * 50 < len(rows):
        raise table.error(
            rows.index[0],
            f"{examples(ids.iloc[first])} occur nowhere else, so this may be a header. Give --header yes if it "
            "is, or --header no if it is a tie.",
        )


def _renumbered(rows: pd.DataFrame, moved: np.ndarray) -> pd.DataFrame:
    places = np.append(moved, np.int32(-1))
    return rows.assign(**{end: places[rows[end]] for end in ENDS})


def joined(files: Sequence[Edges], names: Sequence[str]) -> Edges:
    """One network from several files, each a kind of event or a wave."""
    first, own_waves = files[0], all(each.waves for each in files)
    if len(files) == 1:
        if first.table.options.waves and "time" not in first.events:
            raise InputError(f"--waves: {first.table.name} has no times. Name them with --columns.")
        return replace(first, waves=own_waves or first.table.options.waves)
    by_file = not own_waves and (first.table.options.waves or all("wave" in words_of(name) for name in names))
    if not by_file and len({(each.time_format is None, each.time_format == "periods") for each in files}) > 1:
        raise InputError(
            f"{examples(names, 10)} must all have dates, all plain periods, or all no times. A file that is only "
            "evidence about the others can be given as a --relation."
        )
    ids, moves = index_ids([each.ids for each in files])
    events, untied = [], []
    for each, moved, name, wave in zip(files, moves, names, _wave_numbers(names), strict=True):
        rows, others = _renumbered(each.events, moved), _renumbered(each.untied, moved)
        if by_file:
            each.table.note(f"is wave {wave}{', in place of its own times' * ('time' in rows)}.")
            rows, others = rows.assign(time=float(wave)), others.assign(time=float(wave))
        else:
            rows = rows.assign(kind=rows["kind"].fillna(name) if "kind" in rows else name)
        events.append(rows.assign(label=plain(rows["label"])) if "label" in rows else rows)
        untied.append(others)
    limits.check_limit(" and ".join(names), sum(map(len, events)), limits.MOST_ROWS, "rows")
    rows = pd.concat(events).fillna({"weight": 1.0})
    return Edges(
        tuple(each.tables[0] for each in files),
        ids,
        rows.astype({name: "str" for name in rows if rows[name].dtype == object}),
        pd.concat(untied),
        np.concatenate([each.both_ways for each in files]),
        any(each.binding for each in files),
        any(each.two_mode for each in files),
        by_file or own_waves,
        "periods" if by_file else first.time_format,
    )


def _wave_numbers(names: Sequence[str]) -> np.ndarray:
    """The order given, unless the names differ only by a number: a shell lists wave10 before wave2."""
    varying = [part for part in zip(*map(words_of, names), strict=False) if len(set(part)) > 1]
    if len(varying) != 1 or not all(map(str.isdecimal, varying[0])):
        return np.arange(len(names)) + 1
    return np.argsort(np.argsort(list(map(float, varying[0])), kind="stable")) + 1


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
        one_way_types = options.unlisted == "other-per-source" or (
            options.unlisted and options.listed == "one-way"
        )
        if edges.binding or one_way_types or not _has_mirrors(events):
            return events, True
        table.note(
            "every row has an identical mirror, so ties are taken as undirected (--directed overrules)."
        )
    return events[events["source"] <= events["target"]] if _has_mirrors(events) else events, False


def mirrored(events: pd.DataFrame) -> pd.DataFrame:
    return events.assign(source=events["target"], target=events["source"])


def _has_mirrors(events: pd.DataFrame) -> bool:
    source, target = events["source"].to_numpy(), events["target"].to_numpy()
    for row in np.linspace(0, len(events) - 1, MIRROR_PROBES, dtype=int):  # Spares most files the full test.
        if not (target[source == target[row]] == source[row]).any():
            return False
    digests = [np.sort(pd.util.hash_pandas_object(rows, index=False)) for rows in (events, mirrored(events))]
    return np.array_equal(*(digest[np.diff(digest, prepend=~digest[:1]) != 0] for digest in digests))
