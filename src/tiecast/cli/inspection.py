"""Read a user's files, and say what they hold and allow."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from tiecast.config.inputs import InputSettings
from tiecast.config.run import STUDIES
from tiecast.config.snapshots import SnapshotSettings

if TYPE_CHECKING:
    from tiecast.network.network import Network

LOOK_AHEAD = ("links", "closure", "interactions")


def inspect_input(
    files: InputSettings,
    snapshots: SnapshotSettings | None = None,
    studies: Sequence[str] = STUDIES,
    pairs: Path | None = None,
    transfer: bool = False,
) -> dict[str, Any]:
    """The reader's summary, with its `notes`, the `horizon`, and why each study is `blocked`, if it is.

    `pairs` is read too, so that a fault in it shows before any study has run. With `transfer`, the ties study
    has another network to learn from.
    """
    from tiecast.io.read import read_input, read_pairs
    from tiecast.network.snapshots import cut_by, describe_horizon

    reading = read_input(files)
    network = cut_by(reading.network, snapshots or SnapshotSettings())
    if pairs:
        read_pairs(pairs, network)
    return reading.summary() | {
        "notes": reading.notes,
        "horizon": describe_horizon(network),
        "blocked": {name: _blocker(name, network, transfer) for name in studies},
    }


def _blocker(study: str, network: "Network", transfer: bool) -> str | None:
    if study == "mechanisms":
        from tiecast.mechanisms.estimate import blocker

        return blocker(network)
    from tiecast.studies.registry import make_study

    settings = {"transfer_from": ["source"]} if transfer and study == "ties" else {}
    return make_study(study, settings).blocker(network)


def show_inspection(inspection: dict[str, Any], as_json: bool = False) -> None:
    if as_json:
        typer.echo(json.dumps(inspection, indent=2))
        return
    typer.echo("Input")
    for note in inspection["notes"]:
        typer.echo(f"  {note}")
    typer.echo("First ties")
    arrow = "->" if inspection["directed"] else "--"
    for tie in inspection["first_ties"]:
        facts = "".join(
            f", {name} {value!r}" for name, value in tie.items() if name not in ("source", "target")
        )
        typer.echo(f"  {tie['source']!r} {arrow} {tie['target']!r}{facts}")
    typer.echo("Studies")
    width = max(map(len, inspection["blocked"]), default=0)
    for study, reason in inspection["blocked"].items():
        ahead = f", {inspection['horizon']} ahead" * bool(inspection["horizon"] and study in LOOK_AHEAD)
        typer.echo(f"  {study:<{width}} " + (f"skipped. {reason}" if reason else f"can run{ahead}"))
