"""Whether the sources and the targets of an edge list are different kinds of thing, such as users and films."""

import pandas as pd

from tiecast.errors import InputError
from tiecast.io.columns import Columns
from tiecast.io.table import examples
from tiecast.io.vocabulary import NUMBER, PAIRS, says_nothing_of_modes, two_kinds
from tiecast.network.ids import occurrences

FEWEST_TELLING_ROWS = 20
SHORTER_RANGE = 0.8


def two_modes_by_name(columns: Columns) -> bool:
    """What the options, the format or the header say."""
    table = columns.table
    if table.options.two_mode or table.options.one_mode or table.two_mode:
        return not table.options.one_mode
    sources, targets = (table.values(columns.roles[end]) for end in PAIRS.required)
    numbered, shared = all(map(NUMBER.fullmatch, sources)), len(sources & targets)
    # The same names in both columns are the same actors, whatever the header calls them.
    different = (numbered or 5 * shared < min(len(sources), len(targets))) and two_kinds(*_headings(columns))
    if different is None and shared and numbered:
        raise _doubt(columns)
    if different:
        _note_two_modes(columns)
    return bool(different)


def two_modes_by_content(columns: Columns, ids: pd.Series, ends: pd.DataFrame) -> bool:
    """Under a header of unknown words, ids that recur but never change sides are of two modes.

    Where each side seems to count its own things, as 1 to 900 and 1 to 1,600 do, only the user can tell.
    """
    table = columns.table
    settled = table.options.one_mode or table.nodes or columns.lists or len(ends) < FEWEST_TELLING_ROWS
    if settled or not says_nothing_of_modes(*_headings(columns)):
        return False
    source, target = (ends[end].to_numpy() for end in PAIRS.required)
    sends, receives = (occurrences(places + 1, len(ids) + 1)[1:] for places in (source, target))
    if not ((sends > 0) & (receives > 0)).any():
        if recurring := bool(sends.max() > 1 and receives.max() > 1):
            _note_two_modes(columns)
        return recurring
    if ids.str.isdecimal().all():
        numbers = ids.astype(float).to_numpy()
        low, high = sorted(numbers[used > 0].max() - numbers.min() for used in (sends, receives))
        # An undirected list that puts the lower number first has uneven ranges too.
        lower_first = numbers[source[:100_000]] < numbers[target[:100_000]]
        if low < SHORTER_RANGE * high and lower_first.any() and not lower_first.all():
            raise _doubt(columns)
    return False


def _headings(columns: Columns) -> list[str]:
    return [columns.table.heading(columns.roles[end]) for end in PAIRS.required]


def _note_two_modes(columns: Columns) -> None:
    columns.table.note(f"{examples(_headings(columns))} are different kinds of thing (--one-mode overrules).")


def _doubt(columns: Columns) -> InputError:
    return InputError(
        f"{columns.table.name}: {examples(_headings(columns))} could number different kinds of thing. Give "
        "--two-mode if they do, or --one-mode if the same number is the same actor in both."
    )
