"""Keep a dataset as Parquet tables beside a manifest."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from tiecast.io.results import read_frames, write_frames
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.runtime.folders import read_manifest

KINDS = {"Network": Network, "ReadyGraph": ReadyGraph}


def save_dataset(dataset: Dataset, manifest: Path, **about: Any) -> None:
    """`about` (the title, credit, notes and checksums) is kept for the report."""
    values = {field.name: getattr(dataset, field.name) for field in fields(dataset)}
    tables = {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}
    facts = {name: value for name, value in values.items() if name not in tables}
    write_frames(
        manifest, tables, kind=type(dataset).__name__, facts=facts, about=about, counts=_counts(dataset)
    )


def load_dataset(manifest: Path, cuts: Sequence[float] | None = None) -> Dataset:
    content = read_manifest(manifest)
    dataset = KINDS[content["kind"]](**read_frames(manifest), **content["facts"])
    if isinstance(dataset, Network):
        cuts = tuple(dataset.cuts if cuts is None else cuts)
        return replace(dataset, cuts=cuts, fixed=tuple(dataset.fixed), notes=tuple(dataset.notes))
    return dataset


def _counts(dataset: Dataset) -> dict[str, int]:
    if isinstance(dataset, ReadyGraph):
        return {"ties": len(dataset.variables), "typed_ties": int(dataset.variables["known"].sum())}
    return {
        "actors": dataset.n_actors,
        "ties": len(dataset.links),
        "events": len(dataset.events),
        "typed_ties": int(dataset.links["label"].notna().sum()) if "label" in dataset.links else 0,
        "labelled_actors": dataset.labels["node"].nunique(),
        "items": len(dataset.items),
    }
