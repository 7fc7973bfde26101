"""Open a dataset from wherever the config says it is. Each kind imports only its own readers."""

from pathlib import Path
from typing import Any

from tiecast.config.catalogue import find_entry
from tiecast.config.source import Source
from tiecast.io.storage import load_dataset
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.atomic import sha256_of
from tiecast.runtime.folders import read_manifest


def open_source(source: Source, downloads: Path, seed: int) -> tuple[Dataset, dict[str, Any]]:
    """The dataset, and what the report says about it."""
    if source.stored:
        return load_dataset(source.stored), read_manifest(source.stored)["about"]
    if source.input:
        from tiecast.io.read import read_input

        reading = read_input(source.input)
        return reading.network, {"notes": reading.notes}
    if source.synthetic:
        from tiecast.network.synthetic import generate

        return generate(source.synthetic, seed), {"caveat": "Synthetic data"}
    from tiecast.datasets.catalogue import convert

    entry = find_entry(str(source.public))
    folder = downloads / entry.folder
    return convert(entry, folder), {
        "title": entry.title,
        "credit": entry.credit,
        "licence": entry.licence,
        "caveat": entry.stands_in_for and f"Stands in for {entry.stands_in_for}",
        "checksums": {file: sha256_of(folder / file) for file in entry.files},
    }
