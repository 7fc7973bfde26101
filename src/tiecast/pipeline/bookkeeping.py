"""What a run notes in its folder before any job starts: which files are its own, and which jobs are stale.

Paths start from the working directory, which is the workflow's.
"""

from contextlib import suppress
from pathlib import Path

from pydantic_core import to_jsonable_python

from tiecast.config.layout import Layout
from tiecast.errors import InputError
from tiecast.pipeline.plan import Plan, PlannedJob
from tiecast.runtime.atomic import read_json, write_json
from tiecast.runtime.folders import LEDGER, written_in

SCRATCH_FOLDERS = ("work", "logs")


def declared_files(plan: Plan) -> set[Path]:
    """Snakemake deletes a job's outputs and its log before the job starts, whoever wrote them."""
    layout = plan.layout
    of_jobs = {path for job in plan.jobs() for path in (*job.outputs, layout.log(*job.name))}
    return of_jobs | {layout.config, layout.log("snakemake")}


def reserve(plan: Plan) -> list[Path]:
    """Return the user's own files that stand in the run's way or, if none does, note its files as tiecast's."""
    layout, wanted = plan.layout, declared_files(plan)
    ours = _reserved(layout)
    foreign = {path for path in wanted - ours if path.exists() or path.is_symlink()}
    foreign |= set(filter(Path.is_file, {folder for path in wanted for folder in path.parents}))
    if not foreign:
        write_json(
            layout.reserved, sorted(path.relative_to(layout.root).as_posix() for path in ours | wanted)
        )
    return sorted(foreign)


def _reserved(layout: Layout) -> set[Path]:
    if not layout.reserved.exists():
        # If `work` was deleted to save space, the last run's record still tells what that run wrote.
        with suppress(OSError, ValueError, LookupError, TypeError):
            return declared_files(Plan.of(read_json(layout.record)["config"] | {"output": layout.root}))
        return set()
    names = read_json(layout.reserved)
    ours = {layout.root / name for name in names}
    if not any(name.startswith("work/") for name in names):
        # Version 0.1.0 took these two folders whole, and so listed none of their files.
        ours |= {path for name in SCRATCH_FOLDERS for path in (layout.root / name).rglob("*")}
    return ours


def spare_inputs(plan: Plan) -> None:
    """Raise if an input is one of the results, as when an earlier run's predictions are read as a network."""
    results = {path.resolve() for path in declared_files(plan)}
    folders = {path.parent for path in results}
    for own in plan.settings.datasets.values():
        for file in (path.resolve() for path in [*own.source.local_files(), *filter(None, [own.pairs])]):
            if file in results or (file.parent in folders and file.name in written_in(file.parent)):
                raise InputError(
                    f"{file} is an input, and this run would replace it. Copy it elsewhere first."
                )


def renew_stamps(plan: Plan) -> None:
    """Each job but a download has a stamp among its inputs, which is rewritten when the job must run again.

    That covers two cases which Snakemake cannot see: a deleted file that only a manifest lists, and a changed
    setting after Snakemake's own records were deleted.
    """
    for job in (job for job in plan.jobs() if job.name[0] != "downloads"):
        path = plan.layout.stamp(*job.name)
        old = read_json(path) if path.exists() else {"repairs": 0}
        new = {"settings": to_jsonable_python(job.settings), "repairs": old["repairs"] + _lost_files(job)}
        if new != old:
            write_json(path, new)


def _lost_files(job: PlannedJob) -> bool:
    """Whether the job has finished, and a file that it wrote has gone since."""
    manifest = job.outputs[0]
    if manifest.suffix != ".json" or not manifest.is_file():
        return False
    try:
        content = read_json(manifest)
    except ValueError:
        return True
    files = [manifest.parent / name for name in content.get("files", ())]
    if job.figures and content.get("figures"):
        files += [job.figures / name for name in written_in(job.figures) or [LEDGER]]
    return not all(map(Path.exists, files))
