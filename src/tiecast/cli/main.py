"""The commands and their options. Each imports what it needs when it runs, so `--help` answers at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tiecast.cli.options import Cores, Out, Seed, command, with_input_options
from tiecast.config.inputs import InputSettings
from tiecast.config.run import PREDICTIVE_STUDIES, STUDIES
from tiecast.config.snapshots import SnapshotSettings
from tiecast.config.validation import packaged_yaml, validated
from tiecast.errors import TiecastError

app = typer.Typer(
    help="Predict behavior, tie types, new links, triadic closure and the next contacts in a social network.",
    epilog="Example: tiecast run contacts.csv --out out",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
StudyChoice = StrEnum("StudyChoice", STUDIES)  # type: ignore[misc]
PredictiveChoice = StrEnum("PredictiveChoice", PREDICTIVE_STUDIES)  # type: ignore[misc]
Studies = Annotated[list[StudyChoice] | None, typer.Option(help="Only this study; may be repeated.")]
Unused = typer.Option(hidden=True)
Top = Annotated[int, typer.Option(min=1, max=1000, help="How many predictions to list per actor.")]
Horizon = Annotated[str | None, typer.Option(help="How far ahead to predict, such as 30d, 12h or 2w.")]
Pairs = Annotated[Path | None, typer.Option(help="A table of source, target: pairs of your own to score.")]
Methods = Annotated[
    list[str] | None, typer.Option(metavar="MODULE:CLASS", help="A method of your own; may be repeated.")
]
TransferFrom = Annotated[
    str | None,
    typer.Option(
        metavar="DATASET_OR_RUN", help="Another network with typed ties, for the ties study to learn from."
    ),
]
Only = Annotated[
    list[str] | None, typer.Option(metavar="DATASET", help="Only this dataset; may be repeated.")
]
SnakemakeArguments = Annotated[
    list[str] | None, typer.Argument(metavar="[-- SNAKEMAKE ARGUMENTS]", show_default=False)
]


@contextmanager
def _running_the_workflow() -> Iterator[None]:
    """Refuse Windows, which cannot run the workflow's jobs, and say after Ctrl-C how to resume."""
    try:
        import fcntl  # noqa: F401
        import resource  # noqa: F401
    except ImportError:
        raise TiecastError(
            "This command needs Linux or macOS, so on Windows use WSL. inspect, fit and predict work as they are."
        ) from None
    try:
        yield
    except KeyboardInterrupt:
        typer.echo("\nInterrupted. The same command resumes, and keeps what had finished.", err=True)
        raise typer.Exit(130) from None


def _chosen(studies: list[StudyChoice] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, studies or STUDIES)))


def _limit_threads(cores: int | None) -> None:
    """Call this before numba is imported, which is when it reads the variable."""
    if cores:
        os.environ["NUMBA_NUM_THREADS"] = str(cores)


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
    study: Studies = None,
    horizon: Horizon = None,
    pairs: Pairs = None,
    transfer_from: TransferFrom = None,
    extra: SnakemakeArguments = None,
    out: Annotated[Path | None, Unused] = None,
    top: Annotated[int | None, Unused] = None,
    method: Annotated[list[str] | None, Unused] = None,
    term: Annotated[list[str] | None, Unused] = None,
    export_splits: Annotated[bool, Unused] = False,
    cores: Annotated[int | None, Unused] = None,
    seed: Annotated[int | None, Unused] = None,
) -> None:
    """Say what a file holds, what was assumed, and which studies it allows. It takes every option of `run`."""
    from tiecast.cli.inspection import inspect_input, show_inspection

    snapshots = validated(SnapshotSettings, {"horizon": horizon})
    show_inspection(inspect_input(files, snapshots, _chosen(study), pairs, bool(transfer_from)), as_json)


@command(app, "tiecast fit contacts.csv --study links --horizon 30d --out model")
@with_input_options
def fit(
    files: InputSettings,
    study: Annotated[PredictiveChoice, typer.Option(help="What to predict.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The folder for the model.")],
    horizon: Horizon = None,
    method: Methods = None,
    transfer_from: TransferFrom = None,
    cores: Cores = None,
    seed: Seed = 0,
) -> None:
    """Choose, calibrate, fit and save a model, without testing it."""
    _limit_threads(cores)
    from tiecast.cli.fitting import fit_model

    fit_model(files, str(study), horizon, method or [], transfer_from, seed, out)


@command(app, "tiecast predict model contacts.csv --actor ann --out ann.csv")
@with_input_options
def predict(
    model: Annotated[
        Path, typer.Argument(help="The folder that `fit` wrote, or a run's DATASET/STUDY/model.")
    ],
    files: InputSettings,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .parquet file for the predictions.")],
    actor: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only for this actor; may be repeated.")
    ] = None,
    pairs: Pairs = None,
    top: Top = 10,
    method: Methods = None,
    cores: Cores = None,
) -> None:
    """Predict with a saved model, for the network that it was fitted on or a later one."""
    _limit_threads(cores)
    from tiecast.cli.fitting import apply_model

    apply_model(model, files, actor or [], pairs, top, method or [], out)


@command(app, "tiecast run contacts.csv --labels interests.csv --out out")
@with_input_options
def run(
    files: InputSettings,
    out: Out,
    extra: SnakemakeArguments = None,
    study: Studies = None,
    top: Top = 10,
    horizon: Horizon = None,
    pairs: Pairs = None,
    method: Methods = None,
    term: Annotated[
        list[str] | None,
        typer.Option(help="A term of the mechanisms study, such as same:gender; may be repeated."),
    ] = None,
    transfer_from: TransferFrom = None,
    export_splits: Annotated[
        bool, typer.Option("--export-splits", help="Write the test splits, for `tiecast score`.")
    ] = False,
    cores: Cores = None,
    seed: Seed = 0,
) -> None:
    """Run every study that your network allows, and write models, predictions and a report."""
    with _running_the_workflow():
        from tiecast.cli.own_run import Request, run_own

        studies = _chosen(study)
        request = Request(
            files, studies, top, horizon, pairs, method or [], term or [], transfer_from, export_splits, seed
        )
        run_own(request, out, cores, extra or [])


@command(app, "tiecast demo --out demo")
def demo(out: Out, extra: SnakemakeArguments = None, cores: Cores = None, seed: Seed = 0) -> None:
    """Run the studies on a generated network, offline."""
    with _running_the_workflow():
        from tiecast.cli.workflow import run_config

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

    if list_figures:
        papers.list_figures()
    elif out is None:
        raise typer.BadParameter("give the folder for the results.", param_hint="--out")
    elif from_reference:
        papers.redraw(only or [], figure or [], out)
    else:
        with _running_the_workflow():
            from tiecast.cli.workflow import run_config

            run_config(
                papers.paper_config(only or [], figure or []) | {"seed": seed}, out, cores, extra or []
            )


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
    with _running_the_workflow():
        from tiecast.cli.checking import check_reference

        check_reference(only or [], reference, out, cores, seed, extra or [])


@command(app, "tiecast score out my-scores.csv --study links")
def score(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run made with --export-splits.")],
    scores: Annotated[Path, typer.Argument(help="The exported queries, with a column `score` added.")],
    study: Annotated[PredictiveChoice, typer.Option(help="The study whose queries were scored.")],
    dataset: Annotated[str | None, typer.Option(help="The dataset, if the run has several.")] = None,
) -> None:
    """Put your own method's scores beside tiecast's, on the same splits, with a paired test."""
    from tiecast.cli.scoring import score_outside

    score_outside(folder, scores, str(study), dataset)
