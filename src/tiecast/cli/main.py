"""The commands and their options. Each imports what it needs when it runs, so `--help` answers at once."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tiecast.cli.options import Cores, Out, Seed, command, with_input_options
from tiecast.config.inputs import InputSettings

app = typer.Typer(
    help="Predict behavior, tie types, new links and triadic closure in a social network.",
    epilog="Example: tiecast run contacts.csv --out out",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
StudyChoice = StrEnum("StudyChoice", "behavior ties links closure")
Only = Annotated[
    list[str] | None, typer.Option(metavar="DATASET", help="Only this dataset; may be repeated.")
]
SnakemakeArguments = Annotated[
    list[str] | None, typer.Argument(metavar="[-- SNAKEMAKE ARGUMENTS]", show_default=False)
]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"tiecast {version('tiecast')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True)] = False,
) -> None:
    pass


@command(app, "tiecast inspect ratings.csv --columns source,target,sign,time")
@with_input_options
def inspect(
    files: InputSettings,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Say what a file holds, what was assumed, and which studies it allows."""
    from tiecast.cli.inspection import inspect_input, show_inspection

    show_inspection(inspect_input(files), as_json)


@command(app, "tiecast run contacts.csv --labels interests.csv --out out")
@with_input_options
def run(
    files: InputSettings,
    out: Out,
    extra: SnakemakeArguments = None,
    study: Annotated[list[StudyChoice] | None, typer.Option(help="Only this study; may be repeated.")] = None,
    top: Annotated[int, typer.Option(min=1, max=1000, help="How many predictions to list per actor.")] = 10,
    horizon: Annotated[
        str | None, typer.Option(help="How far ahead to predict, such as 30d, 12h or 2w.")
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(help="A table of source, target: pairs of your own to score.")
    ] = None,
    transfer_from: Annotated[
        str | None,
        typer.Option(metavar="DATASET_OR_RUN", help="Test whether a labelled network helps with tie types."),
    ] = None,
    export_splits: Annotated[
        bool, typer.Option("--export-splits", help="Write the test splits, for `tiecast score`.")
    ] = False,
    cores: Cores = None,
    seed: Seed = 0,
) -> None:
    """Run every study that your network allows, and write predictions and a report."""
    from tiecast.cli.own_run import Request, run_own

    studies = tuple(dict.fromkeys(map(str, study or ())))
    run_own(
        Request(files, studies, top, horizon, pairs, transfer_from, export_splits, seed),
        out,
        cores,
        extra or [],
    )


@command(app, "tiecast demo --out demo")
def demo(out: Out, extra: SnakemakeArguments = None, cores: Cores = None, seed: Seed = 0) -> None:
    """Run all four studies on a generated network, offline."""
    from tiecast.cli.session import run_config
    from tiecast.config.validation import packaged_yaml

    run_config(packaged_yaml("config.yaml") | {"seed": seed}, out, cores, extra or [])


@command(app, "tiecast paper --only blogcatalog --out paper")
def paper(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder for the results.")] = None,
    extra: SnakemakeArguments = None,
    only: Only = None,
    list_figures: Annotated[
        bool, typer.Option("--list", help="Show which figure answers which slide.")
    ] = False,
    figure: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this figure; may be repeated.")
    ] = None,
    from_reference: Annotated[
        bool, typer.Option("--from-reference", help="Redraw from the committed tables, with no download.")
    ] = False,
    cores: Cores = None,
    seed: Seed = 0,
) -> None:
    """Regenerate the four papers' tables and figures on public data, with a verdict on each claim."""
    from tiecast.cli import papers
    from tiecast.cli.session import run_config

    if list_figures:
        papers.list_figures()
    elif out is None:
        raise typer.BadParameter("give the folder for the results.", param_hint="--out")
    elif from_reference:
        papers.redraw(only or [], figure or [], out)
    else:
        run_config(papers.paper_config(only or [], figure or []) | {"seed": seed}, out, cores, extra or [])


@command(app, "tiecast check --only ppi")
def check(
    extra: SnakemakeArguments = None,
    only: Only = None,
    reference: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Check this run of your own, in place of the papers' results."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the recomputed results here.")] = None,
    cores: Cores = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Recompute with another seed than the reference's.")
    ] = None,
) -> None:
    """Recompute the reference results, and name each number that moved."""
    from tiecast.cli.checking import check_reference

    check_reference(only or [], reference, out, cores, seed, extra or [])


@command(app, "tiecast score out my-scores.csv --study links")
def score(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run made with --export-splits.")],
    scores: Annotated[Path, typer.Argument(help="The exported queries, with a column `score` added.")],
    study: Annotated[StudyChoice, typer.Option(help="The study whose queries were scored.")],
    dataset: Annotated[str | None, typer.Option(help="The dataset, if the run has several.")] = None,
) -> None:
    """Put your own method's scores beside tiecast's, on the same splits, with a paired test."""
    from tiecast.cli.scoring import score_outside

    score_outside(folder, scores, str(study), dataset)
