"""Remove the results that no longer belong with a run's current ones."""

from pathlib import Path

from tiecast.config.layout import Layout
from tiecast.config.run import STUDIES, RunSettings
from tiecast.runtime.atomic import sha256_of
from tiecast.runtime.folders import LEDGER, claim_files, read_manifest


def remove_stale(settings: RunSettings) -> None:
    """Remove what this run does not renew and has outdated. Whatever is still true stays."""
    layout = Layout(settings.output)
    for name, dataset in settings.datasets.items():
        sources = {"network": layout.network(name), "snapshots": layout.snapshots(name)}
        current = {kind: sha256_of(path) for kind, path in sources.items() if path.exists()}
        for study in STUDIES:
            tables, splits, yours = (
                path(name, study) for path in (layout.tables, layout.splits, layout.yours)
            )
            if study not in dataset.studies or not settings.export_splits:
                _remove_unless_made_from(splits, current)
            if study not in dataset.studies:
                _remove_unless_made_from(tables, current)
            # The tables of `tiecast score` are stale once the folds that they were compared with have changed.
            folds = read_manifest(tables)["files"].get("folds.csv", "") if tables.exists() else ""
            if yours.exists() and read_manifest(yours).get("folds") != folds:
                _remove(yours)


def _remove_unless_made_from(manifest: Path, checksums: dict[str, str]) -> None:
    facts = read_manifest(manifest) if manifest.exists() else {}
    if any(facts.get(kind, checksum) != checksum for kind, checksum in checksums.items()):
        _remove(manifest)


def _remove(manifest: Path) -> None:
    """The manifest, and all that tiecast wrote beside and below it."""
    for ledger in [*manifest.parent.rglob(LEDGER)]:
        claim_files(ledger.parent, [])
    manifest.unlink()
