"""Read the text format in which Tang, Lou and Kleinberg publish their factor graphs."""

import math
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.network.ready_graph import ReadyGraph

ARITY = {"#edge": 2, "#triangle": 3}
ORDERED_TRIANGLE = {"0": False, "1": True, "2": False}


def read_ready_graph(path: Path | str, first_index: Literal[0, 1] | None = None) -> ReadyGraph:
    """Read a factor graph, one variable or factor to a line.

        +1 name:value ...        a variable whose label, 1, is known
        ?0 name:value ...        a variable whose label is kept for scoring only
        #edge i j name           a symmetric factor on two variables
        #triangle i j k type     a factor on three, ordered if its type is 1, symmetric if 0 or 2

    Published files count variables from 0 or from 1. A factor on variable 0, or on the one numbered as the
    count of variables, settles which; a file with neither needs `first_index`.
    """
    variables: list[tuple[str, bool]] = []
    attributes: list[tuple[int, str, float]] = []
    factors: list[tuple[int, int, int, str, bool, int]] = []
    for number, line in enumerate(_read_lines(Path(path)), start=1):
        if not (words := line.split()):
            continue
        try:
            if words[0].startswith("#"):
                factors.append((*_factor(words), number))
            else:
                variables.append(_variable(words[0]))
                attributes.extend((len(variables) - 1, *_attribute(word)) for word in words[1:])
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not variables:
        raise InputError(f"{path} has no variables: no line starts with + or ?.")
    factor_table = _table(
        factors, first="int64", second="int64", third="int64", name="str", ordered="bool", line="int64"
    )
    return ReadyGraph(
        variables=_table(variables, label="str", known="bool"),
        attributes=_table(attributes, variable="int32", name="str", value="float64"),
        factors=_from_zero(factor_table, len(variables), first_index, path),
        positive="1" if any(label == "1" for label, _ in variables) else None,
    )


def _read_lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as that.") from None


def _table(rows: list, **types: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _variable(word: str) -> tuple[str, bool]:
    if word[0] not in "+?" or len(word) == 1:
        raise InputError(f"a line starts with +LABEL, ?LABEL, #edge or #triangle, not {word[:40]!r}.")
    return word[1:], word[0] == "+"


def _attribute(word: str) -> tuple[str, float]:
    name, _, text = word.rpartition(":")
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not name or not math.isfinite(value):
        raise InputError(f"an attribute is written name:number, not {word[:40]!r}.")
    return name, value


def _factor(words: list[str]) -> tuple[int, int, int, str, bool]:
    kind, indices, name = words[0].lower(), words[1:-1], words[-1]
    if len(indices) != ARITY.get(kind) or not all(word.isdecimal() and len(word) < 18 for word in indices):
        raise InputError(
            "a factor is '#edge i j name' or '#triangle i j k type', with whole numbers for i, j, k."
        )
    scope = [int(word) for word in indices]
    if len(set(scope)) < len(scope):
        raise InputError("a factor names the same variable twice.")
    if kind == "#edge":
        return scope[0], scope[1], -1, name, False
    if name not in ORDERED_TRIANGLE:
        raise InputError(f"a triangle's type is 0, 1 or 2, not {name[:40]!r}.")
    return scope[0], scope[1], scope[2], f"triangle_{name}", ORDERED_TRIANGLE[name]


def _from_zero(factors: pd.DataFrame, count: int, first_index: int | None, path: Path | str) -> pd.DataFrame:
    columns = ["first", "second", "third"]
    scopes = factors[columns].to_numpy()
    if first_index is None:
        first_index = 0 if (scopes == 0).any() else 1
        if first_index and len(scopes) and scopes.max() < count:
            raise InputError(
                f"{path} could count its variables from 0 or from 1: no factor names 0 or {count}. "
                "Pass first_index=0 or first_index=1."
            )
    outside = (scopes >= 0) & ((scopes < first_index) | (scopes >= count + first_index))
    if outside.any():
        row, column = np.argwhere(outside)[0]
        raise InputError(
            f"{path}, line {factors['line'][row]}: there is no variable {scopes[row, column]}; "
            f"they run from {first_index} to {count + first_index - 1}."
        )
    rows = np.where(scopes < 0, -1, scopes - first_index).astype(np.int32)
    return factors.drop(columns="line").assign(**dict(zip(columns, rows.T, strict=True)))
