"""Give columns the roles that the user or the header names. What is left is for `guessing` and `layouts`."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from tiecast.config.inputs import split_names
from tiecast.errors import InputError
from tiecast.io.header import data_columns, data_rows
from tiecast.io.table import Table, examples, quoted
from tiecast.io.values import holds_times
from tiecast.io.vocabulary import (
    DATE,
    DIRECTED,
    NUMBER,
    OPEN_ENDS,
    QUALTRICS_RECORDS,
    UNDIRECTED,
    WAVE_NAMES,
    Shape,
    key_of,
)

SKIP = ("skip", "ignore", "", "-", "_")
DIRECTION_NAMES = ("type", "direction", "tipo", "typ", "тип", "类型")


@dataclass
class Columns:
    """A table with the position of each role, such as source or time, and of each attribute.

    Attributes:
        free: the columns that have no meaning yet.
        waves, lists: whether the times are waves, and whether each row of the file listed several targets.
        stacked: the columns that were made by putting several of the file's columns below one another.
    """

    table: Table
    shape: Shape
    free: list[int]
    roles: dict[str, int] = field(default_factory=dict)
    attributes: dict[str, int] = field(default_factory=dict)
    named_by_user: frozenset[str] = frozenset()
    waves: bool = False
    lists: bool = False
    stacked: tuple[int, ...] = ()

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> pd.Series:
        return self.table.text(self.roles[role])

    def compact(self, role: str) -> pd.Series:
        """The column as the table holds it, which may be as a categorical."""
        return self.table.cells[self.roles[role]]

    @property
    def typed(self) -> bool:
        return "label" in self or "sign" in self

    def assign(self, role: str, at: int) -> None:
        self.roles[role] = at
        self.free.remove(at)

    def leave_out(self, why: str, unwanted: Callable[[int], bool]) -> None:
        positions = list(filter(unwanted, self.free))
        self.free[:] = sorted(set(self.free) - set(positions))
        if positions and not self.table.nodes:
            self.table.note(f"left out {self.table.title(*positions)} ({why}).")

    def option_for(self, role: str, at: int) -> str:
        """The option that gives a column this role, and leaves the others as they are."""
        if self.table.heading(at) and "," not in self.table.heading(at) and not self.named_by_user:
            return f"{self.shape.option} {role}={self.table.heading(at)}"
        return self.by_position({at: role})

    def by_position(self, more: dict[int, str]) -> str:
        """The option that names the columns in order: with `more`, and otherwise as they are."""
        names = {at: name for name, at in (self.attributes | self.roles).items()} | more
        if not set(self.shape.required) & set(names.values()):
            names = dict(enumerate(self.shape.required)) | names
        words = [names.get(at, "skip").replace("direction", "skip") for at in range(max(names) + 1)]
        return f"{self.shape.option} {','.join(words)}"


def named_columns(
    table: Table, shape: Shape, spec: str | None, actors: pd.Series | None, hint: str
) -> Columns:
    """`spec` is the value of the shape's option. `hint` is a header that settles a tie between columns."""
    entries = split_names(spec)
    by_header = [[part.strip() for part in entry.split("=", 1)] for entry in entries if "=" in entry]
    if by_header and len(by_header) < len(entries):
        raise InputError(f"{shape.option} {spec}: name all columns by position, or all as role=header.")
    table = data_rows(
        table, shape, {name.casefold() for _, name in by_header if not name.isdecimal()}, actors
    )
    if table.cells.empty:
        raise InputError(f"{table.name} has a header but no rows.")
    table = data_columns(table, shape, 0 if by_header else len(entries))
    if not by_header and len(entries) > table.width:
        raise InputError(f"{table.name} has {table.width} columns, but {shape.option} names {len(entries)}.")
    given = [(word, _position(table, shape, name)) for word, name in by_header]
    given = given or [(word, at) for at, word in enumerate(entries)]
    columns = Columns(table, shape, sorted(set(range(table.width)) - {at for _, at in given}))
    _as_given(columns, given)
    if entries and not by_header and table.options.layout != "lists":
        columns.free = []
    if ignored := sorted(
        set(range(table.width)) - {*columns.free, *(columns.roles | columns.attributes).values()}
    ):
        table.note(f"left out {table.title(*ignored)}, as {shape.option} says.")
    if table.header:
        _from_header(columns, hint)
    for at, role in enumerate(() if table.header or entries else table.roles[: table.width]):
        columns.assign(role, at)
    # A column called wave implies waves.
    words = [table.heading(columns.roles["time"]), *(word for word, _ in given)] if "time" in columns else []
    columns.waves = any(key_of(word) in WAVE_NAMES.split() for word in words)
    return columns


def _position(table: Table, shape: Shape, name: str) -> int:
    header = table.header or []
    for spell in (str, str.casefold, key_of):
        if spell(name) in (spelled := [spell(word) for word in header]):
            return spelled.index(spell(name))
    if name.isdecimal() and 1 <= int(name) <= table.width:
        return int(name) - 1
    found = f"Its columns are {examples(header, 20)}" if header else "It has no header"
    raise InputError(f"{table.name} has no column {quoted(name)}, which {shape.option} names. {found}.")


def _as_given(columns: Columns, given: list[tuple[str, int]]) -> None:
    shape = columns.shape
    for word, at in given:
        if word.casefold() in SKIP:
            continue
        role = shape.role_of(word)
        if role is None and (meant := difflib.get_close_matches(word.casefold(), shape.roles, 1, 0.75)):
            raise InputError(f"{shape.option}: {quoted(word)} is not a role. Did you mean {meant[0]}?")
        if (role or word) in columns.roles | columns.attributes:
            raise InputError(f"{shape.option} names {role or word} twice.")
        (columns.attributes if role is None else columns.roles)[role or word] = at
    if len({columns.roles.get(role, role) for role in shape.required}) < len(shape.required):
        raise InputError(f"{shape.option} gives {' and '.join(shape.required)} the same column.")
    columns.named_by_user = frozenset(columns.roles)


def _from_header(columns: Columns, hint: str) -> None:
    table, shape = columns.table, columns.shape
    if shape.of_pairs and {"ResponseId", "RecipientEmail"} <= set(table.header or ()):
        # The times are those of filling in the survey, and its "recipient" is the respondent.
        columns.leave_out("Qualtrics' records", lambda at: key_of(table.heading(at)) in QUALTRICS_RECORDS)
        return
    for at in list(columns.free) if shape.of_pairs else ():
        if "direction" not in columns and key_of(table.heading(at)) in DIRECTION_NAMES:  # As Gephi writes it.
            words = table.distinct(at)
            if any(words) and all(re.fullmatch(f"|{DIRECTED}|{UNDIRECTED}", word.lower()) for word in words):
                columns.assign("direction", at)
    for word, role in (("from", "time"), ("to", "until")) if "until" in shape.roles else ():
        for at in [at for at in columns.free if key_of(table.heading(at)) == word and role not in columns]:
            if holds_times(table, at, False):
                columns.assign(role, at)
    unnamed = not {"source", "target"} & {
        *columns.roles,
        *(shape.role_of(table.heading(at)) for at in columns.free),
    }
    pair = shape.pair_in([table.heading(at) if at in columns.free else "" for at in range(table.width)])
    for role, at in zip(("source", "target"), pair if unnamed else (), strict=False):
        columns.assign(role, at)
    for role in shape.roles:
        if role in columns or (role in ("label", "sign") and columns.typed):
            continue
        ranks = {at: rank for at in columns.free if (rank := shape.rank(role, table.heading(at))) is not None}
        if role not in shape.required:
            ranks = {at: rank for at, rank in ranks.items() if _could_be(table, at, role, rank)}
        if (
            role == "time" and len(ranks) > 1 and min(ranks.values()) > 1
        ):  # Beside a date, `time` may be a duration.
            ranks = {at: rank for at, rank in ranks.items() if holds_times(table, at, True)} or ranks
        best = min(ranks.values(), default=0)
        rivals = [at for at in ranks if ranks[at] == best or (role == "item" and best)]
        rivals = [
            at for at in rivals if hint and key_of(table.heading(at)).startswith(key_of(hint))
        ] or rivals
        if len(rivals) > 1 and role in ("time", "item"):
            raise InputError(
                f"{table.name}: {table.title(*rivals)} could each be the {role}. "
                f"Choose one, as in {shape.option} {role}={table.heading(rivals[0])}."
            )
        if rivals:
            columns.assign(role, rivals[0])


def _could_be(table: Table, at: int, role: str, rank: int) -> bool:
    """An empty column has no role, and `start` and `end` may as well be places."""
    if table.is_empty(at):
        return False
    doubtful = (role == "until" and rank > 0) or key_of(table.heading(at)) in ("start", "begin", "onset")
    return not doubtful or all(
        NUMBER.fullmatch(cell) or DATE.match(cell) for cell in table.values(at) - OPEN_ENDS
    )
