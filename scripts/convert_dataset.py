"""Convert a dataset to the Parquet tables that every later stage reads."""

from pathlib import Path

from tiecast.config.source import Source
from tiecast.datasets.sources import open_source
from tiecast.io.storage import save_dataset
from tiecast.pipeline.job import run_job


def convert_dataset(source: Source, seed: int, checksums: dict[str, str], downloads: Path, out: Path) -> None:
    dataset, about = open_source(source, downloads, seed)
    save_dataset(dataset, out, **{"checksums": checksums} | about)


run_job(convert_dataset)
