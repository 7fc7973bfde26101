"""The tables and figures that span datasets."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tiecast.config.claims import Claim, read_claims, slides_in
from tiecast.io.results import StoredTables, write_tables
from tiecast.papers.verdicts import Results, judge
from tiecast.report.drawing import charts_of, draw_all, wanted_charts


def open_results(manifests: Iterable[Path]) -> Results:
    """The tables of each study that ran, by (dataset, study)."""
    stored = (tables for tables in map(StoredTables, manifests) if not tables.facts["blocked"])
    return {(tables.folder.parent.name, tables.folder.name): tables for tables in stored}


def stack(results: Results, name: str, study: str | None = None) -> pd.DataFrame:
    """Every table called `name`, led by the columns `dataset` and `study`."""
    found = {
        key: tables[name] for key, tables in results.items() if name in tables and study in (None, key[1])
    }
    if not found:
        return pd.DataFrame(columns=["dataset", "study"])
    return pd.concat(found, names=["dataset", "study"]).reset_index(level=[0, 1]).reset_index(drop=True)


def draw_across(results: Results, only: Collection[str] | None, folder: Path) -> list[dict[str, Any]]:
    """The figures that compare datasets, for each study that ran on several or whose figure is asked for."""
    counts = Counter(study for _, study in results)
    work = [
        (study, chart, stack(results, chart.table, study))
        for study, count in counts.items()
        if count > 1 or only
        for chart in wanted_charts(study, only, across_datasets=True)
    ]
    return draw_all(folder / "figures", work)


def claims_beside(figures: Collection[str] | None, claims: list[Claim]) -> list[Claim]:
    """The claims on the slides of these figures, each named as `study/figure`; all of them if none is named."""
    if not figures:
        return claims
    slides = {
        (study, slide)
        for study, _, name in (figure.partition("/") for figure in figures)
        for chart in charts_of(study)
        if chart.name == name
        for slide in slides_in(chart.slide)
    }
    return [
        claim for claim in claims if any((claim.study, slide) in slides for slide in slides_in(claim.slide))
    ]


def summarise(
    manifests: Sequence[Path], claims: Path | None, only: Collection[str] | None, out: Path
) -> None:
    results = open_results(manifests)
    tables = {name: stack(results, name) for name in ("metrics", "calibration")}
    if claims and (stated := claims_beside(only, read_claims(claims))):
        tables |= judge(stated, results)
    write_tables(out, tables, figures=draw_across(results, only, out.parent))
