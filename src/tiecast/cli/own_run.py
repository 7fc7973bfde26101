"""Turn the options of `tiecast run` into a config for the workflow."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import typer

from tiecast.cli.folder import transfer_source
from tiecast.cli.inspection import inspect_input, show_inspection
from tiecast.cli.workflow import run_config
from tiecast.config.inputs import InputSettings
from tiecast.config.layout import Layout
from tiecast.config.paths import library_digest
from tiecast.config.run import PREDICTIVE_STUDIES, folder_name
from tiecast.config.snapshots import SnapshotSettings
from tiecast.config.validation import validated
from tiecast.errors import InputError
from tiecast.pipeline.fork_server import start_server
from tiecast.pipeline.plan import USES_PAIRS, checksums, own_methods
from tiecast.pipeline.processes import call_in_subprocess
from tiecast.pipeline.sources import method_folder
from tiecast.runtime.atomic import read_json
from tiecast.runtime.folders import cache_folder


@dataclass(frozen=True)
class Request:
    files: InputSettings
    studies: tuple[str, ...]
    top: int
    horizon: str | None
    pairs: Path | None
    methods: list[str]
    terms: list[str]
    transfer_from: str | None
    export_splits: bool
    seed: int


def run_own(request: Request, out: Path, cores: int | None, extra: list[str]) -> None:
    files, name = request.files.resolved(), folder_name(request.files.name)
    # An input without a suffix may lie just where its folder of results would.
    name += "-network" if (out / name).is_file() else ""
    snapshots = validated(SnapshotSettings, {"horizon": request.horizon})
    method_path = [str(_folder_of(method)) for method in own_methods({"methods": request.methods})]
    # With no arguments for Snakemake the jobs will be local, so their libraries can load meanwhile.
    inspection = _inspect_once(request, snapshots, Layout(out).inspection, warm_up=not extra)
    show_inspection(inspection)
    blocked = inspection["blocked"]
    if all(blocked.values()):
        raise InputError("No study can run on this data; each says above what it needs.")
    studies = [study for study, reason in blocked.items() if not reason]
    dataset: dict[str, Any] = {
        "source": {"input": files.model_dump(mode="json", exclude_defaults=True)},
        "studies": studies,
        "skipped": {study: reason for study, reason in blocked.items() if reason},
    }
    datasets = {name: dataset}
    _tell_of_unused_options(request, studies)
    if request.methods:
        dataset |= {
            study: {"methods": list(request.methods)} for study in studies if study in PREDICTIVE_STUDIES
        }
    if request.terms:
        dataset["mechanisms"] = {"terms": request.terms}
    if request.pairs:
        dataset["pairs"] = str(request.pairs.absolute())
    if request.transfer_from:
        if Path(request.transfer_from).resolve() == out.resolve() and Layout(out).config.exists():
            raise InputError("--transfer-from names the folder of this very run. Give another --out.")
        source_name, stored = transfer_source(request.transfer_from)
        source = {"stored": str(stored)} if stored else {"public": source_name}
        source_name += "-source" if source_name == name else ""
        dataset.setdefault("ties", {})["transfer_from"] = [source_name]
        datasets[source_name] = {"source": source, "studies": []}
    config = {
        "seed": request.seed,
        "top": request.top,
        "export_splits": request.export_splits,
        "snapshots": {"horizon": request.horizon},
        **({"method_path": list(dict.fromkeys(method_path))} if method_path else {}),
        "datasets": datasets,
    }
    run_config(config, out, cores, extra, inspection)


def _folder_of(method: str) -> Path:
    """Jobs run in the folder of results, so they are told where the user's module lies."""
    if (folder := method_folder(method)) is None:
        module = method.partition(":")[0]
        raise InputError(f"--method: there is no module {module} in this folder or on Python's path.")
    return folder


def _tell_of_unused_options(request: Request, studies: list[str]) -> None:
    for option, given, users in (
        ("--pairs", request.pairs, USES_PAIRS),
        ("--method", request.methods, PREDICTIVE_STUDIES),
        ("--term", request.terms, ["mechanisms"]),
        ("--transfer-from", request.transfer_from, ["ties"]),
    ):
        if given and not set(users) & set(studies):
            typer.echo(f"  {option} has no effect without the {' or '.join(users)} study.")


def _inspect_once(
    request: Request, snapshots: SnapshotSettings, saved: Path, warm_up: bool
) -> dict[str, Any]:
    """A rerun repeats what the last run said of the same files, and need not read them."""
    files, studies, transfer = request.files.resolved(), request.studies, bool(request.transfer_from)
    made_from = [
        files.model_dump_json(),
        snapshots.model_dump_json(),
        *studies,
        transfer,
        checksums([*filter(Path.is_file, files.files()), *filter(None, [request.pairs])]),
        library_digest(),
    ]
    if saved.exists() and (inspection := read_json(saved))["made_from"] == made_from:
        return inspection
    # Choose the cache folder now, so that the processes started below all use the same one.
    cache_folder()
    if warm_up:
        start_server()
    inspection = call_in_subprocess(
        "Reading the input", partial(inspect_input, files, snapshots, studies, request.pairs, transfer)
    )
    return inspection | {"made_from": made_from}
