"""The types of ties: from a label, a sign or a table of their own, and which of them is the positive one."""

from functools import partial

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.io.cells import Roster, tie_ends
from tiecast.io.columns import Columns
from tiecast.io.table import BLOCK_ROWS, Table, counted, examples, quoted, tally
from tiecast.io.text_columns import by_distinct, plain
from tiecast.io.values import answers, one_spelling, parse_numbers
from tiecast.network.ids import rows_of
from tiecast.network.links import find_keys, pair_keys
from tiecast.runtime.arrays import blocks

MOST_TYPES = 100
LISTED, OTHER = "listed", "other"
FRIENDLY = ("positive", "pos", "+", "1", "+1", "1.0", "trust", "friend", "like", "ally")
HOSTILE = ("negative", "neg", "-", "-1", "-1.0", "distrust", "foe", "enemy", "dislike")


def read_types(columns: Columns) -> pd.Series | None:
    """Each row's type as a categorical, missing where it is unknown; None if the table gives no types."""
    table, option = columns.table, columns.shape.option
    if "label" in columns:
        types = one_spelling(table, by_distinct(columns.compact("label"), partial(answers, table)))
        if (count := types.nunique()) <= MOST_TYPES:
            return types
        cause = f"{table.title(columns.roles['label'])} has {count:,} values, past the limit of {MOST_TYPES} tie types"
        if "label" in columns.named_by_user or "time" not in columns.shape.roles:
            raise InputError(f"{table.name}: {cause}. Check {option}.")
        table.note(f"{cause}, and is left out.")
    if "sign" not in columns:
        return None
    types = by_distinct(columns.compact("sign"), partial(_signs, table, option))
    if not (types == "negative").any():
        table.note(
            "no sign is negative. If 0 is a type, call the column label; if it is no tie, call it weight."
        )
    if unsigned := int(types.isna().sum()):
        table.note(f"the type is unknown in {counted(unsigned, 'row')} whose sign is 0 or missing.")
    return types


def _signs(table: Table, option: str, cells: pd.Series) -> pd.Categorical:
    lowered = answers(table, cells).fillna("").str.lower()
    numbers = cells.mask(lowered.isin(FRIENDLY), "1").mask(lowered.isin(HOSTILE), "-1")
    return sign_types(parse_numbers(table, numbers, f"If the column names types, call it label in {option}."))


def sign_types(numbers: np.ndarray) -> pd.Categorical:
    """Missing where a number is 0 or NaN."""
    codes = np.select([numbers < 0, numbers > 0], [np.int8(0), np.int8(1)], np.int8(-1))
    return pd.Categorical.from_codes(codes, pd.Index(["negative", "positive"], dtype="str"))


def without_conflicts(table: Table, events: pd.DataFrame, ids: pd.Series, directed: bool) -> pd.DataFrame:
    """Stop, or blank the type, where one tie has two types at one time. The index holds line numbers."""
    typed = events["label"].notna() & (events["source"] != events["target"])
    typed = np.flatnonzero(typed & _may_conflict(events, len(ids), directed))
    rows = events.iloc[typed]
    ties = pd.DataFrame({"pair": pair_keys(rows["source"], rows["target"], len(ids), directed)}, index=typed)
    ties = ties.assign(time=rows["time"].to_numpy() if "time" in rows else 0, label=rows["label"].array)
    ties = ties[ties.groupby(["pair", "time"])["label"].transform("nunique") > 1]
    if ties.empty:
        return events
    count = counted(ties["pair"].nunique(), "tie")
    if table.options.conflicts == "unknown":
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


def _may_conflict(events: pd.DataFrame, n_actors: int, directed: bool) -> np.ndarray:
    """Marks the events whose pair has several types at their time, and rarely others, in 8 bytes an event.

    An event's key is a hash of its pair and time with its type in the low bits, so sorting puts conflicts together.
    """
    types = events["label"].astype("category").cat
    codes, low_bits = types.codes.to_numpy(), np.uint64((1 << len(types.categories).bit_length()) - 1)

    def hashes(rows: slice) -> np.ndarray:
        part = events.iloc[rows]
        found = pd.util.hash_array(pair_keys(part["source"], part["target"], n_actors, directed))
        if "time" in part:
            found += pd.util.hash_array(part["time"].to_numpy() + 0.0)  # Adding 0 makes -0.0 into 0.0.
        return found | low_bits

    parts, keys = blocks(len(events), BLOCK_ROWS), np.empty(len(events), dtype=np.uint64)
    for rows in parts:
        keys[rows] = np.where(codes[rows] < 0, 0, hashes(rows) - codes[rows].astype(np.uint64))
    keys.sort()
    suspects = [keys[:0]]
    for rows in parts:
        near = keys[rows.start : rows.stop + 1]
        suspects.append(near[1:][(near[1:] != near[:-1]) & (near[1:] ^ near[:-1] <= low_bits)] | low_bits)
    wanted, marked = pd.Index(np.concatenate(suspects)).unique(), np.zeros(len(events), dtype=bool)
    for rows in parts if len(wanted) else ():
        marked[rows] = wanted.get_indexer(hashes(rows)) >= 0
    return marked


def find_positive(types: list[str], wanted: str | None) -> tuple[str | None, bool]:
    """The type that means friend or superior, and whether the others are hostile."""
    friendly = [name for name in types if name.lower() in FRIENDLY]
    hostile = [name for name in types if name.lower() in HOSTILE]
    signed = len(friendly) == 1 and 0 < len(hostile) == len(types) - 1
    if wanted is None or not types:  # Without types, a model from another network may still predict them.
        return (friendly[0], True) if signed else (wanted, False)
    matches = [name for name in types if name.lower() == wanted.lower()]
    if not matches and signed and wanted.lower() in FRIENDLY:
        matches = friendly
    if not matches:
        raise InputError(
            f"--positive {quoted(wanted)} is not a tie type. The types are {examples(types, 10)}."
        )
    return matches[0], signed and matches == friendly


def other_than(name: str) -> str:
    """What to call whatever a list of one type leaves out."""
    return f"not {name}" if name.lower() == OTHER else OTHER


def listed_types(
    columns: Columns, events: pd.DataFrame, roster: Roster, directed: bool, two_mode: bool
) -> tuple[pd.Series, str | None]:
    """Each event's type as the table lists it, and the list's type if it has only one."""
    table, options, count = columns.table, columns.table.options, len(roster.ids)
    rows, pairs = _listed_rows(columns, roster)
    only = rows["label"].dropna().iloc[0] if rows["label"].nunique() == 1 else None
    if only is not None and options.unlisted is None:
        raise InputError(
            f"{table.name} lists ties of one type only. Say what the other ties are: --unlisted other (all of "
            "another type), --unlisted other-per-source (of another type, but only for the sources listed) "
            "or --unlisted unknown."
        )
    one_way = directed and (options.listed != "mutual" or two_mode)
    known = ((rows["source"] >= 0) & (rows["target"] >= 0)).to_numpy()
    listed = without_conflicts(table, rows[known], roster.ids, one_way)
    listed = listed.sort_values("label", kind="stable")  # A known type comes before a missing one.
    keys, first = np.unique(pair_keys(listed["source"], listed["target"], count, one_way), return_index=True)
    found = find_keys(keys, pair_keys(events["source"], events["target"], count, one_way))
    found[(events["source"] == events["target"]) & (not two_mode)] = -1
    labels = pd.Series(listed["label"].array.take(first).take(found, allow_fill=True), index=events.index)
    matched = known & np.isin(
        pair_keys(rows["source"], rows["target"], count, one_way), keys[found[found >= 0]]
    )
    if not matched.any():
        raise InputError(
            f"{table.name}: none of its pairs, such as {examples(pairs)}, is a tie. If they run the other way, "
            f"give {columns.shape.option} target,source{' or --listed mutual' * directed}."
        )
    table.note(f"{matched.sum():,} of {counted(len(rows), 'pair')} match a tie.")
    if (untied := pairs[~matched & known]).size:
        table.note(f"no tie joins {counted(len(untied), 'pair')} of actors, such as {examples(untied)}.")
    others = found < 0
    if options.unlisted == "other" and options.listed is None and directed and not two_mode:
        reverses = pair_keys(events["target"], events["source"], count)[others]
        if (
            doubtful := pairs[known & np.isin(pair_keys(rows["source"], rows["target"], count), reverses)]
        ).size:
            raise table.error_at_first(
                doubtful,
                "is listed, but its reverse is a tie too and is not. Give --listed mutual if a listed pair holds "
                "both ways, as friendship does, or --listed one-way if not.",
            )
    if options.unlisted == "other-per-source":
        sources = rows["source"].to_numpy()
        others &= np.isin(events["source"], sources) | (np.isin(events["target"], sources) & (not one_way))
    if options.unlisted in ("other", "other-per-source"):
        labels = labels.mask(others, other_than(only or ""))
        whose = "" if options.unlisted == "other" else " of the sources that it lists"
        table.note(f"the unlisted ties{whose} have the type {other_than(only or '')!r}.")
    return labels, only


def _listed_rows(columns: Columns, roster: Roster) -> tuple[pd.DataFrame, pd.Series]:
    """`source` and `target` as places in the roster or -1, and `label`; and each pair in words."""
    table = columns.table
    ids, ends = tie_ends(columns)
    lines, types = table.cells.index[ends.index], read_types(columns)
    ids = roster.spelled(ids)
    texts = {
        end: pd.Series(ids.array.take(ends[end].to_numpy(), allow_fill=True), index=lines) for end in ends
    }
    named = pd.concat(texts.values()).dropna()
    roster.check(table, columns.shape, named)
    if (strangers := named[rows_of(named, roster.ids) < 0]).size:
        shown = tally(strangers.value_counts().to_dict(), 5)
        table.note(f"in {counted(strangers.index.nunique(), 'row')}, an id is not an actor's: {shown}.")
    rows = pd.DataFrame({end: rows_of(text, roster.ids) for end, text in texts.items()}, index=lines)
    rows["label"] = table.options.positive or LISTED if types is None else plain(types).array.take(ends.index)
    answered = (ends >= 0).all(axis=1).to_numpy()
    if not answered.all():
        table.note(f"no type follows from {counted((~answered).sum(), 'missing answer')}.")
    return rows[answered], (texts["source"] + " → " + texts["target"])[answered]
