"""From a study's scores to its finished tables."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Model, Study, Tables
from tiecast.evaluation.evaluate import method_names
from tiecast.evaluation.intervals import METRIC_KEYS, metric_intervals
from tiecast.evaluation.selection import Choice, fit_selected
from tiecast.runtime.seeds import derive_seed


def conclude(
    study: Study, dataset: Any, shards: Sequence[Tables], seed: int, pairs: pd.DataFrame | None = None
) -> Tables:
    """Intervals, observations and predictions, given what `evaluate` returned for each shard of methods.

    `pairs` is the user's own list to score, as `read_pairs` returns it.
    """
    tables = _merge(shards, method_names(study, dataset))
    skipped = tables.pop("skipped", pd.DataFrame(columns=["method", "reason"]))
    reasons = list(dict.fromkeys(zip(skipped["method"], skipped["reason"], strict=True)))
    if "folds" not in tables or tables["folds"].empty:
        raise NotApplicable(
            reasons[0][1] if reasons else "There is too little data to hold any out for a test."
        )
    tables = {"metrics": metric_intervals(tables["folds"]), **tables}
    for name, observe in study.observations(derive_seed(seed, study.name, "observe")).items():
        try:
            tables[name] = observe(dataset)
        except NotApplicable as reason:
            reasons.append((name, str(reason)))
    model = fit_selected(study, dataset, seed)
    tables["selection"] = _selection(model.choice, study.headline)
    tables |= study.predict(dataset, model, derive_seed(seed, study.name, "predict"))
    if pairs is not None:
        try:
            tables["pairs"] = _score_pairs(study, dataset, model, pairs)
        except NotApplicable as reason:
            reasons.append(("pairs", str(reason)))
    if samples := study.samples(dataset):
        tables["samples"] = pd.DataFrame({"sample": samples}, dtype="str")
    reasons += study.omissions(dataset, tables)
    tables["skipped"] = pd.DataFrame(reasons, columns=["what", "reason"], dtype="str")
    return tables | study.summarise(dataset, tables)


def empty_tables() -> Tables:
    """What stands for the tables that the workflow promises, where a study could not run."""
    return {
        "metrics": pd.DataFrame(columns=[*METRIC_KEYS, "value", "ci_low", "ci_high"]),
        "predictions": pd.DataFrame(columns=["probability"]),
    }


def _selection(choice: Choice, headline: str) -> pd.DataFrame:
    if not choice.validation:
        return pd.DataFrame({"method": [choice.method], "chosen": [True]})
    rows = [(name, headline, merit, name == choice.method) for name, merit in choice.validation.items()]
    return pd.DataFrame(rows, columns=["method", "metric", "validation", "chosen"])


def _merge(shards: Sequence[Tables], methods: list[str]) -> Tables:
    """Rows in the order of one unsharded run."""
    merged = {}
    for name in sorted({name for shard in shards for name in shard}):
        table = pd.concat([shard[name] for shard in shards if name in shard], ignore_index=True)
        table["_rank"] = table["split"] * len(methods) + pd.Index(methods).get_indexer(table["method"])
        merged[name] = table.sort_values("_rank", kind="stable", ignore_index=True).drop(
            columns=["_rank", "split"]
        )
    return merged


def _score_pairs(study: Study, dataset: Any, model: Model, pairs: pd.DataFrame) -> pd.DataFrame:
    """Every listed pair in its order; one with an unknown actor, or the same actor twice, gets no score."""
    rows = pairs[["source_row", "target_row"]]
    usable = rows[(rows >= 0).all(axis=1) & (rows["source_row"] != rows["target_row"])]
    if usable.empty:
        raise NotApplicable("No listed pair joins two actors of the network.")
    scores = study.score_pairs(dataset, model, usable.to_numpy())
    return pairs[["source", "target"]].join(scores.set_axis(usable.index))
