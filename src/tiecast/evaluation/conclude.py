"""From a study's scores and its model to its finished tables."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.evaluate import method_names
from tiecast.evaluation.experiment import Experiment
from tiecast.evaluation.explained import explained_tables
from tiecast.evaluation.intervals import INTERVAL, METRIC_KEYS, comparisons, metric_intervals
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.progress import step
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import SELECTED, Study, Tables
from tiecast.studies.selection import Selected


def other_answers(
    study: Study, dataset: Dataset, model: Selected, top: int, pairs: pd.DataFrame | None
) -> Tables:
    """The companions of the predictions, and `pairs` if the user listed `source, target`."""
    tables = study.companions(dataset, model, top)
    if pairs is not None:
        try:
            tables["pairs"] = study.score_pairs(
                dataset, model, pairs[["source", "target"]].reset_index(drop=True)
            )
        except NotApplicable as reason:
            tables["skipped"] = pd.DataFrame({"what": ["pairs"], "reason": [str(reason)]})
    return tables


def conclude(
    experiment: Experiment,
    dataset: Dataset,
    shards: Sequence[Tables],
    model: Selected,
    answered: Tables,
    seed: int,
) -> Tables:
    """Every table of a study, given what `evaluate` returned for each shard of methods, and the model's answers."""
    study, caveat = experiment.study, experiment.study.caveat(dataset)
    tables = _merge(shards, method_names(experiment, dataset))
    skipped = tables.pop("skipped", pd.DataFrame(columns=["method", "reason"]))
    analyses = list(dict.fromkeys(zip(skipped["method"], skipped["reason"], strict=True)))
    if (folds := tables["folds"]).empty and not caveat:
        raise NotApplicable(
            analyses[0][1] if analyses else "There is too little data to hold any out for a test."
        )
    tables = {"metrics": metric_intervals(folds), "comparisons": comparisons(folds, SELECTED), **tables}
    for name, observe in experiment.observations(derive_seed(seed, study.name, "observe")).items():
        try:
            with step(f"Observing {name.replace('_', ' ')}"):
                tables[name] = observe(dataset)
        except NotApplicable as reason:
            analyses.append((name, str(reason)))
    tables |= {"selection": model.choice.table(), **answered}
    if samples := experiment.samples(dataset):
        tables["samples"] = pd.DataFrame({"sample": samples}, dtype="str")
    data = [*([("accuracy", caveat)] if caveat else []), *study.omissions(dataset)]
    if "skipped" in answered:
        data += answered["skipped"].itertuples(index=False, name=None)
    analyses += experiment.omissions(dataset, tables)
    rows = [(*row, kind) for kind, found in (("data", data), ("analysis", analyses)) for row in found]
    tables["skipped"] = pd.DataFrame(rows, columns=["what", "reason", "kind"], dtype="str")
    tables |= experiment.summarise(dataset, tables) if len(folds) else {}
    return tables | explained_tables(study, dataset, model, tables)


def leading_names(study: Study, dataset: Dataset) -> dict[str, Any]:
    """What `Findings` needs beside the tables."""
    return {
        "headline": study.headline(dataset),
        "baseline": study.baseline,
        "simple_rules": study.simple_rules,
    }


def empty_tables() -> Tables:
    """What stands for the tables that the workflow promises, where a study could not run."""
    return {
        "metrics": pd.DataFrame(columns=[*METRIC_KEYS, *INTERVAL]),
        "predictions": pd.DataFrame(columns=["probability"]),
    }


def _merge(shards: Sequence[Tables], methods: list[str]) -> Tables:
    """Rows in the order of one unsharded run."""
    merged = {}
    for name in sorted({name for shard in shards for name in shard}):
        parts = [shard[name] for shard in shards if name in shard]
        table = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
        rank = table.pop("split") * len(methods) + pd.Index(methods).get_indexer(table["method"])
        merged[name] = table.take(rank.to_numpy().argsort(kind="stable")).reset_index(drop=True)
    return merged
