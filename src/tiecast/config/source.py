"""Where a dataset comes from."""

from pathlib import Path
from typing import Self

from pydantic import field_validator, model_validator

from tiecast.config.base import Settings
from tiecast.config.catalogue import read_catalogue
from tiecast.config.inputs import InputSettings
from tiecast.config.synthetic import SyntheticSettings


class Source(Settings):
    """Exactly one of these."""

    public: str | None = None
    """The name of a dataset in config/datasets.yaml."""
    synthetic: SyntheticSettings | None = None
    """A generated network."""
    input: InputSettings | None = None
    """Your own files."""
    stored: Path | None = None
    """The `dataset.json` that another run converted."""

    @field_validator("public")
    @classmethod
    def _in_catalogue(cls, name: str | None) -> str | None:
        if name is not None and name not in read_catalogue():
            raise ValueError(f"no public dataset is called {name!r}; there are {', '.join(read_catalogue())}")
        return name

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError(f"give exactly one of {', '.join(Source.model_fields)}")
        return self

    def local_files(self) -> list[Path]:
        return self.input.files() if self.input else [self.stored] if self.stored else []
