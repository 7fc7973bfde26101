"""Turn the options of `tiecast run` into a config for the workflow."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import typer

from tiecast.cli.folder import saved_settings
from tiecast.cli.inspection import inspect_input, show_inspection
from tiecast.cli.session import run_config
from tiecast.config.catalogue import read_catalogue
from tiecast.config.code import library_digest
from tiecast.config.inputs import InputSettings
from tiecast.config.layout import Layout
from tiecast.config.plan import checksums
from tiecast.config.run import STUDIES, folder_name
from tiecast.config.snapshots import SnapshotSettings
from tiecast.config.validation import validated
from tiecast.errors import InputError
from tiecast.pipeline.apart import call_apart
from tiecast.pipeline.fork_server import start_server
from tiecast.runtime.atomic import read_json


@dataclass(frozen=True)
class Request:
    files: InputSettings
    studies: tuple[str, ...]
    top: int
    horizon: str | None
    pairs: Path | None
    transfer_from: str | None
    export_splits: bool
    seed: int


def run_own(request: Request, out: Path, cores: int | None, extra: list[str]) -> None:
    files, name = request.files.resolved(), folder_name(request.files.name)
    snapshots = validated(SnapshotSettings, {"horizon": request.horizon})
    # With no arguments for Snakemake the jobs will be local, so their libraries can load meanwhile.
    inspection = _inspect_once(request, snapshots, Layout(out).inspection, warm_up=not extra)
    show_inspection(inspection)
    blocked = inspection["blocked"]
    if all(blocked.values()):
        raise InputError("No study can run on this data; each says above what it needs.")
    dataset: dict[str, Any] = {
        "source": {"input": files.model_dump(mode="json", exclude_defaults=True)},
        "studies": [study for study, reason in blocked.items() if not reason],
        "skipped": {study: reason for study, reason in blocked.items() if reason},
    }
    datasets = {name: dataset}
    for option, given, users in (
        ("--pairs", request.pairs, ["ties", "links"]),
        ("--transfer-from", request.transfer_from, ["ties"]),
    ):
        if given and not set(users) & set(dataset["studies"]):
            typer.echo(f"  {option} has no effect without the {' or '.join(users)} study.")
    if request.pairs:
        dataset["pairs"] = str(request.pairs.absolute())
    if request.transfer_from:
        source_name, source = _transfer_source(request.transfer_from, out)
        source_name += "-source" if source_name == name else ""
        dataset["ties"] = {"transfer_from": [source_name]}
        datasets[source_name] = {"source": source, "studies": []}
    config = {
        "seed": request.seed,
        "top": request.top,
        "export_splits": request.export_splits,
        "snapshots": {"horizon": request.horizon},
        "datasets": datasets,
    }
    run_config(config, out, cores, extra, inspection)


def _inspect_once(
    request: Request, snapshots: SnapshotSettings, saved: Path, warm_up: bool
) -> dict[str, Any]:
    """A rerun repeats what the last run said of the same files, and need not read them."""
    files, studies = request.files.resolved(), request.studies or STUDIES
    made_from = [
        files.model_dump_json(),
        snapshots.model_dump_json(),
        *studies,
        checksums([*filter(Path.is_file, files.files()), *filter(None, [request.pairs])]),
        library_digest(),
    ]
    if saved.exists() and (inspection := read_json(saved))["made_from"] == made_from:
        return inspection
    if warm_up:
        start_server()
    inspection = call_apart(
        "Reading the input", partial(inspect_input, files, snapshots, studies, request.pairs)
    )
    return inspection | {"made_from": made_from}


def _transfer_source(name_or_run: str, out: Path) -> tuple[str, dict[str, str]]:
    run = Layout(Path(name_or_run).absolute())
    if run.config.is_file():
        if run.root.resolve() == out.resolve():
            raise InputError("--transfer-from names the folder of this very run. Give another --out.")
        typed = [name for name, own in saved_settings(run.root).datasets.items() if "ties" in own.studies]
        if len(typed) != 1:
            raise InputError(
                f"--transfer-from needs a run with one ties study, and {name_or_run} has {len(typed)}."
            )
        return typed[0], {"stored": str(run.network(typed[0]))}
    labelled = [name for name, entry in read_catalogue().items() if "ties" in entry.studies]
    if name_or_run not in labelled:
        raise InputError(f"--transfer-from takes the folder of a run, or one of {', '.join(labelled)}.")
    return name_or_run, {"public": name_or_run}
