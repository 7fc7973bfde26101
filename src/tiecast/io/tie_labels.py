"""Give ties the types that a separate table lists."""

import numpy as np
import pandas as pd

from tiecast.config.inputs import ReadingOptions
from tiecast.errors import InputError
from tiecast.io.actors import check_overlap
from tiecast.io.edges import tie_ends
from tiecast.io.roles import Columns
from tiecast.io.tie_types import read_types, without_conflicts
from tiecast.io.wording import counted, examples
from tiecast.network.ids import rows_of
from tiecast.network.links import find_keys, pair_keys

LISTED, OTHER = "listed", "other"


def listed_types(
    columns: Columns, events: pd.DataFrame, ids: pd.Series, directed: bool, options: ReadingOptions
) -> tuple[pd.Series, str | None]:
    """Each event's type, and the list's type if it has only one."""
    table = columns.table
    ends = tie_ends(columns)
    check_overlap(table, pd.concat(ends), ids, columns.shape)
    types = read_types(columns, options)
    if types is None:
        types = pd.Series(options.positive or LISTED, index=table.cells.index, dtype="str")
    only = types.dropna().iloc[0] if types.nunique() == 1 else None
    if only is not None and options.unlisted is None:
        raise InputError(
            f"{table.name} lists ties of one type only. Say what the other ties are: --unlisted other (all of "
            "another type), --unlisted other-per-source (of another type, but only for the sources listed) "
            "or --unlisted unknown."
        )
    rows = pd.DataFrame({"source": rows_of(ends[0], ids), "target": rows_of(ends[1], ids), "label": types})
    known = ((rows["source"] >= 0) & (rows["target"] >= 0)).to_numpy()
    listed = without_conflicts(table, rows[known], ids, directed, options)
    listed = listed.sort_values("label", kind="stable")  # A known type comes before a missing one.
    keys, first = np.unique(
        pair_keys(listed["source"], listed["target"], len(ids), directed), return_index=True
    )
    found = find_keys(keys, pair_keys(events["source"], events["target"], len(ids), directed))
    found[events["source"] == events["target"]] = -1
    labels = pd.Series(listed["label"].array.take(first).take(found, allow_fill=True), index=events.index)
    matched = known & np.isin(
        pair_keys(rows["source"], rows["target"], len(ids), directed), keys[found[found >= 0]]
    )
    _report(columns, ends, rows, matched, directed)
    if options.unlisted in ("other", "other-per-source"):
        others = found < 0
        if options.unlisted == "other-per-source":
            sources = rows["source"].to_numpy()
            others &= np.isin(events["source"], sources) | (
                np.isin(events["target"], sources) & (not directed)
            )
        name = f"not {only}" if only is not None and only.lower() == OTHER else OTHER
        labels = labels.mask(others, name)
        whose = "" if options.unlisted == "other" else " of the sources that it lists"
        table.note(f"the unlisted ties{whose} have the type {name!r}.")
    return labels, only


def _report(
    columns: Columns, ends: list[pd.Series], rows: pd.DataFrame, matched: np.ndarray, directed: bool
) -> None:
    table = columns.table
    pairs = ends[0] + " → " + ends[1]
    if not matched.any():
        raise InputError(
            f"{table.name}: none of its pairs, such as {examples(pairs)}, is a tie. If they run the other way, "
            f"give {columns.shape.option} target,source{' or --undirected' * directed}."
        )
    table.note(f"{matched.sum():,} of {counted(len(rows), 'pair')} match a tie.")
    strangers = ends[0].where(rows["source"] < 0, ends[1].where(rows["target"] < 0)).dropna()
    if len(strangers):
        shown = ", ".join(
            f"{examples([text])} ({counted(count, 'row')})"
            for text, count in strangers.value_counts().iloc[:5].items()
        )
        table.note(f"in {counted(len(strangers), 'row')}, an id is not an actor's: {shown}.")
    if (untied := pairs[~matched & (rows["source"] >= 0) & (rows["target"] >= 0)]).size:
        table.note(f"no tie joins {counted(len(untied), 'pair')} of actors, such as {examples(untied)}.")
