"""Turn a table that spreads its ties over several columns into one with a row for each tie."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.io.columns import Columns
from tiecast.io.values import is_indicator, number_in
from tiecast.io.vocabulary import (
    COPIES,
    EDGES,
    NOMINATIONS,
    NUMBER,
    key_of,
    numbered_series,
    words_of,
)

MOST_SOURCES, MOST_COMPARED = 100_000, 40
TIME_WORDS = ("", "t", "w", "time", "year", "y", "period", "round")


def stack_lists(columns: Columns) -> None:
    """A source and then any number of targets, as in a survey's nominations or an adjacency list."""
    table, told = columns.table, columns.table.options.layout == "lists"
    if not told and (table.options.layout or table.nodes or "target" in columns.named_by_user):
        return
    named = [columns.roles["target"]] if "target" in columns else []
    # Beside `alter2`, a plain `alter` is the first.
    series = numbered_series(
        [table.heading(at) + " 1" * (at in named) for at in range(table.width)], range(table.width)
    )
    listed = {at for places in series.values() for at in places}
    candidates = sorted(columns.free, key=listed.__contains__) or [0]
    source = columns.roles["source"] if "source" in columns else _respondents(columns, candidates)
    others = named + [at for at in columns.free if at != source]
    if len(others) < 2 - told:
        return
    sources = table.distinct(source, MOST_SOURCES)
    found = {
        stem: places
        for stem, places in series.items()
        if set(places) <= set(others)
        and not is_indicator(table.values(places[0]))
        and set(named) <= set(places)
        and (NOMINATIONS.search(stem) or _names_actors(table.values(places[0]), sources))
    }
    targets = {at: stem for stem, places in found.items() for at in places}
    if not (targets := targets or dict.fromkeys(_unnumbered_targets(columns, source, others, sources), "")):
        return
    if "source" not in columns:
        columns.assign("source", source)
    table.note(f"read as lists, with the targets in {table.title(*targets)}.")
    waves = {at: _wave_in(table.heading(at)) for at in targets}
    if all(waves.values()) and len(set(waves.values())) > 1 and "time" not in columns:
        _stack(columns, "target", waves, "time")
        columns.waves = True
    else:
        _stack(columns, "target", targets, "kind" if len(found) > 1 and "kind" not in columns else None)
    columns.lists = True


def _respondents(columns: Columns, candidates: list[int]) -> int:
    """The column of respondents: the first candidate, unless the nominations name the ids of a later one."""
    table = columns.table

    def namings(source: int) -> int:
        ids = table.distinct(source, MOST_SOURCES)
        return sum(
            _names_actors(table.values(at), ids) for at in columns.free[:MOST_COMPARED] if at != source
        )

    if table.width < 4 or namings(candidates[0]):
        return candidates[0]
    distinct = [
        at for at in candidates[:MOST_COMPARED] if len(table.values(at)) >= 0.9 * len(table.sample[at])
    ]
    return next((at for at in distinct if len(table.values(at)) > 4 and namings(at) > 1), candidates[0])


def _names_actors(values: set[str], sources: set[str]) -> bool:
    """Whether most values are sources' ids. Ratings from 1 to 7 may be too, so many different ids must match."""
    known = len({value.removesuffix(".0") for value in values} & sources)
    return 2 * known > len(values) and known >= min(8, len(sources) / 2)


def _wave_in(name: str) -> str:
    """The 2 of `wave2` and of `w2_friend1`."""
    found = re.search(r"\bwave (\d+)|\b[wt] (\d+) .*\d|\d.* [wt] (\d+)", " ".join(words_of(name)))
    return "".join(found.groups("")) if found else ""


def _unnumbered_targets(columns: Columns, source: int, others: list[int], sources: set[str]) -> list[int]:
    """The columns of targets where no header numbers them; none if the table is no list."""
    table, told = columns.table, columns.table.options.layout == "lists"
    likely = [
        at
        for at in others
        if not table.heading(at) or table.values(at) & sources or at == columns.roles.get("target")
    ]
    if told:
        return likely or others
    further = [at for at in likely[1:] if "target" not in columns or not table.heading(at)]
    answers = [cell for at in further for cell in table.sample[at] if cell not in table.missing]
    rows = len(table.sample[source])
    if len(answers) < max(2, rows / 5) or len(set(table.sample[source])) < 0.9 * rows:
        return []
    known = 2 * sum(cell.removesuffix(".0") in sources for cell in answers) > len(answers)
    ragged = len(further) > 1 and not any(map(table.heading, further)) and "" in table.sample[further[0]]
    numbered = all(map(NUMBER.fullmatch, sources))
    if known and not numbered:
        return likely
    if rows > 4 and (ragged or _names_actors(set(answers), sources)):
        if columns.shape is not EDGES:  # No option could say so for a relation.
            return likely if ragged else []
        raise table.error(
            table.cells.index[0],
            f"{table.title(*likely)} all seem to name actors. Give --layout lists if each row is a source and "
            "its targets, or else --layout edges.",
        )
    return []


def stack_recipients(columns: Columns) -> None:
    """Whoever gets a copy of a mail is a recipient."""
    table = columns.table
    copies = [at for at in columns.free if COPIES.fullmatch(key_of(table.heading(at)))]
    # Outlook has a (Name), an (Address) and a (Type) for each field.
    detail = table.heading(columns.roles["target"]).partition("(")[2]
    if copies := [at for at in copies if table.heading(at).partition("(")[2] == detail] or copies:
        table.note(f"the recipients in {table.title(*copies)} are targets too.")
        _stack(columns, "target", dict.fromkeys([columns.roles["target"], *copies], ""), None)


def stack_waves(columns: Columns) -> None:
    """A column for each wave, which says whether the pair is tied in it."""
    table = columns.table
    if not table.header or {"time", "weight"} & columns.roles.keys():
        return
    series = numbered_series(table.header, columns.free)
    found = {
        stem: places
        for stem, places in series.items()
        if None not in map(number_in, table.values(places[-1]))
    }
    timed = {stem: places for stem, places in found.items() if stem.split(" ")[-1] in TIME_WORDS}
    sure = {stem: places for stem, places in found.items() if "wave" in stem}
    chosen = sure or ((timed or found) if table.options.waves else {})
    if len(chosen) > 1:
        _, *others = chosen.values()
        skipped = ",".join(f"skip={table.heading(at)}" for places in others for at in places)
        raise InputError(
            f"{table.name} has waves of several kinds of tie. Keep one, as in --columns {skipped}."
        )
    for places in chosen.values():
        table.note(f"read {table.title(*places)} as waves, in which 0 is no tie.")
        numbers = {at: [*filter(str.isdecimal, words_of(table.heading(at)))][-1] for at in places}
        _stack(columns, "weight", numbers, "time")
        columns.waves = True
    for places in timed.values() if not chosen and columns.shape is EDGES else ():
        if any(is_indicator(table.values(at)) for at in places) and table.options.layout is None:
            raise InputError(
                f"{table.name}: {table.title(*places)} could say in which waves a pair is tied. Give --waves if "
                "they do, or --layout edges if they are attributes."
            )


def _stack(columns: Columns, role: str, tags: dict[int, str], tag_role: str | None) -> None:
    """Repeat the rows for each of the columns in `tags`, which take turns in `role`, with the tag in `tag_role`.

    Of a row's empty targets, one stays if it has no other of that tag, since its source is an actor all the same.
    """
    cells, first = columns.table.cells, next(iter(tags))
    stacked = pd.concat([columns.table.text(at).reset_index(drop=True) for at in tags])
    names = pd.Series(list(tags.values()), dtype="str").repeat(len(cells))
    if role == "target":
        filled = (stacked != "").to_numpy().reshape(len(tags), -1).copy()
        groups = np.array(list(tags.values()))
        for tag in set(groups):
            filled[np.argmax(groups == tag)] |= ~filled[groups == tag].any(axis=0)
        stacked, names = stacked[filled.ravel()], names[filled.ravel()]
    order = stacked.index.argsort(kind="stable")
    rows = cells.drop(columns=list(tags)).iloc[stacked.index[order]]
    rows = rows.assign(**{"stacked": stacked.array[order], "tag": names.array[order]})
    places = {at: place for place, at in enumerate(rows.columns)}
    header = [*map(columns.table.heading, rows.columns[:-2]), columns.table.heading(first), tag_role or ""]
    columns.table = replace(columns.table, cells=rows.set_axis(range(len(places)), axis=1), header=header)
    columns.free = [places[at] for at in columns.free if at not in tags]
    columns.attributes = {name: places[at] for name, at in columns.attributes.items()}
    columns.roles = {name: places[at] for name, at in columns.roles.items() if at not in tags}
    columns.stacked = (places["stacked"], places["tag"])
    columns.roles |= {role: places["stacked"]} | ({tag_role: places["tag"]} if tag_role else {})
