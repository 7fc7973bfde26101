"""The report: one self-contained HTML file."""

import base64
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from tiecast.config.layout import Layout
from tiecast.config.run import STUDIES, RunSettings
from tiecast.evaluation.findings import leading_rows
from tiecast.evaluation.wording import interval_text, metric_name
from tiecast.io.results import StoredTables
from tiecast.papers.verdicts import VERDICTS
from tiecast.report.wording import STUDY_WORDING, stored_findings
from tiecast.runtime.atomic import write_text
from tiecast.runtime.folders import read_manifest

SHOWN_PREDICTIONS = 12
SHOWN_METRICS = 4


def write_page(settings: RunSettings, record: dict[str, Any]) -> None:
    layout = Layout(settings.output)
    summary = StoredTables(layout.summary)
    datasets = [_dataset(settings, name) for name, own in settings.datasets.items() if own.studies]
    ran = {study["name"] for dataset in datasets for study in dataset["studies"] if not study["blocked"]}
    environment = Environment(
        loader=PackageLoader("tiecast.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    claims = summary["claims"] if "claims" in summary else pd.DataFrame(columns=["verdict"])
    page = environment.get_template("report.html").render(
        claims=claims.to_dict("records"),
        totals=claims["verdict"].value_counts().reindex(VERDICTS, fill_value=0).to_dict(),
        datasets=datasets,
        figures=_figures(summary.folder, summary.facts["figures"]),
        wording=STUDY_WORDING,
        ran=[study for study in STUDIES if study in ran],
        record=record,
    )
    write_text(layout.report, page)


def _dataset(settings: RunSettings, name: str) -> dict[str, Any]:
    layout, own = Layout(settings.output), settings.datasets[name]
    network = read_manifest(layout.network(name))
    studies = [
        _study(
            study,
            StoredTables(layout.tables(name, study)),
            read_manifest(layout.figures(name, study))["figures"],
        )
        if study in own.studies
        else {"name": study, "blocked": own.skipped[study]}
        for study in STUDIES
        if study in own.studies or study in own.skipped
    ]
    about = {"title": None, "credit": None, "licence": None, "caveat": None, "notes": []} | network["about"]
    counts = {kind.replace("_", " "): count for kind, count in network["counts"].items() if count}
    horizon = read_manifest(layout.snapshots(name))["horizon"]
    return {"name": name, **about, "counts": counts, "horizon": horizon, "studies": studies}


def _study(name: str, tables: StoredTables, figures: list[dict[str, str]]) -> dict[str, Any]:
    if tables.facts["blocked"]:
        return {"name": name, "blocked": tables.facts["blocked"]}
    listed = [
        table for table in ("predictions", "candidates") if table in tables and tables.count_rows(table)
    ]
    return {
        "name": name,
        "blocked": None,
        "finding": stored_findings(name, tables).summary,
        "scores": _scores(leading_rows(tables["metrics"]), tables.facts["headline"]),
        "figures": _figures(tables.folder, figures),
        "predictions": {table: _shown(tables.likeliest(table, SHOWN_PREDICTIONS)) for table in listed},
        "samples": list(tables["samples"]["sample"]) if "samples" in tables else [],
        "skipped": tables["skipped"].groupby("reason", sort=False)["what"].agg(", ".join).to_dict(),
    }


def _scores(rows: pd.DataFrame, headline: str) -> pd.DataFrame:
    """Methods by metric, the best on the headline first."""
    metrics = [*dict.fromkeys(sorted(rows["metric"], key=lambda metric: metric != headline))][:SHOWN_METRICS]
    methods = rows[rows["metric"] == metrics[0]].sort_values("value", ascending=False, kind="stable")[
        "method"
    ]
    texts = rows.assign(text=list(map(interval_text, rows["value"], rows["ci_low"], rows["ci_high"])))
    table = texts.pivot(index="method", columns="metric", values="text").loc[methods, metrics]
    return table.rename(columns=metric_name).fillna("").reset_index()


def _shown(top: pd.DataFrame) -> pd.DataFrame:
    return top.assign(probability=top["probability"].map("{:.3g}".format)).fillna("")


def _figures(folder: Path, figures: list[dict[str, str]]) -> list[dict[str, str]]:
    images = (
        base64.b64encode((folder / "figures" / f"{figure['name']}.png").read_bytes()) for figure in figures
    )
    return [figure | {"png": image.decode()} for figure, image in zip(figures, images, strict=True)]
