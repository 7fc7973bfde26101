"""Where each stage of a run keeps its files. Given "{dataset}" as a name, these are a rule's patterns."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def explorer(self) -> Path:
        return self.root / "explore.html"

    @property
    def config(self) -> Path:
        return self.root / "config.yaml"

    @property
    def inspection(self) -> Path:
        return self.root / "work" / ".inspection.json"

    @property
    def reserved(self) -> Path:
        return self.root / "work" / ".reserved.json"

    @property
    def summary(self) -> Path:
        return self.root / "summary" / "tables.json"

    @property
    def record(self) -> Path:
        return self.root / "summary" / "run.json"

    def download(self, folder: str, file: str = "") -> Path:
        return self.root / "downloads" / folder / file

    def log(self, *parts: str) -> Path:
        return self.root / "logs" / f"{'/'.join(parts)}.log"

    def stamp(self, *parts: str) -> Path:
        return self.root / "work" / ".stamps" / f"{'/'.join(parts)}.json"

    def work(self, dataset: str) -> Path:
        return self.root / "work" / dataset

    def network(self, dataset: str) -> Path:
        return self.work(dataset) / "network" / "dataset.json"

    def snapshots(self, dataset: str) -> Path:
        return self.work(dataset) / "snapshots.json"

    def dimensions(self, dataset: str) -> Path:
        return self.work(dataset) / "dimensions" / "dimensions.json"

    def scores(self, dataset: str, study: str, shard: int | str) -> Path:
        return self.work(dataset) / "scores" / study / str(shard) / "scores.json"

    def ranges(self, dataset: str, study: str, shard: int | str) -> Path:
        return self.work(dataset) / "ranges" / study / str(shard) / "scores.json"

    def answers(self, dataset: str, study: str, shard: int | str) -> Path:
        return self.work(dataset) / "answers" / study / str(shard) / "answers.json"

    def overview(self, dataset: str) -> Path:
        return self.work(dataset) / "overview" / "overview.json"

    def figures(self, dataset: str, study: str) -> Path:
        return self.work(dataset) / "figures" / f"{study}.json"

    def tables(self, dataset: str, study: str) -> Path:
        return self.root / dataset / study / "tables.json"

    def model(self, dataset: str, study: str) -> Path:
        return self.root / dataset / study / "model" / "model.json"

    def yours(self, dataset: str, study: str) -> Path:
        return self.root / dataset / study / "yours" / "tables.json"

    def export(self, dataset: str) -> Path:
        return self.root / dataset / "export.json"

    def splits(self, dataset: str, study: str) -> Path:
        return self.root / dataset / study / "splits" / "splits.json"
