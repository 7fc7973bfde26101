"""Which actors, labels or items a cell names. It may name several or none, or spell one in a way of its own."""

import re
from dataclasses import dataclass, field
from email.utils import getaddresses

import numpy as np
import pandas as pd

from tiecast.io.columns import Columns
from tiecast.io.table import LIST_MARK, Table, examples, quoted
from tiecast.io.values import note_lookalikes
from tiecast.io.vocabulary import MISSING, Shape
from tiecast.network.ids import index_ids, rows_of

LONGEST_ID = 1000
ALMOST_NONE = 0.1
ADDRESS = r"[^\s<>,;]+@[^\s<>,;]+\.\w+"
# R writes 100000 so. A spreadsheet's rounded ids have a capital E.
R_NUMBER = r"[1-9](\.\d{1,4})?e\+(0[5-9]|1[0-4])"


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
    _refuse(columns, ids[:1] == "", ends[["source"]], "is empty. Fill it in or delete the row")
    if table.nodes is None:  # A graph's or a matrix's ids are what they are.
        sends, receives = (np.bincount(end, minlength=len(ids)) for end in (source, target))
        meant = _meanings(columns, ids, sends, receives, two_mode)
        if meant is not ids:
            _refuse(columns, meant.groupby(level=0).size() > 1, ends[["source"]], "lists several actors")
            ids, (places,) = index_ids([meant.dropna()])
            codes = np.full(len(meant), -1, dtype=np.int32)
            codes[meant.notna()] = places
            for end in ("source", "target"):
                ends = ends.rename(columns={end: "cell"}).join(
                    pd.Series(codes, meant.index, name=end), on="cell"
                )
                ends = ends.drop(columns="cell")
    if ids.str.len().max() > LONGEST_ID:
        _refuse(columns, ids.str.len() > LONGEST_ID, ends, f"is past the limit of {LONGEST_ID:,} characters")
    _refuse(columns, ids.str.contains("\n", regex=False), ends, "runs over several lines. Check its quotes")
    note_lookalikes(table, ids, "ids")
    if (rounded := ids[ids.str.contains("E+1", regex=False)]).size:
        table.note(f"a spreadsheet seems to have rounded ids, which may merge actors: {examples(rounded)}.")
    return ids, ends


def _refuse(columns: Columns, faulty: pd.Series, ends: pd.DataFrame, cause: str) -> None:
    """Stop at the first row that has one of the faulty ids."""
    if faulty.any() and (found := ends.isin(faulty.index[faulty].tolist()).to_numpy()).any():
        row, end = np.argwhere(found)[0]
        line = columns.table.cells.index[ends.index[row]]
        raise columns.table.error(line, f"the {ends.columns[end]} {cause}.")


def _meanings(
    columns: Columns, ids: pd.Series, sends: np.ndarray, receives: np.ndarray, two_mode: bool
) -> pd.Series:
    """What each distinct cell names, by its place: nobody, one actor or several. `ids` itself if nothing changes."""
    table, meant = columns.table, ids
    if ids.str.contains("@", regex=False).any() and ids.str.contains(ADDRESS).mean() > 0.5:
        meant = _one_per_address(table, ids.str.replace(LIST_MARK, ";"))
    else:
        targets = (receives > 0) & ((sends == 0) | two_mode | (table.options.list_separator is not None))
        meant = split_cells(table, ids, targets, columns["target"])
    missing = _missing_ids(columns, meant, sends[meant.index], receives[meant.index])
    # pandas writes `7.0` for 7 in a column that has had a gap. Beside plain ids, that is the same actor.
    if (
        meant.str.contains(r"\.0$|e\+").any()
        and meant[~missing].str.fullmatch(rf"\d+(\.0)?|{R_NUMBER}").all()
    ):
        floats = meant.str.endswith(".0")
        whole_column = any(floats[~missing & (used[meant.index] > 0)].all() for used in (sends, receives))
        meant = _whole_numbers(meant, floats=(whole_column or columns.lists) and not floats[~missing].all())
    return meant.mask(missing) if missing.any() else meant


def _whole_numbers(ids: pd.Series, floats: bool) -> pd.Series:
    scientific = ids.str.fullmatch(R_NUMBER)
    ids = ids.mask(
        scientific,
        [f"{float(text):.0f}" if found else text for text, found in zip(ids, scientific, strict=True)]
        if scientific.any()
        else ids,
    )
    return ids.str.replace(r"^(\d+)\.0$", r"\1", regex=True) if floats else ids


def _addresses(cell: str) -> list[str]:
    """The addresses without their display names. A recipient who has no address keeps the name."""
    parts = [part.strip() for part in re.findall(r'(?:"[^"]*"|[^;])+', cell) if part.strip()]
    found = (
        [address.strip("'") for _, address in getaddresses([part.strip(",")]) if "@" in address]
        for part in parts
    )
    return [each for part, addresses in zip(parts, found, strict=True) for each in addresses or [part]] or [
        cell
    ]


def _one_per_address(table: Table, cells: pd.Series) -> pd.Series:
    worded = ~cells.str.fullmatch(ADDRESS)
    meant = pd.concat([cells[~worded], cells[worded].map(_addresses).explode().astype("str")]).sort_index(
        kind="stable"
    )
    lower = meant.str.lower()
    spelled_twice = meant.groupby(lower.array).transform("nunique") > 1
    meant = meant.mask(spelled_twice & meant.str.contains("@", regex=False), lower)
    if not meant.equals(cells):
        table.note("each mail address is one actor, with any display name and in any letter case.")
    return meant


def _missing_ids(columns: Columns, ids: pd.Series, sends: np.ndarray, receives: np.ndarray) -> pd.Series:
    """Which cells are no answer. `NA` and `9` may be ids too, and are taken so if they send ties."""
    table = columns.table
    marked = ids.isin(MISSING | table.missing)
    numbered = (
        ids[:50][~marked[:50]].str.match(r"-?\d").all() and ids[~marked].str.fullmatch(r"-?\d+(\.0)?").all()
    )
    if not numbered:
        repeated = (receives > 1) | columns.lists | (table.options.missing is not None)
        return (ids == "") | (marked & ids.isin(table.missing) & (sends == 0) & repeated)
    missing = marked & ~(ids.str.isdecimal() & ((sends > 0) | ("weight" in columns)))
    codes = ids.str.fullmatch(r"(-\d+|9{2,}|0)(\.0)?") & (sends == 0) & ~missing
    if table.options.missing is None and codes.any() and columns.shape.optional:
        others = ids[~codes & ~missing].astype(float)
        for place, code in zip(ids.index[codes], ids[codes], strict=True):
            padding = float(code) == 0 and columns.lists and table.header
            apart = (others - float(code)).abs().min() > max(1, len(others) // 10) and float(code) != 0
            outside = not others.min() < float(code) < others.max() or others.max() - others.min() < 2 * len(
                others
            )
            closed = (sends[(~codes & ~missing).to_numpy()] > 0).mean() > 0.5
            repeated = receives[ids.index == place].max() > 1
            if (float(code) < 0 <= others.min()) or (
                closed and repeated and (padding or (apart and outside))
            ):
                raise table.error_at_first(
                    pd.Series(
                        code, columns["target"].index[columns["target"].str.contains(code, regex=False)]
                    ),
                    f"could be a code for no answer. Give --missing {code.removesuffix('.0')} if it is, or "
                    "--missing '' if it is an actor.",
                )
    return missing


def split_cells(table: Table, cells: pd.Series, splittable: np.ndarray, column: pd.Series) -> pd.Series:
    """The entries of distinct cells, each with its cell's index; `cells` itself if none is a list.

    A cell is a list where the user says so, or where its parts are known from cells of their own.
    """
    told = table.options.list_separator
    marks = [LIST_MARK, *([told] if told else ";|, " if told is None else "")]
    suspects = cells[
        splittable & cells.str.contains("|".join(map(re.escape, marks)) + r"|^\[.*\]$").to_numpy()
    ]
    if suspects.empty:
        return cells
    texts = suspects
    if told != "" and suspects.str.fullmatch(r"\[.*\]").all():  # As pandas writes a list.
        texts, marks = (
            suspects.str[1:-1].str.replace(r"""(^|, )['"]|['"](,|$)""", r"\1\2", regex=True),
            [told := ","],
        )
    for mark in marks:
        joined = texts[texts.str.contains(mark, regex=False) | (texts != suspects)]
        if joined.empty:
            continue
        parts = joined.str.split(mark, regex=False).explode().astype("str").str.strip()
        parts = parts[(parts != "") | ~parts.index.duplicated(keep=False)]
        known = parts.drop_duplicates().isin(cells).mean()
        if mark in (LIST_MARK, told) or known > (0.5 if mark != " " else 0.9 if len(joined) > 2 else 1):
            table.note(
                f"cells such as {quoted(suspects[joined.index[0]].replace(LIST_MARK, '; '))} are lists."
            )
            return pd.concat([cells.drop(joined.index), parts]).sort_index(kind="stable")
        if (
            mark != " "
            and len(joined) > 1
            and (known > 0.2 or parts.nunique() < (0.5 if mark == "," else 0.8) * len(parts))
            and (mark != "," or known > 0.2 or parts.groupby(level=0).size().max() > 2)
        ):
            raise table.error_at_first(
                column[column.isin(joined)],
                f"could be a list. Give --list-separator {mark!r} if it is, or --list-separator '' if not.",
            )
    return cells
