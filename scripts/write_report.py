"""Write the run's record and its report, and remove the results that it has outdated."""

from tiecast.config.run import RunSettings
from tiecast.pipeline.job import run_job
from tiecast.report.page import write_page
from tiecast.report.record import write_record
from tiecast.report.stale import remove_stale


def write_report(settings: RunSettings) -> None:
    remove_stale(settings)
    write_page(settings, write_record(settings))


run_job(write_report)
