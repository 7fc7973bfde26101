"""The workflow's whole configuration."""

import re
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from tiecast.config.base import Settings
from tiecast.config.behavior import BehaviorSettings
from tiecast.config.closure import ClosureSettings
from tiecast.config.interactions import InteractionsSettings
from tiecast.config.links import LinksSettings
from tiecast.config.mechanisms import MechanismsSettings
from tiecast.config.snapshots import SnapshotSettings
from tiecast.config.source import Source
from tiecast.config.ties import TiesSettings

StudyName = Literal["behavior", "ties", "links", "closure", "interactions", "mechanisms"]
STUDIES: tuple[StudyName, ...] = get_args(StudyName)
PREDICTIVE_STUDIES = tuple(study for study in STUDIES if study != "mechanisms")
"""Those that have tests, a model and predictions."""
RESERVED_NAMES = ("summary", "logs", "work", "downloads", "reference")
RESERVED_FILES = ("config.yaml", "report.html", "explore.html")
CASES_AT_ONCE = 1_000_000
"""A larger test is scored in blocks, and its shards are ranges of actors."""
PLACEHOLDER = re.compile(r"[{}]|<[a-z][a-z0-9_]*>")
"""What Snakemake reads in a path as a wildcard or as a path variable."""


def folder_name(name: str) -> str:
    """`name` as a dataset's folder: with parentheses in place of a `PLACEHOLDER`, and none of the run's own."""
    name = PLACEHOLDER.sub(lambda found: found[0].translate(str.maketrans("{}<>", "()()")), name)
    name = re.sub(r"[/\\\x00-\x1f]", "_", name).lstrip(".-~ ").rstrip()
    return f"{name}-network".lstrip("-") if name.lower() in ("", *RESERVED_NAMES, *RESERVED_FILES) else name


class Analysis(Settings):
    """Settings that stand at the top for all datasets, and that each dataset may override key by key."""

    snapshots: SnapshotSettings = SnapshotSettings()
    """Where timed networks are cut."""
    dimensions: int = Field(500, ge=2, le=100_000)
    """The most social dimensions per snapshot, which behavior, ties and links share."""
    behavior: BehaviorSettings = BehaviorSettings()
    ties: TiesSettings = TiesSettings()
    links: LinksSettings = LinksSettings()
    closure: ClosureSettings = ClosureSettings()
    interactions: InteractionsSettings = InteractionsSettings()
    mechanisms: MechanismsSettings = MechanismsSettings()


class DatasetSettings(Analysis):
    source: Source
    """Where it comes from; by default, the public dataset of the same name."""
    studies: tuple[StudyName, ...] = STUDIES
    """The studies to run; none for a dataset that is only transferred from."""
    skipped: dict[StudyName, str] = Field(default_factory=dict)
    """Why studies were left out, for the report."""
    pairs: Path | None = None
    """A file of pairs to score."""


class RunSettings(Analysis):
    output: Path = Path("results")
    """The folder that every output goes under."""
    directory: Path | None = None
    """The working directory, which other paths start from. A saved config names its own folder here."""
    seed: int = Field(0, ge=0)
    """Fixes every random choice."""
    top: int = Field(10, ge=1, le=1000)
    """How many predictions to list per actor."""
    shards: int = Field(1, ge=1, le=64)
    """Into how many jobs a study's predictions are divided, by actor, and its tests, by method or by actor."""
    claims: bool = False
    """Whether to judge the talks' claims."""
    export_splits: bool = False
    """Whether to write the strict splits, so that `tiecast score` can judge another method on them."""
    explore: bool = True
    """Whether to write `explore.html`, and each network with its predictions for Gephi."""
    method_path: tuple[Path, ...] = ()
    """Folders in which to look for methods of your own, after Python's path and before the working directory."""
    figures: tuple[str, ...] | None = None
    """Draw only these figures, each named as `study/figure`."""
    datasets: dict[str, DatasetSettings] = Field(min_length=1)
    """The datasets, by the name of their folder."""

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, config: Any) -> Any:
        if not isinstance(config, dict) or not isinstance(config.get("datasets"), dict):
            return config
        shared = {key: config[key] for key in Analysis.model_fields if key in config}
        datasets = {
            str(name): merged({"source": {"public": name}} if "source" not in own else {}, shared, own)
            if isinstance(own, dict)
            else own
            for name, own in ((name, own or {}) for name, own in config["datasets"].items())
        }
        return config | {"datasets": datasets}

    @field_validator("output")
    @classmethod
    def _no_wildcards(cls, folder: Path) -> Path:
        if PLACEHOLDER.search(str(folder)):
            raise ValueError("it cannot hold braces or a <name>; give such a folder as `directory`")
        return folder

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        for name, dataset in self.datasets.items():
            if name != folder_name(name):
                raise ValueError(f"datasets: {name!r} cannot name a folder; try {folder_name(name)!r}")
            for source in dataset.ties.transfer_from:
                if source == name or source not in self.datasets:
                    raise ValueError(
                        f"datasets.{name}.ties.transfer_from: {source!r} must be another of `datasets`"
                    )
        return self


def merged(*layers: dict[str, Any]) -> dict[str, Any]:
    """Later layers win, key by key at every depth."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both_nested = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both_nested else value
    return result
