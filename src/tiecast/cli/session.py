"""One run from start to finish: take the folder, run the workflow, tell the findings."""

from pathlib import Path
from typing import Any

import typer

from tiecast.cli.engine import run_snakemake
from tiecast.cli.folder import occupied, reserve, save_config
from tiecast.config.layout import Layout
from tiecast.config.plan import Plan
from tiecast.runtime.atomic import read_json, write_json

PREVIEWS = {"-n", "--dry-run", "--dryrun"}


def compute(
    config: dict[str, Any],
    out: Path,
    cores: int | None,
    extra: list[str],
    inspection: dict[str, Any] | None = None,
) -> Plan:
    out = out.absolute()
    config = config | {"output": ".", "directory": str(out)}
    plan = Plan.of(config)
    with occupied(out):
        reserve(out, plan)
        save_config(config, out)
        if inspection:
            write_json(Layout(out).inspection, inspection)
        typer.echo("Progress")
        run_snakemake(out, cores, extra)
    return plan


def run_config(
    config: dict[str, Any],
    out: Path,
    cores: int | None,
    extra: list[str],
    inspection: dict[str, Any] | None = None,
) -> None:
    compute(config, out, cores, extra, inspection)
    layout = Layout(out)
    if PREVIEWS & set(extra) or not layout.record.exists():
        typer.echo(layout.log("snakemake").read_text())
        return
    typer.echo("Results")
    for line in read_json(layout.record)["findings"]:
        typer.echo(f"  {line}")
    typer.echo(f"Report: {layout.report}")
