"""The largest input that is read."""

from tiecast.errors import InputError

MOST_ROWS = 1_000_000_000
"""A symmetric adjacency matrix has two entries for each tie, and their positions are 32-bit integers."""
MOST_CELLS, CELLS_PER_ROW_ALWAYS_ALLOWED = 300_000_000, 20
MOST_ACTORS = 20_000_000
MOST_BYTES = 100_000_000_000
MOST_LINE_BYTES = 250_000
# Delimited text and Parquet are streamed. The other formats are loaded whole.
MOST_LOADED_BYTES, MOST_LOADED_ENTRIES = 2_000_000_000, 50_000_000
MOST_GRAPH_FILE_BYTES = 400_000_000
# Real tables shrink 3 to 30 times. Judging by the ratio refuses a runaway file long before MOST_BYTES.
MOST_EXPANSION = 200
EXPANSION_ALWAYS_ALLOWED = 100_000_000


def check_limit(name: str, amount: int, limit: int, what: str, advice: str = "") -> None:
    if amount > limit:
        raise InputError(f"{name} is too large: the limit is {limit:,} {what}. {advice}".strip())


def check_expansion(name: str, expanded: int, packed: int, limit: int = MOST_LOADED_BYTES) -> None:
    check_limit(name, expanded, limit, "bytes once unpacked")
    if expanded > max(EXPANSION_ALWAYS_ALLOWED, MOST_EXPANSION * packed):
        raise InputError(
            f"{name} is too large: it expands past the limit of {MOST_EXPANSION} times its size. "
            "If it really is a table, unpack it first."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    check_limit(name, rows, MOST_ROWS, "rows")
    if columns > CELLS_PER_ROW_ALWAYS_ALLOWED:
        what = f"cells in a table of more than {CELLS_PER_ROW_ALWAYS_ALLOWED} columns"
        check_limit(name, rows * columns, MOST_CELLS, what)
