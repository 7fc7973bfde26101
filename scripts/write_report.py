"""Write the run's record and its report, and retire results that belong to an earlier input."""

from tiecast.config.run import RunSettings
from tiecast.pipeline.job import run_job
from tiecast.report.page import write_page
from tiecast.report.record import write_record
from tiecast.report.retiring import retire_stale


def write_report(settings: RunSettings) -> None:
    retire_stale(settings)
    write_page(settings, write_record(settings))


run_job(write_report)
