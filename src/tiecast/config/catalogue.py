"""The public datasets that `config/datasets.yaml` lists."""

from functools import cache
from typing import Literal

import yaml
from pydantic import Field

from tiecast.config.base import Settings
from tiecast.config.paths import workflow_root
from tiecast.errors import InputError

Count = Literal["actors", "links", "events", "labels", "items", "variables", "factors"]


class SourceFile(Settings):
    """Where one file of a dataset comes from."""

    url: str = Field(pattern=r"^https?://")
    sha256: str | None = Field(pattern=r"^[0-9a-f]{64}$")
    """Null where no checksum is known; the dataset's counts then verify the file."""


class Entry(Settings):
    """One dataset of the catalogue."""

    title: str
    credit: str
    licence: str = "None stated"
    studies: tuple[Literal["behavior", "ties", "links", "closure", "interactions", "mechanisms"], ...] = ()
    """The studies that it suits."""
    stands_in_for: str | None = None
    """The paper's own data that this replaces, where that is not public."""
    converter: str
    """A key of `tiecast.datasets.catalogue.CONVERTERS`."""
    folder: str
    """Its folder in a mirror. Variants of a dataset name the same one, and so share their files."""
    files: dict[str, SourceFile] = Field(min_length=1)
    """By file name, in the order in which the converter takes them."""
    counts: dict[Count, int] = Field(min_length=1)
    """What the converted dataset must hold."""


@cache
def read_catalogue() -> dict[str, Entry]:
    text = (workflow_root() / "config/datasets.yaml").read_text(encoding="utf-8")
    return {name: Entry.model_validate(entry) for name, entry in yaml.safe_load(text).items()}


def find_entry(name: str) -> Entry:
    catalogue = read_catalogue()
    if name not in catalogue:
        raise InputError(f"There is no dataset {name!r}. The catalogue has: {', '.join(catalogue)}.")
    return catalogue[name]
