"""Pajek's .net format. networkx's reader fails on unlisted vertices and list sections, and merges arcs
with edges."""

import re
from dataclasses import replace

import pandas as pd

from tiecast.errors import InputError
from tiecast.io import limits
from tiecast.io.frames import frame_table
from tiecast.io.table import Table
from tiecast.io.vocabulary import NUMBER
from tiecast.io.wording import quoted

WORD = re.compile(r'"([^"]*)"|(\S+)')
TIE_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


def read_pajek(name: str, text: str, notes: list[str]) -> Table:
    names: dict[str, str] = {}
    ties: list[tuple[int, str, str, str, str, str]] = []
    section, relation, matrix_row = "", "", 0
    for line, content in enumerate(text.split("\n"), 1):
        words = ["".join(word) for word in WORD.findall(content)]
        if not words or words[0].startswith("%"):
            continue
        if words[0].startswith("*"):
            section, relation, matrix_row = words[0].lower(), "".join(words[2:3]), 0
            if section == "*vertices" and not names and "".join(words[1:2]).isdecimal():
                limits.check_limit(name, int(words[1]), limits.MOST_ACTORS, "actors")
                names = {number: number for number in map(str, range(1, int(words[1]) + 1))}
            elif section not in (*TIE_SECTIONS, "*network"):
                break  # A project file goes on with partitions and vectors.
        elif section == "*vertices" and words[0] in names:
            names[words[0]] = "".join(words[1:2]) or words[0]
        elif section in TIE_SECTIONS:
            matrix_row += 1
            direction = "undirected" if section.startswith("*edges") else "directed"
            for source, target, weight in _ties_in(section, words, matrix_row):
                if source not in names or target not in names:
                    raise InputError(
                        f"{name}, line {line}: {quoted(content)} does not join two of the vertices."
                    )
                ties.append((line, source, target, weight, relation, direction))
    if len(set(names.values())) < len(names):
        notes.append(f"{name}: several vertices share a name, so their numbers are the ids.")
        names = {number: number for number in names}
    edges = pd.DataFrame(ties, columns=["line", "source", "target", "weight", "label", "type"], dtype=object)
    lines = edges.pop("line").to_numpy(dtype=int)
    edges = edges.assign(source=edges["source"].map(names), target=edges["target"].map(names))
    nodes = frame_table(name, pd.DataFrame({"node": list(names.values())}), notes, unit="vertex")
    table = frame_table(name, edges, notes, unit="line", nodes=nodes)
    return replace(table, cells=table.cells.set_axis(lines))


def _ties_in(section: str, words: list[str], matrix_row: int) -> list[tuple[str, str, str]]:
    if section == "*matrix":
        cells = enumerate(words, 1)
        return [(str(matrix_row), str(column), weight) for column, weight in cells if weight.strip("0.")]
    if section.endswith("list"):
        return [(words[0], target, "") for target in words[1:]]
    source, target, weight = [*words, "", ""][:3]
    return [(source, target, weight if NUMBER.fullmatch(weight) else "")]
