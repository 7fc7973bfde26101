"""What a run will make, and what each of its jobs needs. The Snakefile asks; nothing here runs a job."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tiecast.config.base import METHOD_REFERENCE
from tiecast.config.catalogue import Entry, read_catalogue
from tiecast.config.layout import Layout
from tiecast.config.run import CASES_AT_ONCE, PREDICTIVE_STUDIES, RunSettings, merged
from tiecast.config.validation import packaged_yaml, validated
from tiecast.errors import InputError
from tiecast.pipeline.job import StudyJob
from tiecast.pipeline.sources import method_files
from tiecast.runtime.atomic import read_json, sha256_of

USES_DIMENSIONS = ("behavior", "ties", "links")
USES_PAIRS = ("ties", "links", "interactions")
ROWS_PER_ACTOR = 4
"""An actor's embeddings and predictions take about as much memory as this many events."""
BYTES_PER_ROW = 10
"""Few enough for a compressed file."""
MOST_SPARE_THREADS = 8
JOBS_AT_ONCE = {2_000_000: 2, 5_000_000: 1}
"""How many of a dataset's jobs one machine runs at once, above so many `rows`."""
PROMISED_TABLES = ("metrics.csv", "predictions.csv")


@dataclass(frozen=True)
class PlannedJob:
    """One job of the workflow.

    Attributes:
        name: its log's path in parts, such as (dataset, study, script).
        outputs: what its rule declares. The first is usually a manifest, which lists the job's other files.
        settings: what it is told, apart from its input files.
        figures: the folder that it draws into.
    """

    name: tuple[str, ...]
    outputs: list[Path]
    settings: Any = None
    figures: Path | None = None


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
    def predictive(self) -> list[tuple[str, str]]:
        return [(name, study) for name, study in self.studies if study in PREDICTIVE_STUDIES]

    @cached_property
    def studied(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.studies))

    def targets(self) -> list[Path]:
        layout = self.layout
        explored = [layout.explorer, *map(layout.export, self.studied)]
        return [
            layout.report,
            *(explored if self.settings.explore else []),
            *(layout.tables(*pair).with_name(name) for pair in self.predictive for name in PROMISED_TABLES),
            *(layout.model(*pair) for pair in self.predictive),
            *(layout.splits(*pair) for pair in self.predictive if self.settings.export_splits),
        ]

    def jobs(self) -> Iterator[PlannedJob]:
        """Every job that the rules can run for these settings."""
        settings, layout = self.settings, self.layout
        for name in settings.datasets:
            yield from self._dataset_jobs(name)
        for name, study in self.studies:
            yield from self._study_jobs(name, study)
        summarised = (self.studies, settings.claims, settings.figures)
        figures = layout.summary.with_name("figures")
        yield PlannedJob(("summary", "write_summary"), [layout.summary], summarised, figures)
        yield PlannedJob(("summary", "write_report"), [layout.report, layout.record], settings)
        yield PlannedJob(("summary", "write_explorer"), [layout.explorer], settings)

    def _dataset_jobs(self, name: str) -> Iterator[PlannedJob]:
        layout, own, seed = self.layout, self.settings.datasets[name], self.settings.seed
        if own.source.public:
            for file in self.source_files(name):
                yield PlannedJob(("downloads", *file.parts[-2:]), [file])
        source = (own.source, own.source.synthetic and seed)
        yield PlannedJob((name, "convert_dataset"), [layout.network(name)], source)
        yield PlannedJob((name, "split_snapshots"), [layout.snapshots(name)], own.snapshots)
        yield PlannedJob((name, "extract_dimensions"), [layout.dimensions(name)], (own.dimensions, seed))
        yield PlannedJob((name, "describe_network"), [layout.overview(name)], seed)
        yield PlannedJob((name, "export_network"), [layout.export(name)], own.studies)

    def _study_jobs(self, *pair: str) -> Iterator[PlannedJob]:
        settings, layout = self.settings, self.layout
        job, tables = self.study_job(*pair), layout.tables(*pair)
        figures = tables.with_name("figures")
        yield PlannedJob((*pair, "draw_figures"), [layout.figures(*pair)], settings.figures, figures)
        if pair not in self.predictive:
            told = (job, (pair[0], "interactions") in self.studies)
            yield PlannedJob((*pair, "estimate_mechanisms"), [tables, tables.with_name("effects.csv")], told)
            return
        tested, asked = (job, settings.shards), (job, settings.shards, settings.top, self.pair_files(*pair))
        for shard in range(settings.shards):
            yield PlannedJob((*pair, f"evaluate_study-{shard}"), [layout.scores(*pair, shard)], tested)
            yield PlannedJob((*pair, f"apply_model-{shard}"), [layout.answers(*pair, shard)], asked)
        for shard, output in enumerate(self.ranges(*pair)):
            yield PlannedJob((*pair, f"score_tests-{shard}"), [output], tested)
        yield PlannedJob((*pair, "fit_model"), [layout.model(*pair)], job)
        yield PlannedJob((*pair, "conclude_study"), [tables, *map(tables.with_name, PROMISED_TABLES)], job)
        yield PlannedJob((*pair, "export_splits"), [layout.splits(*pair)], job)

    def ranges(self, dataset: str, study: str) -> list[Path]:
        """The scores of each range of actors, where a test may be large enough to be divided in that way."""
        own, shards = self.settings.datasets[dataset], self.settings.shards
        cases = {"links": own.links.test_pairs, "closure": own.closure.test_triads}.get(study, 0)
        divided = shards > 1 and cases > CASES_AT_ONCE
        return [self.layout.ranges(dataset, study, shard) for shard in range(shards * divided)]

    def threads(self, dataset: str | None, cores: int, local: bool) -> int:
        """Jobs run side by side first, and get more threads only where cores would stand idle.

        On one machine, the jobs of a large dataset take so many that few run at once. Memory then follows the
        network, and not the number of cores.
        """
        spare = min(MOST_SPARE_THREADS, cores // (len(self.studies) * self.settings.shards or 1))
        at_once = {
            name: jobs
            for name in self.studied
            for rows, jobs in JOBS_AT_ONCE.items()
            if self.rows(name) > rows
        }
        crowded = local and (dataset in at_once or (dataset is None and at_once))
        return max(1, spare, cores // sum(at_once.values()) if crowded else 1)

    def entry_with(self, folder: str, file: str) -> Entry:
        return next(e for e in read_catalogue().values() if e.folder == folder and file in e.files)

    def source_files(self, dataset: str) -> list[Path]:
        source = self.settings.datasets[dataset].source
        if source.public is None:
            return source.local_files()
        entry = read_catalogue()[source.public]
        return [self.layout.download(entry.folder, file) for file in entry.files]

    def rows(self, dataset: str, per_actor: int = ROWS_PER_ACTOR) -> float:
        """The size that a job's memory and time grow with. Until the dataset is converted, its files tell."""
        if (manifest := self.layout.network(dataset)).exists():
            counts = read_json(manifest)["counts"]
            events = counts.get("events", counts["ties"])
            return events + counts.get("items", 0) + per_actor * counts.get("actors", 0)
        return (
            sum(file.stat().st_size for file in self.source_files(dataset) if file.exists()) / BYTES_PER_ROW
        )

    def study_job(self, dataset: str, study: str) -> StudyJob:
        own, layout = self.settings.datasets[dataset], self.layout
        settings = getattr(own, study).model_dump(mode="json")
        references = own_methods(settings)
        method_path = self.settings.method_path if references else ()
        return StudyJob(
            study=study,
            settings=settings,
            seed=self.settings.seed,
            network=layout.network(dataset),
            snapshots=layout.snapshots(dataset),
            dimensions=layout.dimensions(dataset) if study in USES_DIMENSIONS else None,
            sources={name: layout.network(name) for name in own.ties.transfer_from if study == "ties"},
            method_path=method_path,
            method_checksums={
                reference: [sha256_of(file) for file in method_files(reference, method_path)]
                for reference in references
            },
        )

    def pair_files(self, dataset: str, study: str) -> list[Path]:
        pairs = self.settings.datasets[dataset].pairs
        return [pairs] if pairs and study in USES_PAIRS else []


def own_methods(settings: Mapping[str, Any]) -> list[str]:
    """Each `module:Class` among a study's `methods`."""
    return [name for name in settings.get("methods") or () if re.match(METHOD_REFERENCE, name)]


def checksums(files: list[Path]) -> dict[str, str]:
    """Contents, not dates, decide whether a user's file has changed."""
    for file in files:
        if not file.is_file():
            raise InputError(f"{file} does not exist or is not a file.")
    return {str(file): sha256_of(file) for file in files}
