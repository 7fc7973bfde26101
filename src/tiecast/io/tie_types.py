"""The types of ties: from a label or a sign, and which of them is the positive one."""

import numpy as np
import pandas as pd

from tiecast.config.inputs import ReadingOptions
from tiecast.errors import InputError
from tiecast.io.numbers import parse_numbers
from tiecast.io.roles import Columns
from tiecast.io.spellings import one_spelling
from tiecast.io.table import Table
from tiecast.io.vocabulary import MISSING
from tiecast.io.wording import counted, examples, quoted
from tiecast.network.links import pair_keys

MOST_TYPES = 100
FRIENDLY = ("positive", "pos", "+", "1", "+1", "1.0", "trust", "friend", "like", "ally")
HOSTILE = ("negative", "neg", "-", "-1", "-1.0", "distrust", "foe", "enemy", "dislike")


def read_types(columns: Columns, options: ReadingOptions) -> pd.Series | None:
    """Each row's type, missing where it is unknown; None if the table gives no types."""
    table = columns.table
    if "label" in columns:
        types = one_spelling(table, columns["label"].mask(columns["label"].isin(MISSING)))
        if (count := types.nunique()) <= MOST_TYPES:
            return types
        cause = f"{columns.title('label')} has {count:,} values, past the limit of {MOST_TYPES} tie types"
        if "label" in columns.named_by_user or columns.shape.option != "--columns":
            raise InputError(f"{table.name}: {cause}. Check {columns.shape.option}.")
        table.note(f"{cause}, and is ignored.")
    if "sign" not in columns:
        return None
    lowered = columns["sign"].str.lower()
    words = columns["sign"].mask(lowered.isin(FRIENDLY), "1").mask(lowered.isin(HOSTILE), "-1")
    advice = f"If the column names types, call it label in {columns.shape.option}."
    signs = np.sign(np.nan_to_num(parse_numbers(table, words, options.decimal, advice))).astype(int)
    if not (signs < 0).any():
        table.note(f"{columns.title('sign')} has no negative number. If 0 is a type, call the column label.")
    if unsigned := int((signs == 0).sum()):
        table.note(f"the type is unknown in {counted(unsigned, 'row')} whose sign is 0 or empty.")
    return pd.Series(pd.array([None, "positive", "negative"], dtype="str").take(signs % 3), index=words.index)


def without_conflicts(
    table: Table, events: pd.DataFrame, ids: pd.Series, directed: bool, options: ReadingOptions
) -> pd.DataFrame:
    """Stop, or blank the type, where one tie has two types at one time. The index holds line numbers."""
    typed = np.flatnonzero(events["label"].notna() & (events["source"] != events["target"]))
    rows = events.iloc[typed]
    ties = pd.DataFrame({"pair": pair_keys(rows["source"], rows["target"], len(ids), directed)}, index=typed)
    ties = ties.assign(time=rows["time"].to_numpy() if "time" in rows else 0, label=rows["label"].array)
    ties = ties[ties.duplicated("pair", keep=False)]
    ties = ties[ties.groupby(["pair", "time"])["label"].transform("nunique") > 1]
    if ties.empty:
        return events
    count = counted(ties["pair"].nunique(), "tie")
    if options.conflicts == "unknown":
        table.note(f"the type is taken as unknown for {count} with two types at one time.")
        return events.assign(label=events["label"].mask(np.isin(np.arange(len(events)), ties.index)))
    alike = ties[(ties[["pair", "time"]] == ties[["pair", "time"]].iloc[0]).all(axis=1)]
    one, other = (events.iloc[at] for at in alike.drop_duplicates("label").index[:2])
    advice = "--columns to call the column kind" if one["source"] == other["source"] else "--directed"
    raise table.error(
        other.name,
        f"the tie from {quoted(ids[other['source']])} to {quoted(ids[other['target']])} is "
        f"{quoted(other['label'])} here but {quoted(one['label'])} in {table.unit} {one.name}, and neither is "
        f"later ({count} in all). Correct it, give --conflicts unknown to leave such ties unlabelled, or "
        f"use {advice} if both are right.",
    )


def find_positive(types: list[str], wanted: str | None) -> tuple[str | None, bool]:
    """The type that means friend or superior, and whether the others are hostile."""
    friendly = [name for name in types if name.lower() in FRIENDLY]
    hostile = [name for name in types if name.lower() in HOSTILE]
    signed = len(friendly) == 1 and 0 < len(hostile) == len(types) - 1
    if wanted is None:
        return (friendly[0], True) if signed else (None, False)
    matches = [name for name in types if name.lower() == wanted.lower()]
    if not matches and signed and wanted.lower() in FRIENDLY:
        matches = friendly
    if not matches:
        found = f"The types are {examples(types, 10)}" if types else "No tie has a type"
        raise InputError(f"--positive {quoted(wanted)} is not a tie type. {found}.")
    return matches[0], signed and matches == friendly
