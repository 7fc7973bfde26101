# tiecast: from networks to tables, figures, predictions and a report. See config/README.md.

import sys
from importlib.util import find_spec

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


# The workflow catalog reads this file without the package, so its lack is told only when a run is asked for.
INSTALLED = find_spec("tiecast")
NOT_INSTALLED = "The rules need the tiecast package. Install it with `pip install .` in a clone."

if INSTALLED:

    include: "workflow/rules/common.smk"
    include: "workflow/rules/datasets.smk"
    include: "workflow/rules/snapshots.smk"
    include: "workflow/rules/studies.smk"
    include: "workflow/rules/mechanisms.smk"
    include: "workflow/rules/report.smk"


TARGETS = plan.targets() if INSTALLED else lambda wildcards: sys.exit(NOT_INSTALLED)


rule all:
    input:
        TARGETS,
