"""Which actors, labels or items a cell names. It may name several or none, or spell one in a way of its own."""

import re
from dataclasses import dataclass, field
from email.utils import getaddresses

import numpy as np
import pandas as pd

from tiecast.io.columns import Columns
from tiecast.io.table import LIST_MARK, Table, examples, quoted
from tiecast.io.values import note_lookalikes
from tiecast.io.vocabulary import NO_NUMBER, Shape
from tiecast.network.ids import index_ids, rows_of

LONGEST_ID = 1000
ALMOST_NONE = 0.1
ADDRESS = r"[^\s<>,;]+@[^\s<>,;]+\.\w+"
# R writes 100000 as 1e+05, and NumPy 7 as 7.000e+00. A spreadsheet's 1.23E+15 has lost digits, and stays.
R_NUMBER = r"\d(\.\d+)?(e\+1[0-4]|[eE]\+0\d)"
WHOLE_NUMBER = rf"-?\d+(\.0)?|{R_NUMBER}"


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
        plain = _whole_numbers(strangers, floats=True)
        if strangers.str.contains("@", regex=False).any():
            by_address = dict(zip(self.ids.str.lower(), self.ids, strict=True))
            plain = plain.map(lambda cell: by_address.get(_addresses(cell)[0].lower(), cell)).astype("str")
        known = rows_of(plain, self.ids) >= 0
        return cells.map(dict(zip(strangers[known], plain[known], strict=True))).astype("str").fillna(cells)

    def strangers(self, table: Table, shape: Shape, named: pd.Series) -> pd.Series:
        """The ids that match no actor. Stops if that is almost all of them."""
        named = named.drop_duplicates()
        strangers = named[rows_of(named, self.ids) < 0]
        matched = len(named) - len(strangers)
        if matched <= ALMOST_NONE * min(len(named), len(self.ids)) and len(strangers):
            raise table.error(
                strangers.index[0],
                f"only {matched:,} of its {len(named):,} ids name an actor. It has ids such as "
                f"{examples(strangers)}, and the edges have {examples(self.ids)}. Use the same ids in both, or "
                f"pick another column with {shape.option}.",
            )
        return strangers


def tie_ends(columns: Columns, two_mode: bool = False) -> tuple[pd.Series, pd.DataFrame]:
    """The sorted ids, and `source` and `target` as places among them, or -1 for no answer.

    The index is the place of the table's row, which repeats where its cell lists several targets.
    """
    table = columns.table
    ids, (source, target) = index_ids([columns["source"], columns["target"]])
    ends = pd.DataFrame({"source": source, "target": target}, copy=False)
    _refuse(table, ids[:1] == "", ends[["source"]], "is empty. Fill it in or delete the row")
    # A graph's or a matrix's ids are what they are.
    if not table.nodes and (meant := _meanings(columns, ids, ends, two_mode)) is not ids:
        _refuse(table, meant.groupby(level=0).size() > 1, ends[["source"]], "lists several actors")
        ids = index_ids([meant.dropna()])[0]
        places = pd.Series(rows_of(meant, ids), meant.index)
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
    """What each distinct cell names, by its place: nobody, one actor or several. `ids` itself if that is all."""
    table = columns.table
    sends, receives = (np.bincount(ends[end], minlength=len(ids)) for end in ends)
    if ids.str.contains("@", regex=False).any() and ids.str.contains(ADDRESS).mean() > 0.5:
        meant = _one_per_address(table, ids.str.replace(LIST_MARK, ";"))
    else:
        targets = (receives > 0) & ((sends == 0) | (table.options.list_separator is not None))
        meant = split_cells(table, ids, targets, columns["target"], spaced=not two_mode)
    sends, receives = sends[meant.index], receives[meant.index]
    missing = meant.isin(NO_NUMBER | table.missing)
    numbered = all(
        part.str.fullmatch(WHOLE_NUMBER).all() for part in (meant[:9][~missing[:9]], meant[~missing])
    )
    if not numbered or (sends[missing.to_numpy()].any() and meant.str.match(r"0\d").any()):
        # Among names and codes such as 007, `NA` may be one. It is not if it sends no tie, and stands in several rows.
        repeated = (receives > 1) | columns.lists | (table.options.missing is not None)
        missing = (meant == "") | (meant.isin(table.missing) & (sends == 0) & repeated)
        return meant.mask(missing) if missing.any() else meant
    # pandas writes `7.0` for 7 in a column that has had a gap. Beside plain ids, that is the same actor.
    floats = meant.str.endswith(".0")
    gapped = columns.lists or any(floats[~missing & (used > 0)].all() for used in (sends, receives))
    meant = _whole_numbers(meant, floats=gapped and not floats[~missing].all())
    missing = _missing_numbers(columns, meant, sends, receives)
    return meant.mask(missing) if missing.any() else meant


def _whole_numbers(ids: pd.Series, floats: bool) -> pd.Series:
    if (scientific := ids[ids.str.fullmatch(R_NUMBER)]).size:
        plain = {text: f"{float(text):.0f}" for text in scientific if float(text).is_integer()}
        ids = ids.map(plain).astype("str").fillna(ids)
    return ids.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True) if floats else ids


def _missing_numbers(columns: Columns, ids: pd.Series, sends: np.ndarray, receives: np.ndarray) -> pd.Series:
    """Which cells are no answer, where ids are numbers. A code such as 9 may be an actor's number too."""
    table = columns.table
    missing = ids.isin(NO_NUMBER | table.missing)
    suspects = (missing & ids.str.isdecimal()) | (ids.str.fullmatch(r"-\d+|9{2,}|0") & (sends == 0))
    if not suspects.any() or suspects.all():
        return missing
    numbers = pd.to_numeric(ids, errors="coerce").astype(float)
    others, senders = numbers[~suspects & ~missing], (sends[(~suspects & ~missing).to_numpy()] > 0).mean()
    for code in ids[suspects].unique():
        cells, number = (ids == code).to_numpy(), float(code)
        neighbours = numbers.isin([number - 1, number + 1]).sum()
        if missing[cells].any():
            missing &= ~cells | ((sends[cells].sum() == 0) & (neighbours < 2))
            continue
        padding = number == 0 and columns.lists and any(table.header or ())
        apart = number > 0 and not neighbours and not others.min() < number < others.max()
        likely = number < 0 <= others.min() or (
            senders > 0.5 and receives[cells].sum() > 1 and (padding or apart)
        )
        if likely and table.options.missing is None:
            raise table.error(
                columns["target"].index[columns["target"].str.contains(code, regex=False)][0],
                f"{code!r} could be a code for no answer. Give --missing {code} if it is, or --missing '' if "
                "it is an actor.",
            )
    return missing


def _addresses(cell: str) -> list[str]:
    """The addresses without their display names. A recipient who has no address keeps the name."""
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
    table: Table, cells: pd.Series, lists: np.ndarray, column: pd.Series, spaced: bool
) -> pd.Series:
    """The entries of distinct cells, each with its cell's index; `cells` itself if none is a list.

    Of those that may be `lists`, a cell is one where the user says so, or where most parts also stand alone in a
    cell. Spaces separate only where that is allowed by `spaced`, since names hold them too.
    """
    told = table.options.list_separator
    marks = [LIST_MARK, *([told] if told else [] if told == "" else ";|," + " " * spaced)]
    texts = cells[lists & cells.str.contains("|".join(map(re.escape, marks)) + r"|^\[.*\]$").to_numpy()]
    if told != "" and len(texts) and texts.str.fullmatch(r"\[(|'.*'|[\d, ]+|\".*\")\]").all():
        # As pandas writes a list.
        texts = texts.str.replace(r"""^\[['"]?|['"]?(, ?['"]?|\]$)""", LIST_MARK, regex=True) + LIST_MARK
    for mark in marks:
        if (joined := texts[texts.str.contains(mark, regex=False)]).empty:
            continue
        parts = joined.str.split(mark, regex=False).explode().astype("str").str.strip()
        parts = parts[parts != ""]
        known, longest = parts.drop_duplicates().isin(cells).mean(), parts.groupby(level=0).size().max()
        if mark in (LIST_MARK, told) or (known > 0.5 if mark != " " else known > 0.9 and len(joined) > 2):
            table.note(f"cells such as {quoted(cells[joined.index[0]].replace(LIST_MARK, '; '))} are lists.")
            rest = cells.mask(cells.index.isin(joined.index), "").drop(parts.index)
            return pd.concat([rest, parts]).sort_index(kind="stable")
        # `Lee, Ann` is one name, though others share its parts.
        recurring = parts.nunique() < 0.8 * len(parts) and (mark != "," or longest > 2)
        common = (
            mark in ";|"
            and 5 * len(joined) > lists.sum()
            and not cells[~lists].str.contains(mark, regex=False).any()
        )
        if mark != " " and len(joined) > 1 and (known > 0.2 or recurring or common):
            raise table.error_at_first(
                column[column.isin(joined)],
                f"could be a list. Give --list-separator {mark!r} if it is, or --list-separator '' if not.",
            )
    return cells
