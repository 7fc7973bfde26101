"""Settle by position and content the roles that no name gave, or stop where content cannot tell."""

import re

from tiecast.errors import InputError
from tiecast.io.layout import counts_rows
from tiecast.io.table import Table
from tiecast.io.vocabulary import (
    DATE,
    LABELS,
    MISSING,
    NUMBER,
    TIE_LABELS,
    Shape,
    key_of,
    words_of,
)
from tiecast.io.wording import examples

RATINGS = ("rating", "score", "value", "vote", "trust", "sentiment")
SIGNS = ({"1", "-1"}, {"+1", "-1"}, {"1.0", "-1.0"}, {"+", "-"})
FIGURES = re.compile(r"\W*\d[\d\W]*")
EPOCH_SECONDS = (3e8, 4e9)


def guess_roles(table: Table, shape: Shape, roles: dict[str, int], free: list[int]) -> None:
    """Move columns from `free` to `roles`."""

    def assign(role: str, at: int) -> None:
        roles[role] = at
        free.remove(at)

    unnamed = not table.header or not (set(shape.required) & roles.keys() or shape.is_named_by(table.header))
    for at, role in enumerate(() if table.header else table.roles):
        if at in free and role in shape.roles and role not in roles:
            assign(role, at)
    if (
        "time" in shape.roles
        and "time" not in roles
        and unnamed
        and free[:1] == [0]
        and _leads_with_time(table)
    ):
        assign("time", 0)
    _refuse_doubtful_order(table, shape, roles, free)
    for role in shape.required:
        if role not in roles and free:
            assign(role, free[0])
    if "time" in shape.roles and "time" not in roles:
        times = [at for at in free if holds_times(table, at, unnamed)]
        if len(times) > 1:
            raise _ambiguous(table, shape, roles, times[0], "is one of several that could be the time")
        if times:
            assign("time", times[0])
    if "sign" in shape.roles and not {"label", "sign"} & roles.keys():
        if "weight" in roles and _holds_signs(table, roles["weight"]):
            roles["sign"] = roles.pop("weight")
        elif signs := [at for at in free if _is_rating(table, at) or (unnamed and _holds_signs(table, at))]:
            assign("sign", signs[0])
        elif unnamed and len(free) == 1 and _holds_types(table, shape, free[0], roles):
            assign("label", free[0])
    for at in list(free) if unnamed and shape.optional else ():
        if _values(table, at) <= {"1", "1.0"} and table.cells[at].nunique() == 1:
            free.remove(at)
        elif _holds_figures(table, at):
            raise _ambiguous(table, shape, roles, at, "could be a time, a weight or a tie type")
        elif _holds_ids(table, at, roles) or (not table.header and "" in table.sample[at]):
            cause = "has no clear meaning; ids that contain the separator need quotes"
            raise _ambiguous(table, shape, roles, at, cause)


def _refuse_doubtful_order(table: Table, shape: Shape, roles: dict[str, int], free: list[int]) -> None:
    if shape is LABELS and "label" not in roles and free and len(free) + len(roles) > 2:
        raise InputError(
            f"{table.name} has several columns that could be the label. It needs one row for each actor and "
            f"label; if it has that, name the column, as in {shape.option} label={free[-1] + 1}."
        )
    if "source" not in shape.required or {"source", "target"} & roles.keys() or len(free) < 3:
        return
    first, second, third = (_values(table, at) for at in free[:3])
    numbers_rows = bool(table.header) and counts_rows(table.sample[free[0]])
    if second & third and (numbers_rows or not first & second) and not shape.is_named_by(table.header or []):
        raise table.error(
            table.cells.index[0],
            f"{table.title(free[0])} could name the sources or number the rows. Say what the columns are, as "
            f"in {shape.option} skip,source,target or source,target,weight.",
        )


def _values(table: Table, at: int) -> set[str]:
    column = table.cells[at]
    return set(table.sample[at]) - MISSING or set(column[~column.isin(MISSING)].iloc[:100])


def _leads_with_time(table: Table) -> bool:
    """SocioPatterns writes `time source target`."""
    if table.width < 3 or not holds_times(table, 0, True) or holds_times(table, 1, True):
        return False
    return not _values(table, 0) & _values(table, 1) and not holds_times(table, 2, True)


def holds_times(table: Table, at: int, unnamed: bool) -> bool:
    values = _values(table, at)
    words = set(words_of(table.header[at])) if table.header else set()
    if not values or words & {"birth", "birthday", "born", "dob", "end"}:
        return False
    if all(map(DATE.match, values)):
        return True
    if not (unnamed or words & {"time", "at", "on", "start"}) or not all(map(NUMBER.fullmatch, values)):
        return False
    numbers = [float(value.replace(",", ".")) for value in values]
    earliest, latest = EPOCH_SECONDS
    return any(earliest <= min(numbers) / unit and max(numbers) / unit <= latest for unit in (1, 1000))


def _holds_signs(table: Table, at: int) -> bool:
    return _values(table, at) <= set().union(*SIGNS) and set(table.cells[at].unique()) - MISSING in SIGNS


def _is_rating(table: Table, at: int) -> bool:
    if not table.header or key_of(table.header[at]) not in RATINGS:
        return False
    negative = table.cells[at].str.startswith("-")
    return all(map(NUMBER.fullmatch, _values(table, at))) and negative.any() and not negative.all()


def _holds_types(table: Table, shape: Shape, at: int, roles: dict[str, int]) -> bool:
    """Few different words. One word all the way down, under an unknown header, is a remark."""
    values, column = _values(table, at), table.cells[at]
    if _holds_figures(table, at) or _holds_ids(table, at, roles) or any(map(DATE.match, values)):
        return False
    fewest = 2 if table.header else 1
    return shape is TIE_LABELS or fewest <= column.nunique() <= max(5, len(column) // 2)


def _holds_figures(table: Table, at: int) -> bool:
    values = _values(table, at)
    return 2 * sum(bool(NUMBER.fullmatch(value) or FIGURES.fullmatch(value)) for value in values) >= len(
        values
    )


def _holds_ids(table: Table, at: int, roles: dict[str, int]) -> bool:
    ids = set().union(*(table.sample[roles[role]] for role in ("source", "target") if role in roles))
    values = _values(table, at)
    return 2 * len(values & ids) > len(values)


def _ambiguous(table: Table, shape: Shape, roles: dict[str, int], at: int, cause: str) -> InputError:
    column = table.cells[at]
    filled = column[column != ""]
    names = {position: role for role, position in roles.items()}
    choices = [
        role for role in ("time", "weight", "sign", "label") if role in shape.roles and role not in roles
    ]
    if filled.str.startswith("-").any():
        choices.sort(key=lambda role: role != "sign")
    specs = [
        ",".join(role if position == at else names.get(position, "skip") for position in range(table.width))
        for role in (*choices, "skip")
    ]
    return table.error(
        filled.index[0],
        f"{table.title(at)} ({examples(filled.iloc[:100].unique())}) {cause}. "
        f"Say what it is: {shape.option} {' or '.join(specs)}",
    )
