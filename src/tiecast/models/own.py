"""A user's own method, which speaks in ids, as a model of tiecast's."""

import sys
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from tiecast.errors import InputError, NotApplicable
from tiecast.models.base import Examples, Model
from tiecast.models.queries import queries_of
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.runtime.cache import per_object


class Method(Protocol):
    """What a user writes. It may also have a `name`, and `fit(network)`, which is called on a copy first."""

    def score(self, network: Network, queries: pd.DataFrame) -> Any:
        """A number for each query, higher for likelier."""


def import_method(reference: str) -> Any:
    """The class that `module:Class` names. The module may lie in the working directory."""
    module, _, name = reference.partition(":")
    sys.path.append(folder := str(Path.cwd()))
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"The method {reference} could not be imported: {error}.") from None
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)


@dataclass(frozen=True, eq=False)
class OwnMethod(Model):
    """It is fitted anew on each network that it is asked about, so a saved model need hold only its name."""

    name: str
    method: Any = field(default=None, metadata={"stored": False})

    @classmethod
    def of(cls, given: Method | type | str) -> Self:
        """From an object, a class, or `module:Class`."""
        method = import_method(given) if isinstance(given, str) else given
        method = method() if isinstance(method, type) else method
        if not callable(getattr(method, "score", None)):
            raise InputError(f"A method of your own needs score(network, queries), which {given!r} lacks.")
        return cls(str(getattr(method, "name", type(method).__name__)), method)

    def score(self, network: Dataset, examples: Examples) -> np.ndarray:
        if not isinstance(network, Network):
            raise NotApplicable("A method of your own needs a network of actors.")
        if examples.actors.shape[1] == 3:
            examples = Examples(examples.pairs)
        queries = queries_of(network, examples)
        scores = np.asarray(_fitted(network, self).score(network, queries), dtype=np.float64)
        if scores.shape != (len(queries),) or not np.isfinite(scores).all():
            raise InputError(f"The method {self.name} must give one finite number for each query.")
        return scores.reshape(examples.shape)


@per_object
def _fitted(network: Network, own: OwnMethod) -> Method:
    method = deepcopy(own.method)
    if hasattr(method, "fit"):
        method.fit(network)
    return method
