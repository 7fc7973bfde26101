"""Find a study by its name, importing that one alone, and give it its settings and the user's own methods."""

import re
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from tiecast.config.base import METHOD_REFERENCE
from tiecast.config.run import PREDICTIVE_STUDIES
from tiecast.config.validation import validated
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import InputError
from tiecast.models.own import OwnMethod
from tiecast.network.ready_graph import Dataset
from tiecast.studies.base import Study


def study_class(name: str) -> type[Study]:
    if name not in PREDICTIVE_STUDIES:
        raise InputError(f"The study must be one of {', '.join(PREDICTIVE_STUDIES)}, not {name!r}.")
    return import_module(f"tiecast.studies.{name}.study").STUDY


def make_study(
    name: str,
    settings: Mapping[str, Any],
    dimensions: DimensionStore | None = None,
    sources: Mapping[str, Dataset] | None = None,
) -> Study:
    """The setting `methods` may mix tiecast's names with a user's objects, classes and `module:Class`."""
    kind, own = study_class(name), []
    if (methods := settings.get("methods")) is not None:
        listed = (
            list(methods) if isinstance(methods, Iterable) and not isinstance(methods, str) else [methods]
        )
        names = [each for each in listed if isinstance(each, str) and not re.match(METHOD_REFERENCE, each)]
        own = [OwnMethod.of(each) for each in listed if not (isinstance(each, str) and each in names)]
        # Naming only a method of one's own adds it to the usual ones.
        settings = {key: value for key, value in settings.items() if key != "methods"}
        settings |= {"methods": names} if names or not own else {}
    form = getattr(import_module(f"tiecast.config.{name}"), f"{name.title()}Settings")
    return kind(validated(form, settings), dimensions or DimensionStore(), sources or {}, own)
