"""The base of every group of settings."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Share = Annotated[float, Field(gt=0, lt=1)]
METHOD_REFERENCE = r"^[\w.]+:\w+$"
MethodReference = Annotated[str, StringConstraints(pattern=METHOD_REFERENCE)]
"""A user's own method, as `module:Class`."""


class Settings(BaseModel):
    """Immutable, and closed to unknown keys. A field's docstring is its description in the schema."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
