"""Remove the results that belong to an earlier version of a dataset."""

from tiecast.config.layout import Layout
from tiecast.config.run import STUDIES, RunSettings
from tiecast.runtime.atomic import sha256_of
from tiecast.runtime.folders import LEDGER, claim_files, read_manifest


def retire_stale(settings: RunSettings) -> None:
    """Remove what a study that is no longer run made from another version of its dataset."""
    layout = Layout(settings.output)
    for name, dataset in settings.datasets.items():
        for study in STUDIES:
            for manifest in (layout.splits(name, study), layout.tables(name, study)):
                unwanted = study not in dataset.studies or (
                    manifest.name == "splits.json" and not settings.export_splits
                )
                if not (unwanted and manifest.exists() and layout.network(name).exists()):
                    continue
                if read_manifest(manifest).get("network") != sha256_of(layout.network(name)):
                    for ledger in [*manifest.parent.rglob(LEDGER)]:
                        claim_files(ledger.parent, [])
                    manifest.unlink()
