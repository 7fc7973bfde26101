"""What one study's jobs are told: only what can change their results."""

from pathlib import Path
from typing import Any

from tiecast.config.base import Settings


class StudyJob(Settings):
    study: str
    settings: dict[str, Any]
    seed: int
    network: Path
    snapshots: Path
    dimensions: Path | None
    sources: dict[str, Path]

    def files(self) -> list[Path]:
        return [self.network, self.snapshots, *filter(None, [self.dimensions]), *self.sources.values()]
