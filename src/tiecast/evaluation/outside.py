"""Let anyone's method answer the strict splits, and compare it with ours."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tiecast.errors import InputError, NotApplicable
from tiecast.evaluation.evaluate import evaluate
from tiecast.evaluation.experiment import Experiment
from tiecast.evaluation.folds import Folds
from tiecast.evaluation.intervals import comparisons, metric_intervals
from tiecast.io.results import defused, write_csv, write_parquet
from tiecast.models.base import Examples, Model
from tiecast.models.metrics import Weights
from tiecast.models.queries import actor_rows, queries_of
from tiecast.network.network import ACTOR_COLUMNS, Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.folders import claim_files, read_manifest, write_manifest
from tiecast.studies.base import SELECTED, UNSCORED, Split, Study, Tables, actors_of

YOURS = "Yours"


def open_splits(experiment: Experiment, dataset: Dataset, seed: int) -> Iterator[Split]:
    """The strict splits on which `SELECTED` is tested."""
    if not isinstance(dataset, Network):
        raise NotApplicable("A ready-made factor graph carries its own split.")
    splits = experiment.splits(dataset, seed)
    return (split for split in splits if split.protocol == "strict" and experiment.runs(SELECTED, split))


def export(experiment: Experiment, dataset: Dataset, seed: int, manifest: Path, **facts: Any) -> None:
    """Write what is visible in each split, and its queries. The answers stay unwritten."""
    tables = {
        f"{number}-{name}": table
        for number, split in enumerate(open_splits(experiment, dataset, seed))
        for name, table in (
            split.visible.with_ids() | {"queries": experiment.describe(split).assign(split=number)}
        ).items()
    }
    names = [f"{name}.{suffix}" for name in tables for suffix in ("csv", "parquet")]
    claim_files(manifest.parent, names)
    for name, table in tables.items():
        write_csv(manifest.with_name(f"{name}.csv"), table, exact=True)
        write_parquet(manifest.with_name(f"{name}.parquet"), table)
    write_manifest(manifest, names, blocked=None, **facts)


def compare(
    experiment: Experiment,
    dataset: Dataset,
    seed: int,
    answers: pd.DataFrame,
    folds: pd.DataFrame,
    exported: Path,
) -> Tables:
    """`metrics` of the answers beside ours, their paired `differences` from each of ours, and `coverage`.

    `answers` has the queries' columns as text, and a numeric `score`. `exported` is the manifest of the splits
    that it answers. If the run's `folds` were measured on other splits, as by an earlier release or with another
    seed, our methods are tested again on the exported ones.
    """
    stored = _read_export(exported)
    current = (folds["repeat"] < 0).any()  # An earlier release stored no resamples.
    splits = list(open_splits(experiment, dataset, seed)) if current else []
    if not (current and _same_queries(experiment, splits, stored)):
        splits = [
            replace(_rebuilt(experiment.study, actors_of(dataset), tables), repeat=number)
            for number, tables in enumerate(stored)
        ]
        folds = evaluate(_Repeated(experiment.study, experiment, splits), dataset, seed)["folds"]
    measured, coverage = Folds(), []
    for number, (split, tables) in enumerate(zip(splits, stored, strict=True)):
        queries = queries_of(split.visible, split.examples).filter(list(tables["queries"]))
        scores = _aligned(queries, answers[answers["split"] == str(number)]).reshape(split.examples.shape)
        coverage.append((number, len(tables["queries"]), int((~np.isnan(scores)).sum())))
        if scores.shape[1:] == (2,) and len(tables["queries"]) == len(scores):
            scores = np.where(np.isnan(scores), -scores[:, ::-1], scores)
        # Unscored queries rank below all others, the true ones last, so none is ever found by luck.
        scores = np.where(np.isnan(scores), UNSCORED * (1 + split.examples.answers), scores)
        measured.add(
            YOURS, split, number, experiment.measure(split, scores, Weights.of(split.examples, seed))
        )
    if not any(scored for *_, scored in coverage):
        raise InputError(
            "No row of the scores matches an exported query. Keep the queries' columns as they are."
        )
    yours = measured.table()
    both = pd.concat(
        [yours, folds.merge(yours[["protocol", "setting"]].drop_duplicates())], ignore_index=True
    )
    return {
        "metrics": metric_intervals(both),
        "differences": comparisons(both, YOURS),
        "coverage": pd.DataFrame(coverage, columns=["split", "queries", "scored"]),
    }


def _read_export(manifest: Path) -> list[Tables]:
    """The tables of each split, by name."""
    splits: dict[int, Tables] = {}
    for file in (
        manifest.with_name(name) for name in read_manifest(manifest)["files"] if name.endswith(".parquet")
    ):
        number, _, name = file.stem.partition("-")
        splits.setdefault(int(number), {})[name] = pd.read_parquet(file).drop(
            columns=["split"] * (name == "queries")
        )
    return [splits[number] for number in sorted(splits)]


def _same_queries(experiment: Experiment, splits: Sequence[Split], stored: Sequence[Tables]) -> bool:
    return len(splits) == len(stored) and all(
        experiment.describe(split).astype("str").equals(tables["queries"].astype("str"))
        for split, tables in zip(splits, stored, strict=True)
    )


def _rebuilt(study: Study, dataset: Network, tables: Tables) -> Split:
    """The split that these exported tables describe."""
    empty = {name: getattr(dataset, name).head(0) for name in ACTOR_COLUMNS}
    visible = replace(dataset, nodes=tables["nodes"], **empty)
    filled = {}
    for name in ACTOR_COLUMNS.keys() & tables:
        rows = actor_rows(visible, tables[name], ACTOR_COLUMNS[name], name == "relations")
        filled[name] = tables[name].assign(**dict(zip(ACTOR_COLUMNS[name], rows.T, strict=True)))
    # A snapshot ends at the first cut that is not before its last event.
    kept = np.searchsorted(dataset.cuts, filled["events"]["time"].max()) + 1 if dataset.timed else 0
    signed = dataset.signed and "label" in filled["events"]
    visible = study.prepared(replace(visible, **filled, signed=signed, cuts=dataset.cuts[:kept]))
    queries = tables["queries"].drop(columns=["label", "time"], errors="ignore")
    asked = queries.drop_duplicates() if "label" in tables["queries"] else queries
    return study.answered(
        dataset, visible, Examples(actor_rows(visible, asked, list(asked)), study.labels(dataset))
    )


@dataclass(frozen=True, eq=False)
class _Repeated(Experiment):
    """Another experiment's methods, on the splits given."""

    original: Experiment
    given: Sequence[Split]

    def splits(self, dataset: Dataset, seed: int) -> Iterator[Split]:
        return iter(self.given)

    def methods(self, dataset: Dataset) -> Mapping[str, Model]:
        wanted = {self.study.baseline, *self.study.simple_rules, *self.study.candidates(dataset)}
        return {name: method for name, method in self.original.methods(dataset).items() if name in wanted}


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
