"""Read a user's files, and say what they hold and allow."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer

from tiecast.config.inputs import InputSettings
from tiecast.config.run import STUDIES
from tiecast.config.snapshots import SnapshotSettings


def inspect_input(
    files: InputSettings,
    snapshots: SnapshotSettings | None = None,
    studies: Sequence[str] = STUDIES,
    pairs: Path | None = None,
) -> dict[str, Any]:
    """The reader's summary, with its `notes`, the `horizon`, and why each study is `blocked`, if it is.

    `pairs` is read too, so that a fault in it shows before any study has run.
    """
    from tiecast.io.read import read_input, read_pairs
    from tiecast.network.snapshots import cut_by, describe_horizon
    from tiecast.studies.registry import make_study

    reading = read_input(files)
    network = cut_by(reading.network, snapshots or SnapshotSettings())
    if pairs:
        read_pairs(pairs, network)
    blocked = {name: make_study(name, {}).blocker(network) for name in studies}
    return reading.summary() | {
        "notes": reading.notes,
        "horizon": describe_horizon(network),
        "blocked": blocked,
    }


def show_inspection(inspection: dict[str, Any], as_json: bool = False) -> None:
    if as_json:
        typer.echo(json.dumps(inspection, indent=2))
        return
    typer.echo("Input")
    for note in inspection["notes"]:
        typer.echo(f"  {note}")
    typer.echo("Studies")
    for study, reason in inspection["blocked"].items():
        ahead = (
            f", {inspection['horizon']} ahead"
            if inspection["horizon"] and study in ("links", "closure")
            else ""
        )
        typer.echo(f"  {study:<9}" + (f"skipped. {reason}" if reason else f"can run{ahead}"))
