"""The parts of `tiecast paper`: narrow its config, list its figures, or redraw them from the reference."""

from pathlib import Path
from typing import Any

import typer

from tiecast.config.layout import Layout
from tiecast.config.paths import workflow_root
from tiecast.config.run import STUDIES, RunSettings
from tiecast.config.validation import packaged_yaml, validated
from tiecast.errors import InputError
from tiecast.runtime.folders import claim_files

REFERENCE = workflow_root() / "results" / "reference"


def narrowed(config: dict[str, Any], only: list[str], studies: set[str] | None = None) -> dict[str, Any]:
    """`config` with only these datasets and studies, and the datasets that they transfer from."""
    datasets = validated(RunSettings, config).datasets
    if unknown := [name for name in only if name not in datasets]:
        raise InputError(f"--only: there is no dataset {unknown[0]!r}. Choose from {', '.join(datasets)}.")
    kept = {
        name: [study for study in own.studies if studies is None or study in studies]
        for name, own in datasets.items()
        if name in (only or datasets)
    }
    kept = {name: wanted for name, wanted in kept.items() if wanted}
    if not kept:
        raise InputError("None of these datasets has a study to run for these figures.")
    sources = [
        source for name in kept if "ties" in kept[name] for source in datasets[name].ties.transfer_from
    ]
    chosen = {
        name: (config["datasets"][name] or {}) | {"studies": kept.get(name, [])} for name in [*kept, *sources]
    }
    for own in chosen.values():
        if "ties" not in own["studies"]:
            own.pop("ties", None)
    return config | {"datasets": chosen}


def paper_config(only: list[str], figures: list[str]) -> dict[str, Any]:
    config = packaged_yaml("paper.yaml")
    config["datasets"] |= {
        name: own for name, own in packaged_yaml("large.yaml")["datasets"].items() if name in only
    }
    if not figures:
        return narrowed(config, only)
    from tiecast.report.paper import datasets_for

    studies = _studies_of(figures)
    return narrowed(config, only or datasets_for(figures, REFERENCE), studies) | {"figures": figures}


def _figure_slides() -> dict[str, str]:
    from tiecast.report.drawing import charts_of

    return {f"{study}/{chart.name}": chart.slide or "-" for study in STUDIES for chart in charts_of(study)}


def _studies_of(figures: list[str]) -> set[str]:
    if unknown := set(figures) - set(_figure_slides()):
        raise InputError(f"--figure: there is no figure {min(unknown)!r}. `tiecast paper --list` shows them.")
    return {figure.partition("/")[0] for figure in figures}


def list_figures() -> None:
    slides = {"FIGURE": "SLIDE"} | _figure_slides()
    width = max(map(len, slides)) + 2
    for figure, slide in slides.items():
        typer.echo(f"{figure:<{width}}{slide}")


def redraw(only: list[str], figures: list[str], out: Path) -> None:
    from tiecast.cli.folder import occupied
    from tiecast.report import paper

    layout, reference = Layout(out), Layout(REFERENCE)
    if layout.config.exists() or out.resolve() == REFERENCE.resolve():
        raise InputError(f"{out} holds results of its own. Give another --out.")
    datasets = paper_config(only, figures)["datasets"]
    studies = [(name, study) for name, own in datasets.items() for study in own["studies"]]
    if absent := [name for name, study in studies if not reference.tables(name, study).exists()]:
        raise InputError(f"The reference has no results for {absent[0]}.")
    with occupied(out):
        claim_files(out, [layout.report.name])
        paper.redraw(REFERENCE, out, studies, figures)
    typer.echo(f"{len(list(out.glob('**/figures/*.png')))} figures are under {out}")
    typer.echo(f"Report: {layout.report}")
