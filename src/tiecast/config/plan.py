"""What a run will make, and what each of its jobs needs. The Snakefile asks; nothing here runs a job."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tiecast.config.catalogue import Entry, read_catalogue
from tiecast.config.job import StudyJob
from tiecast.config.layout import Layout
from tiecast.config.run import RunSettings, merged
from tiecast.config.validation import packaged_yaml, validated
from tiecast.errors import InputError
from tiecast.runtime.atomic import read_json, sha256_of, write_json

USES_DIMENSIONS = ("behavior", "ties", "links")


@dataclass(frozen=True)
class Plan:
    settings: RunSettings

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        """A config that names no datasets adjusts the demo's."""
        values = config if "datasets" in config else merged(packaged_yaml("config.yaml"), dict(config))
        return cls(validated(RunSettings, values))

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.settings.output)

    @cached_property
    def studies(self) -> list[tuple[str, str]]:
        """Every (dataset, study) of the run."""
        return [
            (name, study) for name, dataset in self.settings.datasets.items() for study in dataset.studies
        ]

    @cached_property
    def studied(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.studies))

    def targets(self) -> list[Path]:
        exports = [self.layout.splits(*pair) for pair in self.studies if self.settings.export_splits]
        tables = [
            self.layout.tables(*pair).with_name(name)
            for pair in self.studies
            for name in ("metrics.csv", "predictions.csv")
        ]
        return [self.layout.report, *tables, *exports]

    def outputs(self) -> list[Path]:
        """The declared outputs outside the run's own `work` and `logs` folders."""
        tables = [self.layout.tables(*pair) for pair in self.studies]
        public = [name for name, own in self.settings.datasets.items() if own.source.public]
        downloads = [file for name in public for file in self.source_files(name)]
        return [*self.targets(), *tables, *downloads, self.layout.summary, self.layout.record]

    @cached_property
    def restart_marker(self) -> list[Path]:
        """An input of every job, renewed if the settings changed and Snakemake has lost its record of them."""
        record, marker = self.layout.record, self.layout.work(".restarted")
        forgotten = record.exists() and not any(Path(".snakemake/metadata").glob("*"))
        if forgotten and (config := self.settings.model_dump(mode="json")) != read_json(record)["config"]:
            write_json(marker, config)
        return [marker] if marker.exists() else []

    def entry_with(self, folder: str, file: str) -> Entry:
        return next(e for e in read_catalogue().values() if e.folder == folder and file in e.files)

    def source_files(self, dataset: str) -> list[Path]:
        source = self.settings.datasets[dataset].source
        if source.public is None:
            return source.local_files()
        entry = read_catalogue()[source.public]
        return [self.layout.download(entry.folder, file) for file in entry.files]

    def study_job(self, dataset: str, study: str) -> StudyJob:
        own, layout = self.settings.datasets[dataset], self.layout
        return StudyJob(
            study=study,
            settings=getattr(own, study).model_dump(mode="json"),
            seed=self.settings.seed,
            network=layout.network(dataset),
            snapshots=layout.snapshots(dataset),
            dimensions=layout.dimensions(dataset) if study in USES_DIMENSIONS else None,
            sources={name: layout.network(name) for name in own.ties.transfer_from if study == "ties"},
        )

    def pair_files(self, dataset: str, study: str) -> list[Path]:
        pairs = self.settings.datasets[dataset].pairs
        return [pairs] if pairs and study in ("ties", "links") else []


def checksums(files: list[Path]) -> dict[str, str]:
    """Contents, not dates, decide whether a user's file has changed."""
    for file in files:
        if not file.is_file():
            raise InputError(f"{file} does not exist or is not a file.")
    return {str(file): sha256_of(file) for file in files}
