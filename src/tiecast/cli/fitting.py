"""`tiecast fit` and `tiecast predict`: a model and its answers, in this process and without the workflow."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import typer

from tiecast.api import fit
from tiecast.cli.folder import transfer_source
from tiecast.config.inputs import InputSettings
from tiecast.errors import InputError, NotApplicable
from tiecast.io.read import read_input, read_pairs
from tiecast.io.results import write_csv, write_parquet
from tiecast.io.storage import load_dataset
from tiecast.models.storage import ARRAYS, MANIFEST, PARAMETERS
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.arrays import return_freed_memory
from tiecast.runtime.folders import check_free
from tiecast.runtime.progress import showing_progress, step
from tiecast.studies.fitted import load_model

MODEL_FILES = (MANIFEST, PARAMETERS, ARRAYS)
SUFFIXES = ("", ".csv", ".txt", ".parquet")


def fit_model(
    files: InputSettings,
    study: str,
    horizon: str | None,
    methods: Sequence[str],
    transfer_from: str | None,
    seed: int,
    out: Path,
) -> None:
    if transfer_from and study != "ties":
        raise InputError("--transfer-from serves the ties study alone.")
    if out.exists() and not out.is_dir():
        raise InputError(f"--out must be a folder, and {out} is a file.")
    check_free(out, MODEL_FILES)
    settings: dict[str, Any] = {"methods": methods} if methods else {}
    with _working(f"Fitting {study}"):
        if transfer_from:
            settings["transfer_from"] = _open_source(transfer_from)
        network, notes = _read(files, study)
        model = fit(network, study, horizon=horizon, seed=seed, **settings)
        model.save(out)
    _show("Input", notes)
    choice = model.selected.choice
    _show(
        "Model",
        [
            f"{model.method}{f', looking {model.horizon} ahead' if model.horizon else ''}.",
            *(
                f"On validation data, {name} has {choice.metric} {merit:.3g}."
                for name, merit in choice.validation.items()
            ),
            *(f"Left out: {what}. {why}" for what, why in model.omissions),
            "The model has not been tested. `tiecast run` tests it, against chance and simple rules.",
        ],
    )
    typer.echo(f"Saved: {out}")


def apply_model(
    folder: Path,
    files: InputSettings,
    actors: Sequence[str],
    pairs: Path | None,
    top: int,
    methods: Sequence[str],
    out: Path,
) -> None:
    if actors and pairs:
        raise InputError("Give --actor or --pairs, not both.")
    if out.suffix.lower() not in SUFFIXES or (out.exists() and not out.is_file()):
        raise InputError(f"--out must name a .csv or .parquet file, and {out} does not.")
    inputs = [*files.resolved().files(), *filter(None, [pairs]), *(folder / name for name in MODEL_FILES)]
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is an input, and --out would replace it. Give another --out.")
    with _working("Predicting"):
        model = load_model(folder, methods=methods)
        network, notes = _read(files, model.study)
        parts: Iterable[pd.DataFrame]
        if pairs:
            parts = [model.score_pairs(network, read_pairs(pairs, network))]
        elif actors:
            parts = [model.predict(network, actors=actors, top=top)]
        else:
            parts = model.predict_in_blocks(network, top=top)
        sizes: list[int] = []
        write = write_parquet if out.suffix.lower() == ".parquet" else write_csv
        write(out, _counted(parts, sizes))
    _show("Input", notes)
    ahead = f", for {model.horizon} ahead" if model.horizon else ""
    typer.echo(f"{sum(sizes):,} rows of {model.study}{ahead}: {out}")


def _counted(parts: Iterable[pd.DataFrame], sizes: list[int]) -> Iterator[pd.DataFrame]:
    for part in parts:
        sizes.append(len(part))
        yield part


@contextmanager
def _working(title: str) -> Iterator[None]:
    """Show progress, and a warning as a plain line. Data that cannot serve the study is bad input."""
    with warnings.catch_warnings(record=True) as caught:
        try:
            with showing_progress(title, always=True):
                yield
        except NotApplicable as reason:
            raise InputError(str(reason)) from None
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        typer.echo(f"Warning: {message}", err=True)


def _read(files: InputSettings, study: str) -> tuple[Network, Sequence[str]]:
    with step("Reading"):
        reading = read_input(files.resolved())
    network, notes = reading.network, reading.notes
    if study in ("links", "closure") and "label" in network.events:
        # These studies only tell the types apart, and their text is half of a large network's memory.
        network = replace(network, events=network.events.astype({"label": "category"}))
    del reading
    return_freed_memory()
    return network, notes


def _open_source(name_or_run: str) -> Dataset:
    from tiecast.datasets.catalogue import load

    name, stored = transfer_source(name_or_run)
    return load_dataset(stored) if stored else load(name)


def _show(heading: str, lines: Sequence[str]) -> None:
    typer.echo("\n  ".join([heading, *lines]))
