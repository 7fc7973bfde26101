"""`tiecast score`: an outside method's scores beside ours."""

from contextlib import chdir
from pathlib import Path

import pandas as pd
import typer

from tiecast.cli.folder import occupied, saved_settings
from tiecast.errors import InputError
from tiecast.evaluation.outside import compare
from tiecast.evaluation.wording import interval_text, metric_name
from tiecast.io.read import read_text_table
from tiecast.io.results import StoredTables, write_tables
from tiecast.papers.registry import experiment_of
from tiecast.pipeline.plan import Plan
from tiecast.pipeline.study_files import open_study
from tiecast.runtime.folders import read_manifest
from tiecast.runtime.progress import showing_progress
from tiecast.studies.base import Tables


def score_outside(folder: Path, scores: Path, study_name: str, dataset_name: str | None) -> None:
    plan = Plan(saved_settings(folder))
    names = [name for name, study in plan.predictive if study == study_name and dataset_name in (None, name)]
    if len(names) != 1:
        raise InputError(
            f"Choose one of {', '.join(names)} with --dataset."
            if names
            else f"{folder} has no such {study_name} study."
        )
    pair, answers = (names[0], study_name), _read_scores(scores)
    with occupied(folder), chdir(folder):
        if not (exported := plan.layout.splits(*pair)).exists():
            raise InputError(f"{folder} has no exported splits. Run it again with --export-splits.")
        ours, yours = StoredTables(plan.layout.tables(*pair)), plan.layout.yours(*pair)
        if reason := ours.facts["blocked"] or read_manifest(exported)["blocked"]:
            raise InputError(f"The {study_name} study has no splits to score. {reason}")
        study, dataset = open_study(plan.study_job(*pair))
        with showing_progress("Scoring"):
            tables = compare(
                experiment_of(study), dataset, plan.settings.seed, answers, ours["folds"], exported
            )
        write_tables(yours, tables, folds=ours.facts["files"]["folds.csv"])
    _show(tables, study.headline(dataset))
    typer.echo(f"Tables: {folder / yours.parent}")


def _read_scores(path: Path) -> pd.DataFrame:
    answers = read_text_table(path).rename(columns=lambda name: name.strip().lower())
    if missing := {"split", "score"} - set(answers):
        raise InputError(
            f"{path} has no column {min(missing)}. Add `score` to the exported queries' columns."
        )
    numbers = pd.to_numeric(answers["score"].str.replace(",", "."), errors="coerce")
    if len(wrong := answers["score"][numbers.isna() & answers["score"].str.strip().str.len().gt(0)]):
        raise InputError(
            f"{path}: the score {wrong.iloc[0]!r} is not a number. Leave it empty to skip a query."
        )
    return answers.assign(score=numbers)


def _show(tables: Tables, headline: str) -> None:
    queries, scored = tables["coverage"][["queries", "scored"]].sum()
    typer.echo(f"You scored {scored:,} of {queries:,} queries; any other counts as a miss.")
    both = tables["metrics"].merge(
        tables["differences"].rename(columns={"against": "method"}),
        how="left",
        on=["method", "protocol", "setting", "metric"],
        suffixes=("", "_gain"),
    )
    for setting, rows in both[both["metric"] == headline].groupby("setting", sort=False):
        typer.echo(f"{metric_name(headline)}, {setting}")
        for row in rows.itertuples():
            line = f"  {row.method:<34}{interval_text(row.value, row.ci_low, row.ci_high):<28}"
            if pd.notna(row.value_gain):
                gain = interval_text(row.value_gain, row.ci_low_gain, row.ci_high_gain)
                line += f"yours is {_verdict(row.ci_low_gain, row.ci_high_gain)}: {gain}"
            typer.echo(line.rstrip())


def _verdict(low: float, high: float) -> str:
    return "better" if low > 0 else "worse" if high < 0 else "not clearly different"
