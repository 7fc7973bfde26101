# tiecast: from networks to tables, figures, predictions and a report. See config/README.md.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"


if settings.directory:

    workdir: settings.directory


report: "workflow/report/workflow.rst"


wildcard_constraints:
    dataset="[^/]+",
    folder="[^/]+",
    file="[^/]+",
    study="|".join(STUDIES),
    shard=r"\d+",


onstart:
    if workflow.local_exec and not IN_CONDA:
        os.environ[launch.ADDRESS] = start_server()


rule all:
    input:
        plan.targets(),


include: "workflow/rules/datasets.smk"
include: "workflow/rules/snapshots.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/report.smk"
