"""Write the page on which to look up an actor's ties and predictions."""

from tiecast.pipeline.job import run_job
from tiecast.report.explorer import write_explorer

run_job(write_explorer)
