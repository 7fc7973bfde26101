"""A table that is an adjacency matrix, with the actors' ids along its top and its side."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.io.frames import frame_table
from tiecast.io.table import Table
from tiecast.io.vocabulary import MISSING

NO_TIE = [*MISSING, "0", "0.0", "0,0", "-", "false", "FALSE", "False"]


def as_edge_list(table: Table) -> Table:
    """One row for each filled cell. Any other table is returned as it is."""
    body = table.cells if table.header else table.cells.iloc[1:]
    if not 2 <= table.width - 1 <= len(body) <= table.width + 1:
        return table
    top = table.header or table.cells.iloc[0].tolist()
    body = body[body[0] != ""]
    ids = body[0].to_numpy()
    if top[1:] != list(ids) or len(set(ids)) < len(ids) or (top[0] and table.width < 5):
        return table
    values = body.iloc[:, 1:]
    rows, columns = np.nonzero(~values.isin(NO_TIE).to_numpy())
    entries = pd.Series(values.to_numpy()[rows, columns], dtype="str")
    role = "sign" if entries.str.startswith("-").any() else "weight"
    entries = entries.mask(entries.str.lower() == "true", "1")
    edges = pd.DataFrame({"source": ids[rows], "target": ids[columns], role: entries})
    table.note("read as an adjacency matrix, with a row for each source.")
    nodes = frame_table(table.name, pd.DataFrame({"node": ids}), table.notes)
    listed = frame_table(table.name, edges, table.notes, unit=table.unit, nodes=nodes)
    return replace(listed, cells=listed.cells.set_axis(body.index[rows]))
