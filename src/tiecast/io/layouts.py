"""Turn a table that spreads its ties over several columns into one with a row for each tie."""

import re
from dataclasses import replace

import pandas as pd

from tiecast.errors import InputError
from tiecast.io.columns import Columns
from tiecast.io.values import is_indicator
from tiecast.io.vocabulary import EDGES, NUMBER, ROW_IDS, YES_NO, key_of, numbered_series

NOMINATIONS = re.compile(r"(.* )?(alter|friend|target|nomin\w+|choice|recipient|contact|partner)( id| name)?")
TIME_WORDS = ("", "t", "w", "time", "year", "y", "period", "round")


def stack_lists(columns: Columns) -> None:
    """A source and then any number of targets, as in a survey's nominations or an adjacency list."""
    table = columns.table
    if table.options.layout == "edges" or table.nodes or not columns.free:
        return
    told = table.options.layout == "lists"
    source = columns.roles.get("source", columns.free[0])
    others = [at for at in columns.free if at != source]
    first = [columns.roles["target"]] if "target" in columns else []
    if not told and (len(first + others) < 2 or "target" in columns.named_by_user):
        return
    sources = set(table.cells[source].iloc[:100_000].unique())

    def names_actors(at: int) -> bool:
        """Ratings from 1 to 7 look like ids too, but like few of them."""
        known = len(table.values(at) & sources)
        return 2 * known > len(table.values(at)) and known >= min(8, len(sources) / 2)

    series = numbered_series(table.header, range(table.width)) if table.header else {}
    found = {
        stem: places
        for stem, places in series.items()
        if set(places) <= {*first, *others}
        and (NOMINATIONS.fullmatch(stem) or ("wave" not in stem and not first and names_actors(places[0])))
        and not (
            first and first[0] not in places and not NOMINATIONS.fullmatch(table.heading(first[0]).lower())
        )
        and not is_indicator(table.values(places[0]))
    }
    targets = {at: stem for stem, places in found.items() for at in places}
    if not targets:
        unnamed = [at for at in others if not table.heading(at)]
        likely = first + [at for at in others if names_actors(at) or (told and at in unnamed)]
        if not told and (len(likely) < 2 or not table.cells[source].is_unique or (first and not unnamed)):
            return
        if not told and all(map(NUMBER.fullmatch, sources)) and columns.shape is EDGES:
            if len(sources) < 5:
                return
            raise table.error(
                table.cells.index[0],
                f"{table.title(*likely)} all seem to name actors. Give --layout lists if each row is a source "
                "and its targets, or else name the columns with --columns.",
            )
        named = [at for at in others if table.values(at) & sources]
        targets = dict.fromkeys([*likely, *unnamed, *(named if table.header else [])] or others, "")
    targets = dict.fromkeys(first, next(iter(targets.values()), "")) | targets
    if not targets:
        return
    if "source" not in columns:
        columns.assign("source", source)
    table.note(f"read as lists, with the targets in {table.title(*targets)}.")
    _stack(columns, "target", targets, "kind" if len(found) > 1 and "kind" not in columns else None)
    columns.lists = True


def stack_recipients(columns: Columns) -> None:
    """Whoever gets a copy of a mail is a recipient."""
    table = columns.table
    if copies := [
        at for at in columns.free if re.fullmatch("b?cc(recipients?|address)?", key_of(table.heading(at)))
    ]:
        table.note(f"the recipients in {table.title(*copies)} are targets too.")
        _stack(columns, "target", dict.fromkeys([columns.roles["target"], *copies], ""), None)


def stack_waves(columns: Columns) -> None:
    """A column for each wave, which says whether the pair is tied in it."""
    table = columns.table
    if not table.header or {"time", "weight"} & columns.roles.keys():
        return
    found = {
        stem: places
        for stem, places in numbered_series(table.header, columns.free).items()
        if all(
            NUMBER.fullmatch(value) or value.lower() in YES_NO for at in places for value in table.values(at)
        )
        and stem not in ROW_IDS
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
        _stack(columns, "weight", {at: re.findall(r"\d+", table.heading(at))[-1] for at in places}, "time")
        columns.waves = True
    for places in timed.values() if not chosen and columns.shape is EDGES else ():
        if any(is_indicator(table.values(at)) for at in places) and table.options.layout is None:
            raise InputError(
                f"{table.name}: {table.title(*places)} could say in which waves a pair is tied. Give --waves if "
                "they do, or --layout edges if they are attributes."
            )


def _stack(columns: Columns, role: str, tags: dict[int, str], tag_role: str | None) -> None:
    """Repeat the rows for each of the columns in `tags`, which take turns in `role`, with the tag in `tag_role`.

    Of a row's empty targets, one stays if it has no other, since its source is an actor all the same.
    """
    cells, first, width = columns.table.cells, next(iter(tags)), columns.table.width
    stacked = pd.concat([cells[at].reset_index(drop=True) for at in tags])
    names = pd.Series(list(tags.values()), dtype="str").repeat(len(cells))
    if role == "target":
        filled = (stacked != "").to_numpy().reshape(len(tags), -1).copy()
        filled[0] |= ~filled.any(axis=0)
        stacked, names = stacked[filled.ravel()], names[filled.ravel()]
    order = stacked.index.argsort(kind="stable")
    rows = cells.drop(columns=list(tags)).iloc[stacked.index[order]]
    rows = rows.assign(**{"stacked": stacked.array[order], "tag": names.array[order]})
    places = {at: place for place, at in enumerate(rows.columns)}
    header = [*map(columns.table.heading, rows.columns[:-2]), columns.table.heading(first), tag_role or ""]
    columns.table = replace(columns.table, cells=rows.set_axis(range(len(places)), axis=1), header=header)
    columns.free = [places[at] for at in columns.free if at < width and at not in tags]
    columns.attributes = {name: places[at] for name, at in columns.attributes.items()}
    columns.roles = {name: places[at] for name, at in columns.roles.items() if at not in tags}
    columns.roles |= {role: places["stacked"]} | ({tag_role: places["tag"]} if tag_role else {})
