"""Phrases for notes and errors."""

from collections.abc import Iterable
from itertools import islice

LONGEST_QUOTE = 60


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(value: object) -> str:
    """A user's text, shortened, with control characters made visible."""
    text = str(value)
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…")


def examples(values: Iterable[object], most: int = 3) -> str:
    shown = [quoted(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")
