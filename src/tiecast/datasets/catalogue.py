"""Load a public dataset by its name in the catalogue."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tiecast.config.catalogue import Count, Entry, find_entry
from tiecast.datasets.converters import (
    enron,
    epinions,
    glasgow,
    highschool,
    labelled_graphs,
    lastfm,
    link_benchmarks,
    manufacturing,
    snap,
    social_dimensions,
    social_evolution,
)
from tiecast.datasets.download import local_folder
from tiecast.datasets.factor_text import read_ready_graph
from tiecast.errors import InputError
from tiecast.network.ready_graph import Dataset, ReadyGraph

CONVERTERS: dict[str, Callable[..., Dataset]] = {
    "cora": labelled_graphs.convert_cora,
    "enron-events": link_benchmarks.convert_mails,
    "enron-mail": enron.convert_mail,
    "enron-managers": enron.convert_managers,
    "epinions-timed": epinions.convert,
    "factor-text": read_ready_graph,
    "glasgow": glasgow.convert,
    "glasgow-closeness": glasgow.convert_closeness,
    "highschool": highschool.convert,
    "lastfm": lastfm.convert,
    "lastfm-artists": lastfm.convert_artists,
    "manufacturing": manufacturing.convert,
    "matrix": link_benchmarks.convert_matrix,
    "npz-attributes": labelled_graphs.convert_with_attributes,
    "npz-words": labelled_graphs.convert_with_words,
    "snap-rated": snap.convert_rated,
    "snap-rating-bands": snap.convert_rating_bands,
    "snap-signed": snap.convert_signed,
    "snap-temporal": snap.convert_temporal,
    "social-dimensions-mat": social_dimensions.convert_mat,
    "social-dimensions-zip": social_dimensions.convert_zip,
    "social-evolution": social_evolution.convert,
    "twitch-mature": partial(labelled_graphs.convert_twitch, label="mature"),
    "twitch-partner": partial(labelled_graphs.convert_twitch, label="partner"),
    "wikipedia-edits": link_benchmarks.convert_edits,
}


def load(name: str) -> Dataset:
    """A public dataset, read from `TIECAST_MIRROR` or downloaded once into the user's cache.

    Args:
        name: its name in the catalogue, which docs/datasets.md lists.

    Examples:
        >>> import tiecast
        >>> tiecast.load("my-network")  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        tiecast.errors.InputError: There is no dataset 'my-network'. The catalogue has: blogcatalog, ppi, ...
    """
    entry = find_entry(name)
    return convert(entry, local_folder(entry))


def convert(entry: Entry, folder: Path) -> Dataset:
    """Convert the entry's files, which are in `folder`, and verify the result by its counts."""
    if entry.converter not in CONVERTERS:
        raise InputError(f"There is no converter {entry.converter!r}. Choose from: {', '.join(CONVERTERS)}.")
    dataset = CONVERTERS[entry.converter](*(folder / filename for filename in entry.files))
    found = count(dataset)
    wrong = [
        f"{found.get(name, 0):,} {name} where {expected:,} are expected"
        for name, expected in entry.counts.items()
        if found.get(name) != expected
    ]
    if wrong:
        raise InputError(
            f"The data in {folder} is not {entry.title}: it has {' and '.join(wrong)}. "
            f"Replace {', '.join(entry.files)} with the published version."
        )
    return dataset


def count(dataset: Dataset) -> dict[Count, int]:
    """The figures that a catalogue entry can state."""
    if isinstance(dataset, ReadyGraph):
        return {"variables": len(dataset.variables), "factors": len(dataset.factors)}
    return {
        "actors": dataset.n_actors,
        "links": len(dataset.links),
        "events": len(dataset.events),
        "labels": dataset.labels["label"].nunique(),
        "items": len(dataset.items),
    }
