"""Tell from a text file's first lines what separates its columns, and what its comments declare."""

import csv
import re
from collections import Counter
from typing import Any

from tiecast.io.vocabulary import EDGES, Shape

SEPARATORS = "\t;,|"
TITLE_ROWS = 30
NUMBERS_AND_BLANKS = re.compile(r"[ \t]*\d+[ \t]+\d+([ \t]+[-+.\deE]+)*[ \t]*")
SPACED_WITH_DECIMAL_COMMA = re.compile(r"[^\s,;]+ +[^\s,;]+ +[-\d. ]+,\d")
KONECT = re.compile(r"% *(sym|asym|bip) +(\w+)\s*")


def split_lines(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def find_separator(lines: list[str], shape: Shape) -> str:
    """The separator under which a header appears, or else most lines have the same width.

    General sniffers take the commas of `Doe, Jo;Roe, Al` and `1 2 0,5` for separators, and those are
    everyday edge lists.
    """
    lines = [line for line in lines if line.strip()]
    body = lines[len(lines) // 2 :]
    if all(map(NUMBERS_AND_BLANKS.fullmatch, body)) and any(re.search(r"\d +[-\d]", line) for line in body):
        return " "  # KONECT mixes spaces and tabs.
    text = "".join(lines)
    scores = {mark: _score(lines, mark, shape) for mark in SEPARATORS if mark in text}
    best = max(scores, key=scores.__getitem__, default=",")
    named, _ = scores.get(best, (False, 0))
    if named or " " not in text or (len(shape.required) == 1 and " " not in lines[0].strip()):
        return best
    if 2 * sum(best in line for line in body) <= len(body):
        return " "
    with_commas = [line for line in body if "," in line]
    return " " if best == "," and all(map(SPACED_WITH_DECIMAL_COMMA.match, with_commas)) else best


def _score(lines: list[str], separator: str, shape: Shape) -> tuple[bool, int]:
    rows = [row for row in split_lines(lines, separator) if len(row) > 1]
    named = any(shape.is_named_by(row) for row in rows[:TITLE_ROWS])
    return named, max(Counter(map(len, rows)).values(), default=0)


def declarations(comments: list[str], separator: str) -> dict[str, Any]:
    """The fields of a Table that SNAP's, KONECT's and Matrix Market's comments settle."""
    if not comments:
        return {}
    if konect := KONECT.fullmatch(comments[0]):
        layout, weights = konect.groups()
        third = "sign" if "signed" in weights else "weight"
        roles = () if weights == "dynamic" else (*EDGES.required, third, "time")
        return {"directed": layout == "asym", "two_mode": layout == "bip", "roles": roles}
    if comments[0].startswith("%%MatrixMarket"):
        return {"directed": "symmetric" not in comments[0], "roles": (*EDGES.required, "weight")}
    last = next((text for line in reversed(comments) if (text := line.strip("#% \t"))), "")
    words = split_lines([last], separator if separator in last else " ")[0]
    undirected = any(re.match(r"[#% ]+undirected\b", comment, re.IGNORECASE) for comment in comments)
    return {"comment": tuple(word.strip() for word in words), "directed": False if undirected else None}
