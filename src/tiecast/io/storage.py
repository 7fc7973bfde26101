"""Keep a dataset beside a manifest, as uncompressed Arrow files that jobs map from disk and so share."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from tiecast.io.account import count_ties
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.folders import claim_files, read_manifest, write_manifest

KINDS = {"Network": Network, "ReadyGraph": ReadyGraph}


def save_dataset(dataset: Dataset, manifest: Path, **about: Any) -> None:
    """`about` (the title, credit, notes and checksums) is kept for the report."""
    values = {field.name: getattr(dataset, field.name) for field in fields(dataset)}
    tables = {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}
    facts = {name: value for name, value in values.items() if name not in tables}
    names = [f"{name}.arrow" for name in tables]
    claim_files(manifest.parent, names)
    for name, table in zip(names, tables.values(), strict=True):
        _write_table(manifest.with_name(name), table)
    kind = type(dataset).__name__
    write_manifest(manifest, names, kind=kind, facts=facts, about=about, counts=_counts(dataset))


def load_dataset(manifest: Path, cuts: Sequence[float] | None = None) -> Dataset:
    content = read_manifest(manifest)
    tables = {Path(name).stem: _read_table(manifest.with_name(name)) for name in content["files"]}
    dataset = KINDS[content["kind"]](**tables, **content["facts"])
    if isinstance(dataset, Network):
        cuts = tuple(dataset.cuts if cuts is None else cuts)
        return replace(dataset, cuts=cuts, fixed=tuple(dataset.fixed), notes=tuple(dataset.notes))
    return dataset


def _write_table(path: Path, frame: pd.DataFrame) -> None:
    """A column can be mapped without a copy only if it is in one piece and keeps NaN as a number."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    for at, (_, column) in enumerate(frame.items()):
        if table.column(at).null_count and column.dtype in ("float32", "float64"):
            table = table.set_column(at, table.field(at), pa.array(column.to_numpy()))
    with atomic_path(path) as scratch, pa.ipc.new_file(str(scratch), table.schema) as file:
        file.write_table(table.combine_chunks())


def _read_table(path: Path) -> pd.DataFrame:
    if path.suffix == ".parquet":  # Format version 1.
        return pd.read_parquet(path)
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all().to_pandas(split_blocks=True)


def _counts(dataset: Dataset) -> dict[str, int]:
    if isinstance(dataset, ReadyGraph):
        return {"ties": len(dataset.variables), "typed_ties": int(dataset.variables["known"].sum())}
    ties, types = count_ties(dataset)
    return {
        "actors": dataset.n_actors,
        "ties": ties,
        "events": len(dataset.events),
        "typed_ties": sum(types.values()),
        "labelled_actors": dataset.labels["node"].nunique(),
        "items": len(dataset.items),
    }
