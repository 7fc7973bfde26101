"""Let anyone's method answer the strict splits, and compare it with ours."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tiecast.errors import InputError, NotApplicable
from tiecast.evaluation.contract import SELECTED, UNSCORED, Split, Study, Tables
from tiecast.evaluation.evaluate import measure_split
from tiecast.evaluation.intervals import metric_intervals, paired_differences
from tiecast.network.network import Network
from tiecast.runtime.folders import claim_files, write_manifest
from tiecast.runtime.frames import write_parquet
from tiecast.runtime.tables import defused, write_csv

YOURS = "Yours"


def open_splits(study: Study, dataset: Any, seed: int) -> Iterator[tuple[int, Split]]:
    """The strict splits on which `SELECTED` is tested, numbered from 0."""
    if not isinstance(dataset, Network):
        raise NotApplicable("A ready-made factor graph carries its own split.")
    splits = study.splits(dataset, seed)
    return enumerate(split for split in splits if split.protocol == "strict" and study.runs(SELECTED, split))


def export(study: Study, dataset: Any, seed: int, manifest: Path, **facts: Any) -> None:
    """Write what is visible in each split, and its queries. The answers stay unwritten."""
    tables = {
        f"{number}-{name}": table
        for number, split in open_splits(study, dataset, seed)
        for name, table in (
            split.visible.with_ids() | {"queries": study.describe(split).assign(split=number)}
        ).items()
    }
    names = [f"{name}.{suffix}" for name in tables for suffix in ("csv", "parquet")]
    claim_files(manifest.parent, names)
    for name, table in tables.items():
        write_csv(manifest.with_name(f"{name}.csv"), table, exact=True)
        write_parquet(manifest.with_name(f"{name}.parquet"), table)
    write_manifest(manifest, names, blocked=None, **facts)


def compare(
    study: Study,
    dataset: Any,
    seed: int,
    answers: pd.DataFrame,
    folds: pd.DataFrame,
    exported: Path | None = None,
) -> Tables:
    """`metrics` of the answers beside ours, their paired `differences` from each of ours, and `coverage`.

    `answers` has the queries' columns as text, and a numeric `score`. `exported` is the manifest of the splits
    that it answers, which must be those that are made here.
    """
    measured, coverage = [], []
    for number, split in open_splits(study, dataset, seed):
        queries = study.describe(split)
        if exported and not _holds(exported.with_name(f"{number}-queries.parquet"), queries):
            raise InputError(
                f"The splits in {exported.parent} are not those that this version of tiecast makes. "
                "Repeat the run with --export-splits, and score the new queries."
            )
        scores = _aligned(queries, answers[answers["split"] == str(number)])
        coverage.append((number, len(scores), int((~np.isnan(scores)).sum())))
        keys = {"method": YOURS, "protocol": split.protocol, "setting": split.setting, "repeat": split.repeat}
        measured.append(measure_split(study, split, _as_misses(scores, split.truth), seed).assign(**keys))
    if not any(scored for *_, scored in coverage):
        raise InputError(
            "No row of the scores matches an exported query. Keep the queries' columns as they are."
        )
    yours = pd.concat(measured)
    both = pd.concat(
        [yours, folds.merge(yours[["protocol", "setting"]].drop_duplicates())], ignore_index=True
    )
    others = [name for name in both["method"].unique() if name != YOURS]
    differences = pd.concat(
        {name: paired_differences(both, YOURS, name) for name in others}, names=["against"]
    )
    return {
        "metrics": metric_intervals(both),
        "differences": differences.reset_index(level=0).reset_index(drop=True),
        "coverage": pd.DataFrame(coverage, columns=["split", "queries", "scored"]),
    }


def _holds(file: Path, queries: pd.DataFrame) -> bool:
    return file.exists() and pd.read_parquet(file, columns=list(queries)).astype("str").equals(
        queries.astype("str")
    )


def _aligned(queries: pd.DataFrame, answers: pd.DataFrame) -> np.ndarray:
    """Each query's score, or NaN. An id may be as the CSV shows it or as the Parquet twin holds it."""
    keys = list(queries.columns)
    if missing := [key for key in keys if key not in answers]:
        raise InputError(
            f"The scores lack the column {missing[0]}; they need split, {', '.join(keys)} and score."
        )
    asked = queries.apply(defused)
    given = answers[keys].apply(defused).astype("str").assign(score=answers["score"]).drop_duplicates()
    if given.duplicated(keys).any():
        twice = ", ".join(given[given.duplicated(keys)].iloc[0][keys])
        raise InputError(f"The scores give two different values to the query {twice}.")
    return asked.merge(given, how="left", on=keys)["score"].to_numpy(dtype=float)


def _as_misses(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Unscored queries rank below all others, the true ones last, so none is ever found by luck."""
    return np.where(np.isnan(scores), UNSCORED * (1 + truth.ravel()), scores).reshape(truth.shape)
