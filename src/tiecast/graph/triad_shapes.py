"""The 16 shapes of a triad, named by their MAN codes (Holland & Leinhardt 1970)."""

from itertools import permutations, product

import numpy as np

ABSENT, FORWARD, BACKWARD, MUTUAL = range(4)
"""The states of a dyad (x, y): the first bit is x → y and the second y → x."""
REVERSED = np.array([ABSENT, BACKWARD, FORWARD, MUTUAL], dtype=np.uint8)

ARCS = {
    "003": "",
    "012": "ab",
    "102": "ab ba",
    "021D": "ba bc",
    "021U": "ab cb",
    "021C": "ab bc",
    "111D": "ab ba cb",
    "111U": "ab ba bc",
    "030T": "ab bc ac",
    "030C": "ab bc ca",
    "201": "ab ba bc cb",
    "120D": "ba bc ac ca",
    "120U": "ab cb ac ca",
    "120C": "ab bc ac ca",
    "210": "ab ba bc cb ac",
    "300": "ab ba bc cb ac ca",
}
"""One drawing of each shape, in networkx's order. The middle of an open one is b."""

SHAPES = tuple(ARCS)
OPEN_SHAPES = ("021D", "021U", "021C", "111D", "111U", "201")
CLOSED_SHAPES = ("030T", "030C", "120D", "120U", "120C", "210", "300")


def _shapes_by_dyads() -> np.ndarray:
    table = np.empty((4, 4, 4), np.uint8)
    for shape, (a, b, c) in product(SHAPES, permutations("abc")):
        arcs = ARCS[shape].split()
        dyads = tuple((x + y in arcs) + 2 * (y + x in arcs) for x, y in ((a, b), (b, c), (a, c)))
        table[dyads] = SHAPES.index(shape)
    return table


SHAPE_OF_DYADS = _shapes_by_dyads()
"""The position in `SHAPES` of the triad whose dyads are [ab, bc, ac]."""
