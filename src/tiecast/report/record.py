"""What a run was made from, and what it cost."""

import json
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tiecast.config.layout import Layout
from tiecast.config.run import RunSettings
from tiecast.io.results import StoredTables
from tiecast.report.wording import answer_of
from tiecast.runtime.atomic import write_json
from tiecast.runtime.folders import FORMAT_VERSION, read_manifest

LIBRARIES = (
    "tiecast",
    "snakemake",
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "lightgbm",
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
            job: cost for job, log in jobs.items() if _is_current(job, settings) and (cost := _read_cost(log))
        },
        "config": settings.model_dump(mode="json"),
    }
    write_json(layout.record, record)
    return record


def _read_cost(log: Path) -> dict[str, float] | None:
    """The time and memory of the job that wrote `log`, if it finished."""
    costs = [line for line in log.read_text(errors="replace").splitlines() if line.startswith('{"seconds"')]
    return json.loads(costs[-1]) if costs else None


def _is_current(job: str, settings: RunSettings) -> bool:
    """An earlier run with other datasets or more shards leaves logs behind."""
    shard = re.search(r"/(?:evaluate_study|apply_model)-(\d+)$", job)
    known = job.split("/")[0] in (*settings.datasets, "downloads", "summary")
    return known and not (shard and int(shard[1]) >= settings.shards)


def _findings(settings: RunSettings) -> list[str]:
    """What the command prints at the end."""
    layout, lines = Layout(settings.output), []
    studied = {name: own.studies for name, own in settings.datasets.items() if own.studies}
    for name, studies in studied.items():
        texts = [read_manifest(overview)["sentence"]] if (overview := layout.overview(name)).exists() else []
        texts += [str(answer_of(study, StoredTables(layout.tables(name, study)))) for study in studies]
        lines += [f"{name}: {text}" if len(studied) > 1 else text for text in texts]
    if "claims" in (summary := StoredTables(layout.summary)):
        totals = summary["claims"]["verdict"].value_counts()
        lines.append(f"Claims: {', '.join(f'{count} {verdict}' for verdict, count in totals.items())}.")
    return lines
