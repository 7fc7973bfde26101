"""Regenerate the config's schema and the tables in its manual."""

from pathlib import Path

from tiecast.config.description import manual_text, schema_text
from tiecast.pipeline.job import run_job
from tiecast.runtime.atomic import write_text


def describe_config(schema: Path, manual: Path) -> None:
    write_text(schema, schema_text())
    write_text(manual, manual_text(manual.read_text(encoding="utf-8")))


run_job(describe_config)
