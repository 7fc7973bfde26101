"""Share derived data between the methods that are fitted on one network."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

Function = TypeVar("Function", bound=Callable[..., Any])


def per_object(function: Function) -> Function:
    """Cache `function(owner, *hashable)` for as long as `owner` lives. A result must not refer to `owner`."""
    results: WeakKeyDictionary[Any, dict[tuple[Any, ...], Any]] = WeakKeyDictionary()

    @wraps(function)
    def cached(owner: Any, *arguments: Any) -> Any:
        known = results.setdefault(owner, {})
        if arguments not in known:
            known[arguments] = function(owner, *arguments)
        return known[arguments]

    return cast(Function, cached)
