"""Measure and draw a network, for the top of the report and for the explorer."""

from tiecast.pipeline.job import run_job
from tiecast.report.overview import write_overview

run_job(write_overview)
