"""Which actors, labels or items a cell names. It may name several or none, or spell one in a way of its own."""

import re
from dataclasses import dataclass, field
from email.utils import getaddresses

import numpy as np
import pandas as pd

from tiecast.io.columns import Columns
from tiecast.io.table import Table, counted, examples, quoted
from tiecast.io.text_columns import LIST_MARK, plain
from tiecast.io.values import note_lookalikes
from tiecast.io.vocabulary import NO_NUMBER, NOBODY, Shape
from tiecast.network.ids import index_ids, occurrences, rows_of

LONGEST_ID = 1000
ALMOST_NONE = 0.1
LISTS_EXAMINED = 20_000
NO_ACTOR = NO_NUMBER | NOBODY | {"-"}
ADDRESS = r"[^\s<>,;]+@[^\s<>,;]+\.\w+"
# R writes 100000 as 1e+05, and NumPy 7 as 7.000e+00. A spreadsheet's 1.23E+15 has lost digits, and stays.
R_NUMBER = r"\d(\.\d+)?(e\+1[0-4]|[eE]\+0\d)"
NO_DECIMALS = r"[.,]00?"
WHOLE_NUMBER = rf"-?\d+({NO_DECIMALS})?|{R_NUMBER}"
# As Python, R and PostgreSQL write a list.
WRITTEN_LIST = r"""(\[|c\(|\{)(|'.*'|[\d, ]+|".*")[\])}]"""
MENTIONS = r"[@#][^\s,;@#]+(?:[ ,;]+[@#][^\s,;@#]+)+"
ANY_SEPARATOR = r"[;|,\n]| (?:and|&|/) "


@dataclass(frozen=True)
class Roster:
    """The actors known so far, for the tables beside the edges."""

    ids: pd.Series
    aliases: dict[str, str] = field(default_factory=dict)

    def adding(self, ids: pd.Series) -> "Roster":
        return Roster(pd.concat([self.ids, ids], ignore_index=True).drop_duplicates(), self.aliases)

    def spelled(self, cells: pd.Series) -> pd.Series:
        """The cells' ids as the edges spell them."""
        distinct = cells.drop_duplicates()
        strangers = distinct[rows_of(distinct, self.ids) < 0]
        if strangers.empty:
            return cells
        if distinct.isin(self.aliases).sum() > len(distinct) - len(strangers):
            return cells.map(self.aliases).astype("str").fillna(cells)
        meant = _whole_numbers(strangers, floats=True)
        if strangers.str.contains("@", regex=False).any():
            by_address = dict(zip(self.ids.str.lower(), self.ids, strict=True))
            meant = meant.map(lambda cell: by_address.get(_addresses(cell)[0].lower(), cell)).astype("str")
        known = rows_of(meant, self.ids) >= 0
        return cells.map(dict(zip(strangers[known], meant[known], strict=True))).astype("str").fillna(cells)

    def check(self, table: Table, shape: Shape, named: pd.Series, fate: str = "") -> None:
        """Note the `fate` of the ids that match no actor, or stop if that is almost all of them."""
        named = named.drop_duplicates()
        strangers = named[rows_of(named, self.ids) < 0]
        matched = len(named) - len(strangers)
        if matched <= ALMOST_NONE * min(len(named), len(self.ids)) and len(strangers):
            raise table.error(
                strangers.index[0],
                f"only {matched:,} of its {len(named):,} ids name an actor. It has ids such as "
                f"{examples(strangers)}, and the edges have {examples(self.ids)}. Use the same ids in both, or "
                f"pick the column of ids with {shape.option}.",
            )
        if len(strangers) and fate:
            told = fate.format(
                ids=counted(len(strangers), "unknown id"), actors=counted(len(strangers), "actor")
            )
            table.note(f"{told}: {examples(strangers)}.")


def tie_ends(columns: Columns, two_mode: bool = False) -> tuple[pd.Series, pd.DataFrame]:
    """The sorted ids, and `source` and `target` as places among them, or -1 for no answer.

    The index is the place of the table's row, which repeats where a cell lists several actors.
    """
    table = columns.table
    ids, (source, target) = index_ids([columns.compact("source"), columns.compact("target")])
    ends = pd.DataFrame({"source": source, "target": target}, copy=False)
    _refuse(table, ids[:1] == "", ends[["source"]], "is empty. Fill it in or delete the row")
    # A graph or a matrix lists its actors, so its ids need no interpreting.
    if not table.nodes and (meant := _meanings(columns, ids, ends, two_mode)) is not ids:
        ids = index_ids([meant.dropna()])[0]
        places = pd.Series(rows_of(meant, ids), meant.index)
        if places.index.is_unique:  # No cell lists several actors, so the rows stay as they are.
            ends = pd.DataFrame({end: places.to_numpy()[ends[end]] for end in ends}, copy=False)
        else:
            ends = ends.join(places.rename("first"), on="source").join(places.rename("second"), on="target")
            ends = ends[["first", "second"]].set_axis(["source", "target"], axis=1)
    _refuse(table, ids.str.len() > LONGEST_ID, ends, f"is past the limit of {LONGEST_ID:,} characters")
    _refuse(table, ids.str.contains("\n", regex=False), ends, "runs over several lines. Check its quotes")
    note_lookalikes(table, ids, "ids")
    if (rounded := ids[ids.str.contains("E+1", regex=False)]).size:
        table.note(f"a spreadsheet seems to have rounded ids, which may merge actors: {examples(rounded)}.")
    return ids, ends


def _refuse(table: Table, faulty: pd.Series, ends: pd.DataFrame, cause: str) -> None:
    """Stop at the first row that has one of the faulty ids."""
    if faulty.any() and (found := ends.isin(faulty.index[faulty].tolist()).to_numpy()).any():
        row, end = np.argwhere(found)[0]
        raise table.error(table.cells.index[ends.index[row]], f"the {ends.columns[end]} {cause}.")


def _meanings(columns: Columns, ids: pd.Series, ends: pd.DataFrame, two_mode: bool) -> pd.Series:
    """The actors that each distinct cell names, indexed by the cell's place in `ids`; missing for no answer.

    Returns `ids` itself if each cell is simply one actor's id.
    """
    table = columns.table
    sends, receives = (occurrences(ends[end].to_numpy(), len(ids)) for end in ends)
    if ids.str.isdecimal().all():
        missing = _missing_numbers(columns, ids, sends, receives)
        return ids.mask(missing) if missing.any() else ids
    if ids.str.contains("@", regex=False).any() and ids.str.contains(ADDRESS).mean() > 0.5:
        meant = _one_per_address(table, ids.str.replace(LIST_MARK, ";"))
        _refuse(table, meant.groupby(level=0).size() > 1, ends[["source"]], "lists several actors")
    else:
        # A cell that occurs both as a source and as a target is one actor's name, and no list.
        lists = (sends == 0) | (receives == 0) | (table.options.list_separator is not None)
        meant = split_cells(table, ids, lists, [*map(columns.compact, ends)], of_actors=not two_mode)
    sends, receives = sends[meant.index], receives[meant.index]
    missing = meant.isin(NO_ACTOR | table.missing)
    if (handles := meant.str.startswith("@")).any() and not two_mode and not sends[handles.to_numpy()].any():
        # Exports of posts write the author as ann, and those whom she mentions as @bo.
        names = meant.str.removeprefix("@")
        if (handles | missing)[receives > 0].all() and names[handles].isin(meant[sends > 0]).any():
            table.note("left out the @ that all targets start with, and no source.")
            meant = names
    numbered = all(
        part.str.fullmatch(WHOLE_NUMBER).all() for part in (meant[:9][~missing[:9]], meant[~missing])
    )
    if not numbered or (sends[missing.to_numpy()].any() and meant.str.match(r"0\d").any()):
        # Among names and codes such as 007, `NA` is an actor, unless it is never a source and is in several rows.
        told = table.options.missing is not None
        if two_mode or told:  # A film or a tag may well be called Nobody or unknown.
            missing &= meant.isin(table.missing | ({"nobody"} if two_mode else NOBODY))
        repeated = meant.isin(NOBODY) | (receives > 1) | columns.lists | told
        missing &= ((sends == 0) & repeated) | (meant == "")
        return meant.mask(missing) if missing.any() else meant
    # pandas writes `7.0` for 7 in a column that has had a gap. Beside plain ids, that is the same actor.
    floats = meant.str.contains(f"{NO_DECIMALS}$")
    gapped = columns.lists or any(floats[~missing & (used > 0)].all() for used in (sends, receives))
    meant = _whole_numbers(meant, floats=gapped and not floats[~missing].all())
    missing = _missing_numbers(columns, meant, sends, receives)
    return meant.mask(missing) if missing.any() else meant


def _whole_numbers(ids: pd.Series, floats: bool) -> pd.Series:
    if (scientific := ids[ids.str.fullmatch(R_NUMBER)]).size:
        written_out = {text: f"{float(text):.0f}" for text in scientific if float(text).is_integer()}
        ids = ids.map(written_out).astype("str").fillna(ids)
    return ids.str.replace(rf"^(-?\d+){NO_DECIMALS}$", r"\1", regex=True) if floats else ids


def _missing_numbers(columns: Columns, ids: pd.Series, sends: np.ndarray, receives: np.ndarray) -> pd.Series:
    """Which cells are no answer, where ids are numbers. A code such as 9 may be an actor's number too."""
    table = columns.table
    missing = ids.isin(NO_ACTOR | table.missing)
    suspects = missing & ids.str.isdecimal()
    suspects[sends == 0] |= ids[sends == 0].str.fullmatch(r"-\d+|7{2,}|8{2,}|9+[789]|0").to_numpy()
    if not suspects.any() or suspects.all():
        return missing
    numbers = pd.to_numeric(ids, errors="coerce").astype(float)
    others, senders = numbers[~suspects & ~missing], (sends[(~suspects & ~missing).to_numpy()] > 0).mean()
    likely = []
    for code in ids[suspects].unique():
        cells, number = (ids == code).to_numpy(), float(code)
        if missing[cells].any():
            missing &= ~cells | (
                (sends[cells].sum() == 0) & (numbers.isin([number - 1, number + 1]).sum() < 2)
            )
            continue
        padding = number == 0 and columns.lists and any(table.header or ())
        apart = number > 0 and not others.min() - 1 <= number <= others.max() + 1
        if number < 0 <= others.min() or (senders > 0.5 and receives[cells].sum() > 1 and (padding or apart)):
            likely.append(code)
    if likely and table.options.missing is None:
        raise table.error(
            columns["target"].index[columns["target"].str.contains(likely[0], regex=False)][0],
            f"{examples(likely)} could stand for no answer. Give --missing {','.join(likely[:10])} if so, or "
            "--missing '' for actors.",
        )
    return missing


def _addresses(cell: str) -> list[str]:
    """The addresses without their display names. A recipient who has no address keeps the name."""
    cell = re.sub(r"\(([^\s()]+@[^\s()]+)\)(?! *<)", r"<\1>", cell)
    found, cell = [], re.sub(r"(?i)^(\[|\w*\(?\{)|(\]|\}\)?)$|undisclosed.recipients:?", "", cell)
    for part in filter(None, (part.strip(" ,") for part in re.findall(r'(?:"[^"]*"|[^;])+', cell))):
        found += [address.strip("'") for _, address in getaddresses([part]) if "@" in address] or [part]
    return found or [""]


def _one_per_address(table: Table, cells: pd.Series) -> pd.Series:
    worded = ~cells.str.fullmatch(ADDRESS)
    meant = pd.concat([cells[~worded], cells[worded].map(_addresses).explode().astype("str")])
    meant = meant.sort_index(kind="stable")
    spelled_twice = meant.groupby(meant.str.lower().array).transform("nunique") > 1
    meant = meant.mask(spelled_twice & meant.str.contains("@", regex=False), meant.str.lower())
    if not meant.equals(cells):
        table.note("each mail address is one actor, with any display name and in any letter case.")
    return meant


def split_cells(
    table: Table, cells: pd.Series, lists: np.ndarray, columns: list[pd.Series], of_actors: bool
) -> pd.Series:
    """Split the distinct `cells` of the `columns` into their entries, each with its cell's index.

    Only the cells marked in `lists` may be split: by the user's separator, or else by one whose parts mostly also
    stand alone in other cells. Spaces and words such as `and` separate only actors, and only if nearly all parts
    stand alone. Returns `cells` itself if none is a list.
    """
    told = table.options.list_separator
    texts, marks = cells[lists], f"{LIST_MARK};|,\n[{{(@#{' ' * of_actors}{(told or '')[:1]}"
    if (texts := texts[texts.str.contains(f"[{re.escape(marks)}]")]).empty:
        return cells
    texts = texts[~texts.str.fullmatch(r"\d+,00")]  # A whole number, as SPSS writes it.
    if told != "" and (written := texts.str.fullmatch(WRITTEN_LIST)).any():
        marked = texts.str.replace(r"""^c?.['"]?|['"]?(, ?['"]?|.$)""", LIST_MARK, regex=True) + LIST_MARK
        texts = texts.mask(written, marked)
    if told is None and (mentions := texts.str.fullmatch(MENTIONS)).any():
        texts = texts.mask(mentions, texts.str.replace("[ ,;]+", LIST_MARK, regex=True))
    if texts.str.contains(LIST_MARK).any() or told is not None:
        separator = "|".join(map(re.escape, filter(None, [LIST_MARK, told])))
    else:
        separator = _likely_separator(table, cells, texts, lists, columns, of_actors)
    if not separator or (joined := texts[texts.str.contains(separator)]).empty:
        return cells
    table.note(f"cells such as {quoted(cells[joined.index[0]].replace(LIST_MARK, '; '))} are lists.")
    parts = _parts(joined, separator)
    rest = cells.mask(cells.index.isin(joined.index), "").drop(parts.index)
    return pd.concat([rest, parts]).sort_index(kind="stable")


def _likely_separator(
    table: Table,
    cells: pd.Series,
    texts: pd.Series,
    lists: np.ndarray,
    columns: list[pd.Series],
    of_actors: bool,
) -> str:
    """The pattern that splits `texts` into the most known `cells`, or "". Stops where that is doubtful."""
    marks = {re.escape(mark): mark for mark in ";|,"}
    loose = [ANY_SEPARATOR, " "] * of_actors
    found, doubtful = {}, []
    for pattern in (*marks, "\n", *loose):
        if (joined := texts[texts.str.contains(pattern)]).empty:
            continue
        parts = _parts(joined.iloc[:LISTS_EXAMINED], pattern)
        known = (rows_of(parts.drop_duplicates(), cells) >= 0).sum() / max(parts.nunique(), 1)
        if known > 0.9 and len(joined) > 2 if pattern in loose else known > 0.5:
            found[pattern] = known
        elif pattern in marks and len(joined) > 1:
            # `Lee, Ann` is one name, though others share its parts.
            pairs = pattern == "," and parts.index.value_counts().max() < 3
            recurring = parts.nunique() < 0.8 * len(parts) and not pairs
            common = pattern != "," and 10 * len(joined) > lists.sum()
            if known > 0.2 or recurring or (common and not cells[~lists].str.contains(pattern).any()):
                doubtful.append((marks[pattern], joined))
    if found or not doubtful:
        return max(found, key=found.__getitem__, default="")
    (mark, joined), column = doubtful[0], pd.concat(map(plain, columns)).sort_index(kind="stable")
    raise table.error_at_first(
        column[column.isin(joined)],
        f"could be a list. Give --list-separator {mark!r} if it is, or --list-separator '' if not.",
    )


def _parts(cells: pd.Series, separator: str) -> pd.Series:
    parts = cells.str.split(separator, regex=True).explode().astype("str").str.strip()
    return parts[parts != ""]
