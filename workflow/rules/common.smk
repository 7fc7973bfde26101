import json
import os
import sys

from snakemake.settings.types import DeploymentMethod

from tiecast.config.paths import workflow_root
from tiecast.config.run import PLACEHOLDER, PREDICTIVE_STUDIES, STUDIES
from tiecast.errors import InputError
from tiecast.pipeline import launch
from tiecast.pipeline.bookkeeping import renew_stamps, reserve
from tiecast.pipeline.fork_server import start_server
from tiecast.pipeline.plan import Plan, checksums
from tiecast.pipeline.sources import code_behind, library_for_conda, package_files

# Scripts come with the library that they call, even where this file is read from a URL.
ROOT = workflow_root()
ENVIRONMENT = str(ROOT / "envs" / "tiecast.yaml")
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = (
    'PYTHONPATH="$TIECAST_LIBRARY" python -s' if IN_CONDA else '"$TIECAST_PYTHON" -SP "$TIECAST_LAUNCHER"'
)
# A study's megabytes per million rows, and the rows that an actor counts as. They lie a little above the peaks of
# benchmarks/scale.py. Interactions was measured at a million events only.
STUDY_MEMORY = {
    "behavior": (100, 10),
    "ties": (320, 1),
    "links": (115, 20),
    "closure": (115, 6),
    "interactions": (350, 4),
}
# Written into the commands, another spelling of the same path would rerun every job.
os.environ.update(
    TIECAST_PYTHON=sys.executable,
    TIECAST_LAUNCHER=launch.__file__,
    TIECAST_LIBRARY=str(library_for_conda()) if IN_CONDA else "",
)

if workflow.modifier.path_modifier.prefix:
    sys.exit("The tiecast module takes no `prefix`. Set `output` in its config instead.")

try:
    plan = Plan.of(config)
except InputError as error:
    sys.exit(str(error))
settings, layout = plan.settings, plan.layout

if settings.directory:

    workdir: settings.directory


if workflow.is_main_process:
    reserve(plan)
    renew_stamps(plan)


wildcard_constraints:
    dataset="[^/]+",
    folder="[^/]+",
    file="[^/]+",
    study="|".join(STUDIES),
    shard=r"\d+",


onstart:
    if workflow.local_exec and not IN_CONDA:
        os.environ[launch.ADDRESS] = start_server()


def code(script, *modules):
    """A rule's script and the library files behind it, which as inputs rerun it when they change."""
    return code_behind(ROOT / "scripts" / f"{script}.py", *modules)


def study_code(script):
    return lambda w: code(script, f"tiecast.studies.{w.study}.study")


def experiment_code(script):
    return lambda w: code(script, f"tiecast.studies.{w.study}.study", f"tiecast.papers.{w.study}.experiment")


def figure_code(script, studies):
    return code(script, *(f"tiecast.report.figures.{study}" for study in studies))


def command(options, script="input.code[0]"):
    """Run a script. BLAS gets one thread, because its sums depend on how many it has."""
    return (
        "NUMBA_NUM_THREADS={threads} OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 "
        f"{PYTHON} {{{script}:q}} {options} "
        "> {log:q} 2>&1 || (cat {log:q} >&2; exit 1)"
    )


def as_json(value):
    return json.dumps(value, default=str)


def declarable(files):
    """A file whose path Snakemake would read as a pattern is watched by its checksum alone."""
    return [file for file in files if not PLACEHOLDER.search(str(file))]


def own(wildcards):
    return settings.datasets[wildcards.dataset]


def study_job(wildcards):
    return plan.study_job(wildcards.dataset, wildcards.study)


def every_shard(path):
    return lambda w: [path(w.dataset, w.study, shard) for shard in range(settings.shards)]


def tables_of(*datasets):
    return [layout.tables(*pair) for pair in plan.studies if pair[0] in datasets]


def job_threads(wildcards):
    cores = workflow.resource_settings.cores or 1  # `--report` is given none.
    return plan.threads(wildcards.get("dataset"), cores, workflow.local_exec)


def scaled(floor, per_million):
    """A resource that grows with the dataset's millions of rows, and with each retry."""

    def amount(wildcards, attempt):
        datasets = [wildcards.dataset] if wildcards.get("dataset") else plan.studied
        return round(attempt * (floor + per_million * max(map(plan.rows, datasets), default=0) / 1e6))

    return amount


def study_memory(wildcards, attempt):
    per_million, per_actor = STUDY_MEMORY[wildcards.study]
    return round(attempt * (1200 + per_million * plan.rows(wildcards.dataset, per_actor) / 1e6))
