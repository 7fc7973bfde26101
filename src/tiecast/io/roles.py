"""Give each column its role: as the user said, as its header says, or as its content shows."""

import difflib
from dataclasses import dataclass

import pandas as pd

from tiecast.errors import InputError
from tiecast.io.guessing import guess_roles, holds_times
from tiecast.io.layout import data_columns, data_rows
from tiecast.io.square import as_edge_list
from tiecast.io.table import Table
from tiecast.io.vocabulary import EDGES, NODES, Shape, key_of
from tiecast.io.wording import examples, quoted

SKIP = ("skip", "ignore", "", "-", "_")
ROW_IDS = ("id", "edgeid", "index", "x", "unnamed0", "unnamed01", "key")
DIRECTIONS = {"directed", "undirected", "mutual", ""}
TIE_ENDS = ("source", "target")


@dataclass(frozen=True)
class Columns:
    """A table with the position of each role, and of each other column that is worth keeping."""

    table: Table
    shape: Shape
    roles: dict[str, int]
    attributes: dict[str, int]
    named_by_user: frozenset[str]

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> pd.Series:
        return self.table.cells[self.roles[role]]

    def title(self, role: str) -> str:
        return self.table.title(self.roles[role])


def find_columns(
    table: Table,
    shape: Shape,
    spec: str | None = None,
    *,
    header: str = "auto",
    actors: pd.Series | None = None,
    hint: str | None = None,
) -> Columns:
    """`spec` is the value of the shape's option. `hint` is a header that settles a tie between columns."""
    entries = [entry.strip() for entry in spec.split(",")] if spec else []
    by_header = [tuple(part.strip() for part in entry.split("=", 1)) for entry in entries if "=" in entry]
    if by_header and len(by_header) < len(entries):
        raise InputError(f"{shape.option} {spec}: name all columns by position, or all as role=header.")
    names = {name.casefold() for _, name in by_header if not name.isdecimal()}
    if shape is EDGES and not entries:
        table = as_edge_list(table)
    table = data_rows(table, shape, header, names, actors)
    if table.cells.empty:
        raise InputError(f"{table.name} has a header but no rows.")
    table = data_columns(table, shape, 0 if by_header else len(entries))
    if by_header:
        given = [(word, _position(table, shape, name)) for word, name in by_header]
    elif len(entries) > table.width:
        raise InputError(f"{table.name} has {table.width} columns, but {shape.option} names {len(entries)}.")
    else:
        given = [(word, position) for position, word in enumerate(entries)]
    roles, attributes = _as_given(given, shape)
    named_by_user = frozenset(roles)
    free = [at for at in range(table.width) if at not in {position for _, position in given}]
    if entries and not by_header:
        if free:
            table.note(f"ignored {', '.join(map(table.title, free))}, which {shape.option} does not name.")
        free = []
    free = [at for at in free if (table.cells[at] != "").any() or shape.role_of(_name(table, at)) in TIE_ENDS]
    _from_header(table, shape, roles, free, hint)
    guess_roles(table, shape, roles, free)
    if missing := [role for role in shape.required if role not in roles]:
        raise table.error(
            table.cells.index[0],
            f"there is no column for the {' and '.join(missing)} in {examples(table.cells.iloc[0])}. Name "
            f"the columns with {shape.option}{', or the separator with --separator' * (shape is EDGES)}.",
        )
    for at in free:
        if key_of(name := _name(table, at) or f"column{at + 1}") not in ROW_IDS or shape is NODES:
            attributes[f"{name} ({at + 1})" if name in attributes or name in shape.roles else name] = at
    if table.unit in ("line", "row") and len(shape.roles) > 1:
        taken = (f"{role} from {table.title(roles[role])}" for role in shape.roles if role in roles)
        table.note(f"took the {', '.join(taken)}.")
    return Columns(table, shape, roles, attributes, named_by_user)


def _name(table: Table, position: int) -> str:
    return table.header[position] if table.header else ""


def _position(table: Table, shape: Shape, name: str) -> int:
    header = table.header or []
    for spell in (str, str.casefold, key_of):
        if spell(name) in (spelled := [spell(word) for word in header]):
            return spelled.index(spell(name))
    if name.isdecimal() and 1 <= int(name) <= table.width:
        return int(name) - 1
    found = f"Its columns are {examples(header, 20)}" if header else "It has no header"
    raise InputError(f"{table.name} has no column {quoted(name)}, which {shape.option} names. {found}.")


def _as_given(given: list[tuple[str, int]], shape: Shape) -> tuple[dict[str, int], dict[str, int]]:
    roles: dict[str, int] = {}
    attributes: dict[str, int] = {}
    for word, position in given:
        if word.casefold() in SKIP:
            continue
        role = shape.role_of(word)
        if role is None and (meant := difflib.get_close_matches(word.casefold(), shape.roles, 1, 0.75)):
            raise InputError(f"{shape.option}: {quoted(word)} is not a role. Did you mean {meant[0]}?")
        if (role or word) in roles | attributes:
            raise InputError(f"{shape.option} names {role or word} twice.")
        (attributes if role is None else roles)[role or word] = position
    if len({roles.get(role, role) for role in shape.required}) < len(shape.required):
        raise InputError(f"{shape.option} gives {' and '.join(shape.required)} the same column.")
    return roles, attributes


def _from_header(
    table: Table, shape: Shape, roles: dict[str, int], free: list[int], hint: str | None
) -> None:
    """Move columns from `free` to `roles` by their names."""
    for at in free:
        named = key_of(_name(table, at)) in ("type", "direction")
        if named and set(table.cells[at].str.lower().unique()) <= DIRECTIONS:  # As Gephi writes it.
            roles["direction"] = at
            free.remove(at)
            break
    for role in shape.roles:
        if role in roles or (role in ("label", "sign") and {"label", "sign"} & roles.keys()):
            continue
        ranked = sorted((rank, at) for at in free if (rank := shape.rank(role, _name(table, at))) is not None)
        if role == "time" and len(ranked) > 1:  # Beside a date, `time` may be a duration.
            ranked = [(rank, at) for rank, at in ranked if holds_times(table, at, True)] or ranked
        rivals = [at for rank, at in ranked if rank == ranked[0][0] or (role == "item" and ranked[0][0])]
        rivals = [at for at in rivals if hint and key_of(_name(table, at)).startswith(key_of(hint))] or rivals
        if len(rivals) > 1 and role in ("time", "item"):
            raise InputError(
                f"{table.name}: {' and '.join(map(table.title, rivals))} could each be the {role}. "
                f"Choose one, as in {shape.option} {role}={_name(table, rivals[0])}."
            )
        if rivals:
            roles[role] = rivals[0]
            free.remove(rivals[0])
