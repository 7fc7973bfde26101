"""`tiecast check`: recompute, and compare with the reference."""

from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp

import typer

from tiecast.cli.folder import saved_config
from tiecast.cli.papers import REFERENCE, narrowed, paper_config
from tiecast.cli.workflow import compute
from tiecast.config.layout import Layout
from tiecast.errors import InputError, TiecastError
from tiecast.io.results import StoredTables
from tiecast.report.drift import differences
from tiecast.runtime.atomic import read_json


def check_reference(
    only: list[str],
    reference: Path | None,
    out: Path | None,
    cores: int | None,
    seed: int | None,
    extra: list[str],
) -> None:
    config = narrowed(saved_config(reference), only) if reference else paper_config(only, [])
    old = Layout(reference or REFERENCE)
    if out and out.resolve() == old.root.resolve():
        raise InputError("--out is the reference itself. Give another folder.")
    # A failed job's log must outlive the command, so the scratch folder goes only once all has run.
    new = Layout(out or Path(mkdtemp(prefix="tiecast-check-")))
    plan = compute(
        config | {"figures": [], "explore": False} | ({} if seed is None else {"seed": seed}),
        new.root,
        cores,
        extra,
    )
    kept = {(path.parts[-3], path.parts[-2]) for path in old.root.glob("*/*/tables.json")}
    studies = sorted({*plan.studies, *(pair for pair in kept if not only or pair[0] in only)})
    lines = [
        f"{dataset}/{study}/{line}"
        for dataset, study in studies
        for line in differences(*(_tables(side.tables(dataset, study)) for side in (old, new)))
    ]
    if plan.settings.claims and not only:
        verdicts = (
            {"claims": StoredTables(side.summary)["claims"][["id", "verdict"]]} for side in (old, new)
        )
        lines += [f"summary/{line}" for line in differences(*verdicts)]
    other_versions = _other_versions(old, new)
    if out is None:
        rmtree(new.root)
    for line in lines:
        typer.echo(line)
    if lines:
        raise TiecastError(
            f"{len(lines)} results differ from the reference by more than another processor explains. "
            + (
                f"These versions differ too, which may be the cause: {', '.join(other_versions)}."
                if other_versions
                else "The versions of Python and the libraries are the reference's."
            )
        )
    typer.echo(f"All {len(studies)} studies agree with the reference.")
    if other_versions:
        typer.echo(f"They do so on other versions: {', '.join(other_versions)}.")


def _other_versions(old: Layout, new: Layout) -> list[str]:
    if not (old.record.exists() and new.record.exists()):
        return []
    then, now = (read_json(side.record)["versions"] for side in (old, new))
    return [
        f"{name} {now[name]} in place of {was}" for name, was in then.items() if now.get(name, was) != was
    ]


def _tables(manifest: Path) -> StoredTables | dict:
    return StoredTables(manifest) if manifest.exists() else {}
