"""What is computed from a network: held in memory for one large snapshot at a time, and shared by a run's jobs."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakKeyDictionary, WeakSet
from zipfile import BadZipFile

import numpy as np

from tiecast.runtime.arrays import return_freed_memory
from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.cache import per_object

if TYPE_CHECKING:
    from tiecast.network.network import Network

Function = TypeVar("Function", bound=Callable[..., Any])
Arrays = dict[str, np.ndarray]
Computation = TypeVar("Computation", bound=Callable[..., Arrays])

LARGE = 1_000_000
"""From this many events, one interval holds plenty of links, and each snapshot costs much memory."""
FEWEST_EVENTS_SHARED = 100_000
"""Below this, computing again is as quick as reading a file."""
DIGITS = 20
BULKY_ATTRIBUTES = ("links", "adjacency", "skeleton")

_families: "WeakKeyDictionary[Network, WeakSet[Network]]" = WeakKeyDictionary()
_bulky: "WeakKeyDictionary[Network, dict[tuple[Any, ...], Any]]" = WeakKeyDictionary()
_shared_files: list[Path] = []
"""What the names of the shared files begin with, in a process that shares."""


def take_turns(network: "Network", view: "Network") -> "Network":
    """The `view`, such as a snapshot. If the network is large, only one of its views keeps `bulky` results."""
    if network in _families or len(network.events) > LARGE:
        family = _families[view] = _families.setdefault(network, WeakSet([network]))
        family.add(view)
    return view


def make_room(network: "Network") -> None:
    """Free the bulky results of the networks that this one takes turns with. They are made again if needed."""
    for other in _families.get(network, ()):
        if other is not network:
            _bulky.pop(other, None)
            for name in BULKY_ATTRIBUTES:
                vars(other).pop(name, None)


def bulky(function: Function) -> Function:
    """`per_object` for a result that grows with the ties, and so must make room; see `take_turns`."""

    @wraps(function)
    def cached(network: "Network", *arguments: Any) -> Any:
        known, key = _bulky.setdefault(network, {}), (function, *arguments)
        if key not in known:
            make_room(network)
            known[key] = function(network, *arguments)
            if len(network.events) > LARGE:
                return_freed_memory()
        return known[key]

    return cast(Function, cached)


def share_through(folder: Path, version: int) -> None:
    """From now on, this process keeps `shared` results in `folder`. Those of another `version` are deleted."""
    _shared_files[:] = [folder / f"v{version}"]
    for file in folder.glob(f"v*-{'[0-9a-f]' * DIGITS}.npz"):
        if not file.name.startswith(f"v{version}-"):
            file.unlink(missing_ok=True)


def shared(function: Computation) -> Computation:
    """For slow work on the ties and their times alone: the first job that needs it saves it for the others.

    A file is named for the events that it came from, so a test can never be given a later snapshot's.
    """

    @wraps(function)
    def saved(network: "Network", *arguments: Any) -> Arrays:
        if not _shared_files or len(network.events) < FEWEST_EVENTS_SHARED:
            return function(network, *arguments)
        parts = _shared_files[0], function.__name__.strip("_"), *arguments, _digest(network)
        path = Path("-".join(map(str, parts)) + ".npz")
        with suppress(OSError, EOFError, ValueError, BadZipFile), np.load(path) as file:
            return dict(file)
        arrays = function(network, *arguments)
        # Another job may be writing the same file, and a full disk only costs the others some time.
        with suppress(OSError), atomic_path(path) as scratch:
            np.savez(scratch, allow_pickle=False, **arrays)
        return arrays

    return cast(Computation, saved)


@per_object
def _digest(network: "Network") -> str:
    facts = network.directed, network.first_target, network.now, network.ids.tolist()
    digest = hashlib.sha256(repr(facts).encode())
    for _, column in network.events.filter(["source", "target", "time", "until"]).items():
        digest.update(np.ascontiguousarray(column).data)
    return digest.hexdigest()[:DIGITS]
