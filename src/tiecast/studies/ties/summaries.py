"""Tables derived from the study's finished ones."""

from collections.abc import Iterator

import pandas as pd

from tiecast.evaluation.contract import Tables
from tiecast.evaluation.intervals import INTERVAL, paired_gains
from tiecast.network.ready_graph import Dataset, ReadyGraph
from tiecast.studies.ties.labelled import LabelledTies


def kind_of(dataset: Dataset) -> str:
    if isinstance(dataset, ReadyGraph):
        return "ready-made"
    return "directed" if dataset.directed else "undirected"


def dataset_counts(dataset: Dataset, ties: LabelledTies) -> pd.DataFrame:
    """The slides' table of datasets. A ready-made graph has no actors."""
    layout, evidence = ties.layout, ties.evidence
    counts = {"kind": kind_of(dataset), "actors": layout.network.n_actors if layout else 0}
    counts |= {"ties": len(ties.labels), "labelled": len(ties.known), "types": len(evidence.types)}
    if isinstance(dataset, ReadyGraph):
        triangles = used = int((dataset.factors["third"] >= 0).sum())
    elif layout is not None:
        triangles, used = layout.triangles.total, len(layout.triangles.edges)
    counts |= {"triangles": triangles, "triangles_used": used, "focus": evidence.types[evidence.focus]}
    return pd.DataFrame([counts | {"focus_share": (ties.labels[ties.known] == evidence.focus).mean()}])


def _theory_tests(tables: Tables) -> Iterator[tuple[str, pd.Series]]:
    rows = {
        row["statistic"]: row.drop("statistic").astype(float)
        for name in ("balance", "structural_holes", "status", "two_step_flow")
        if name in tables
        for _, row in tables[name].iterrows()
    }
    if (row := rows.get("balanced by type")) is not None:
        yield "balance_gain", row[INTERVAL] - rows["balanced by any tie"]["value"]
        yield "balance_over_shuffled", row[INTERVAL] - row["shuffled"]
    if (row := rows.get("fit an order")) is not None:
        yield "status_consistent_share", row[INTERVAL]
        yield "status_over_shuffled", row[INTERVAL] - row["shuffled"]
    for statistic, name in (
        ("spanner_same_type_lift", "with a spanner"),
        ("leader_status_lift", "leader is higher"),
    ):
        if (row := rows.get(name)) is not None and row["shuffled"] > 0:
            yield statistic, row[INTERVAL] / row["shuffled"] - 1


def _against_pfg(folds: pd.DataFrame, prefix: str) -> pd.DataFrame:
    """The paired gain over PFG of each method whose name starts with `prefix`."""
    names = [name for name in folds["method"].unique() if name.startswith(prefix)]
    return paired_gains(folds, names, over="PFG")


def summarise(dataset: Dataset, tables: Tables, settings_compared: set[str]) -> Tables:
    metrics = tables["metrics"]
    compared = metrics["setting"].isin(settings_compared) & ~metrics["method"].str.startswith("PFG without")
    found = {
        "results": metrics[compared].assign(kind=kind_of(dataset)).reset_index(drop=True),
        "theory_tests": pd.DataFrame([{"statistic": name, **row} for name, row in _theory_tests(tables)]),
        "contribution": _against_pfg(tables["folds"], "PFG without"),
        "transfer": _against_pfg(tables["folds"], "TranFG"),
    }
    return {name: table for name, table in found.items() if not table.empty}
