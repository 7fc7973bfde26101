"""The parts of `tiecast paper` that set each figure beside the claims of its slide."""

from collections.abc import Sequence
from pathlib import Path

from tiecast.config.claims import read_claims
from tiecast.config.layout import Layout
from tiecast.config.paths import workflow_root
from tiecast.io.results import StoredTables, write_tables
from tiecast.report.drawing import charts_of, draw_chart, draw_study
from tiecast.report.page import write_redrawn_page
from tiecast.report.reference import copy_tables
from tiecast.report.summary import claims_beside, draw_across, open_results, stack
from tiecast.runtime.folders import write_manifest


def datasets_for(figures: Sequence[str], reference: Path) -> list[str]:
    """The datasets that have something to show in these figures. Those that decide a figure's claims suffice."""
    claims, needed = read_claims(workflow_root() / "config" / "claims.yaml"), []
    for study, _, name in (figure.partition("/") for figure in figures):
        chart = next(chart for chart in charts_of(study) if chart.name == name)
        results = open_results(sorted(reference.glob(f"*/{study}/tables.json")))
        showing = [
            key[0]
            for key, tables in results.items()
            if (reference.joinpath(*key) / "figures" / f"{name}.png").exists()
            or (chart.across_datasets and draw_chart(chart, stack({key: tables}, chart.table)))
        ]
        beside = claims_beside([f"{study}/{name}"], claims)
        deciding = {dataset for claim in beside for dataset in claim.datasets + claim.stand_ins}
        needed += [each for each in showing if each in deciding] or showing or [key[0] for key in results]
    return list(dict.fromkeys(needed))


def redraw(reference: Path, out: Path, studies: Sequence[tuple[str, str]], figures: Sequence[str]) -> None:
    """Draw the figures of each (dataset, study) from the reference's tables, and write the report on them."""
    stored, layout, only = Layout(reference), Layout(out), figures or None
    for pair in studies:
        copy_tables(stored.tables(*pair), layout.tables(*pair))
        write_manifest(layout.figures(*pair), [], figures=draw_study(layout.tables(*pair), only))
    results = open_results(layout.tables(*pair) for pair in studies)
    write_tables(
        layout.summary,
        StoredTables(stored.summary),
        figures=draw_across(results, only, layout.summary.parent),
    )
    write_redrawn_page(layout, studies, stored.record, bool(figures))
