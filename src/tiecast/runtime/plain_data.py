"""Objects that hold only data, so that they can be stored without pickle."""

from typing import Any, ClassVar


class PlainData:
    """The base of every dataclass that may be part of a saved model.

    Its fields hold numbers, text, NumPy and sparse arrays, settings, other `PlainData`, and tuples or dicts of
    those. A file names the class without its module, so modules can move but a released name must stay.
    Check in `__post_init__` whatever a compiled kernel would trust, because a file may come from a stranger.
    """

    kinds: ClassVar[dict[str, type["PlainData"]]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not cls.__module__.startswith("tiecast."):
            return
        if PlainData.kinds.setdefault(cls.__name__, cls).__module__ != cls.__module__:
            raise TypeError(f"Two classes of plain data are called {cls.__name__}.")
