"""The report: one self-contained HTML file."""

import base64
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from tiecast.config.catalogue import find_entry
from tiecast.config.claims import slides_in
from tiecast.config.layout import Layout
from tiecast.config.run import RunSettings
from tiecast.evaluation.wording import list_text
from tiecast.io.results import PERSONAL_TABLES, StoredTables
from tiecast.papers.verdicts import VERDICTS
from tiecast.report.methods import cited_in, methods_paragraph
from tiecast.report.overview import DRAWING
from tiecast.report.tables import effect_rows, method_scores, top_predictions
from tiecast.report.wording import STUDY_TITLES, answer_of, stored_findings
from tiecast.runtime.atomic import read_json, write_text
from tiecast.runtime.folders import read_manifest

LISTED_FILES = (PERSONAL_TABLES - {"highlights"}) | {"effects"}
Context = dict[str, Any]


def render(template: str, **context: Any) -> str:
    environment = Environment(
        loader=PackageLoader("tiecast.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template(template).render(**context)


def write_page(settings: RunSettings, record: Context) -> None:
    layout = Layout(settings.output)
    datasets = [
        _dataset(layout, name, own.studies, read_manifest(layout.network(name))["about"], own.skipped)
        for name, own in settings.datasets.items()
        if own.studies
    ]
    _write(layout, datasets, record, bool(settings.figures), explorer=settings.explore, redrawn=False)


def write_redrawn_page(
    layout: Layout, studies: Sequence[tuple[str, str]], record: Path, narrowed: bool
) -> None:
    """The report on tables that came from the reference, which keeps no network and no predictions."""
    by_dataset = defaultdict(list)
    for name, study in studies:
        by_dataset[name].append(study)
    datasets = [
        _dataset(layout, name, own, find_entry(name).model_dump(), {}) for name, own in by_dataset.items()
    ]
    _write(layout, datasets, read_json(record), narrowed, explorer=False, redrawn=True)


def _write(layout: Layout, datasets: list[Context], record: Context, narrowed: bool, **context: bool) -> None:
    summary = StoredTables(layout.summary)
    across = _figures(summary.folder, summary.facts["figures"])
    claims = summary["claims"] if "claims" in summary else pd.DataFrame(columns=["verdict"])
    claims = (
        claims.reindex(columns=claims.columns.union(["qualifier", "revised"]))
        .astype("str")
        .fillna("")
        .to_dict("records")
    )
    slides = _slides(datasets, across, claims) if claims or narrowed else []
    if narrowed:
        claims = [claim for claim in claims if any(claim in slide["claims"] for slide in slides)]
    page = render(
        "report.html",
        claims=claims,
        totals={verdict: sum(claim["verdict"] == verdict for claim in claims) for verdict in VERDICTS},
        slides=slides,
        datasets=datasets,
        across=across,
        titles=STUDY_TITLES,
        record=record,
        narrowed=narrowed,
        **context,
    )
    write_text(layout.report, page)


def _slides(datasets: list[Context], across: list[Context], claims: list[Context]) -> list[Context]:
    """Each figure that answers a slide, with its drawings and the claims of that slide.

    The drawings are moved out of `datasets` and `across`, so that the page holds each once.
    """
    owners = [(across, "")]
    owners += [(study["figures"], dataset["name"]) for dataset in datasets for study in dataset["studies"]]
    slides: dict[tuple[str, str], Context] = {}
    for figures, dataset in owners:
        for figure in [figure for figure in figures if figure["slide"]]:
            figures.remove(figure)
            beside = [
                claim
                for claim in claims
                if claim["study"] == figure["study"]
                and slides_in(claim["slide"]) & slides_in(figure["slide"])
            ]
            slide = slides.setdefault(
                (figure["study"], figure["name"]), figure | {"claims": beside, "drawings": []}
            )
            slide["drawings"].append(figure | {"dataset": dataset})
    for slide in slides.values():
        judged = [result for claim in slide["claims"] for result in claim["ours"].split("; ")]
        slide["drawings"].sort(
            key=lambda each: not any(result.startswith(f"{each['dataset']} ") for result in judged)
        )
    return sorted(slides.values(), key=_slide_order)


def _slide_order(slide: Context) -> tuple[int, int]:
    numbers = [int(name) for name in slides_in(slide["slide"]) if name.isdigit()]
    return list(STUDY_TITLES).index(slide["study"]), min(numbers, default=0)


def _dataset(
    layout: Layout, name: str, studies: Sequence[str], about: Context, skipped: Mapping[Any, str]
) -> Context:
    """The overview is absent where the tables came from the reference."""
    manifest = layout.overview(name)
    overview = read_manifest(manifest) if manifest.exists() else {}
    stored = {study: StoredTables(layout.tables(name, study)) for study in STUDY_TITLES if study in studies}
    ran = [
        _study(
            study, tables, read_manifest(layout.figures(name, study))["figures"], overview.get("clock", "")
        )
        for study, tables in stored.items()
        if not tables.facts["blocked"]
    ]
    blocked = {study: tables.facts["blocked"] for study, tables in stored.items() if tables.facts["blocked"]}
    return {
        "name": name,
        **{key: about.get(key) for key in ("title", "credit", "licence", "caveat")},
        **{key: overview.get(key) for key in ("sentence", "facts", "caption", "notes")},
        "drawing": _encoded(manifest.with_name(DRAWING)) if "facts" in overview else None,
        "studies": ran,
        "skipped": {study: reason for study, reason in skipped.items() if study not in studies} | blocked,
        "references": sorted({reference for study in ran for reference in study["references"]}),
    }


def _study(name: str, tables: StoredTables, listed: list[Context], clock: str) -> Context:
    figures, skipped = _figures(tables.folder, listed), tables.get("skipped")
    study = {
        "name": name,
        "answer": answer_of(name, tables),
        "figures": figures,
        "files": [f"{table}.csv" for table in tables if table in LISTED_FILES],
        "skipped": {}
        if skipped is None
        else skipped.groupby("reason", sort=False)["what"].agg(list_text).to_dict(),
    }
    if findings := stored_findings(name, tables):
        methods = methods_paragraph(findings, clock)
        heading, top = top_predictions(findings)
        study |= {"heading": heading, "top": top, "scores": method_scores(findings), "sentences": []}
    else:
        methods = tables.facts["methods"]
        study |= {"heading": "Effects", "top": effect_rows(tables["effects"]), "scores": None}
        study |= {"sentences": tables.facts["sentences"]}
    return study | {"methods": methods, "references": cited_in(methods)}


def _encoded(image: Path) -> str:
    return base64.b64encode(image.read_bytes()).decode()


def _figures(folder: Path, figures: list[Context]) -> list[Context]:
    return [figure | {"png": _encoded(folder / "figures" / f"{figure['name']}.png")} for figure in figures]
