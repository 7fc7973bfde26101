"""Fetch and verify one file of a public dataset."""

from pathlib import Path

from tiecast.config.catalogue import Entry
from tiecast.datasets.download import fetch
from tiecast.pipeline.job import run_job


def download_dataset(entry: Entry, out: Path) -> None:
    fetch(entry, out.name, out)


run_job(download_dataset)
