"""What a run was made from, and what it cost."""

import platform
from importlib.metadata import version
from typing import Any

from tiecast.config.layout import Layout
from tiecast.config.run import STUDIES, RunSettings
from tiecast.report.findings import finding
from tiecast.runtime.atomic import sha256_of, write_json
from tiecast.runtime.folders import FORMAT_VERSION, LEDGER, claim_files, read_manifest
from tiecast.runtime.job import read_cost
from tiecast.runtime.tables import StoredTables

LIBRARIES = (
    "tiecast",
    "snakemake",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "numba",
    "matplotlib",
)


def write_record(settings: RunSettings) -> dict[str, Any]:
    layout = Layout(settings.output)
    converted = {name: layout.network(name) for name in settings.datasets if layout.network(name).exists()}
    logs = layout.log("any").parent
    jobs = {log.relative_to(logs).with_suffix("").as_posix(): log for log in sorted(logs.rglob("*.log"))}
    record = {
        "format_version": FORMAT_VERSION,
        "findings": _findings(settings),
        "seed": settings.seed,
        "versions": {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}},
        "checksums": {name: read_manifest(path)["about"]["checksums"] for name, path in converted.items()},
        "jobs": {
            job: cost
            for job, log in jobs.items()
            if job.split("/")[0] in (*settings.datasets, "downloads", "summary") and (cost := read_cost(log))
        },
        "config": settings.model_dump(mode="json"),
    }
    write_json(layout.record, record)
    return record


def _findings(settings: RunSettings) -> list[str]:
    """What the command prints at the end."""
    layout, lines = Layout(settings.output), []
    studied = {name: own.studies for name, own in settings.datasets.items() if own.studies}
    for name, studies in studied.items():
        for study in studies:
            tables = StoredTables(layout.tables(name, study))
            text = (
                f"The {study} study was skipped. {reason}"
                if (reason := tables.facts["blocked"])
                else finding(study, tables)
            )
            lines.append(f"{name}: {text}" if len(studied) > 1 else text)
    if "claims" in (summary := StoredTables(layout.summary)):
        totals = summary["claims"]["verdict"].value_counts()
        lines.append(f"Claims: {', '.join(f'{count} {verdict}' for verdict, count in totals.items())}.")
    return lines


def retire_stale(settings: RunSettings) -> None:
    """Remove what a study that is no longer run made from another version of its dataset."""
    layout = Layout(settings.output)
    for name, dataset in settings.datasets.items():
        for study in STUDIES:
            for manifest in (layout.splits(name, study), layout.tables(name, study)):
                unwanted = study not in dataset.studies or (
                    manifest.name == "splits.json" and not settings.export_splits
                )
                if not (unwanted and manifest.exists() and layout.network(name).exists()):
                    continue
                if read_manifest(manifest).get("network") != sha256_of(layout.network(name)):
                    for ledger in [*manifest.parent.rglob(LEDGER)]:
                        claim_files(ledger.parent, [])
                    manifest.unlink()
