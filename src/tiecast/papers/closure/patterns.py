"""How often open triads close, by their shape, timing, demography and social roles."""

from itertools import product

import numpy as np
import pandas as pd

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.graph.open_triads import Triads
from tiecast.graph.triad_shapes import CLOSED_SHAPES, SHAPES
from tiecast.papers.closure.attributes import UNKNOWN, genders, has_places, role_holders, together
from tiecast.papers.closure.rates import LEFT_OUT, Observed, clustered_rates
from tiecast.studies.closure.rounds import Round

BITS = ["".join(bits) for bits in product("01", repeat=3)]
ORDERS = [f"{older}, then {newer}" for older in ("A←B", "A→B", "A↔B") for newer in ("B→C", "B←C", "B↔C")]
AGE_EDGES = (0.01, 0.03, 0.1, 0.25, 0.5)
AGES = ("under 1%", "1–3%", "3–10%", "10–25%", "25–50%", "over 50%")
PLACES = ("none", "A, B", "B, C", "A, C", "all")
ROLES = ("leaders", "spanners")


def _shapes(past: Round, triads: Triads) -> np.ndarray:
    return past.open_triads.shapes(triads).astype(np.int64)


def by_interval(observed: Observed, settings: ClosureSettings) -> pd.DataFrame:
    """Exact counts."""
    rows = [
        {
            "interval": number,
            "actors": past.snapshot.n_actors,
            "links": past.snapshot.n_links,
            "new_links": len(past.new_links),
            "open_triads": past.n_open,
            "closed_triads": past.n_closed,
            "closing_pairs": len(past.closings[0]),
        }
        for number, past in enumerate(observed.rounds, 1)
    ]
    return pd.DataFrame(rows)


def by_shape(observed: Observed, settings: ClosureSettings) -> pd.DataFrame:
    return observed.closure_rates(observed.of_each(_shapes), SHAPES)


def transitions(observed: Observed, settings: ClosureSettings) -> pd.DataFrame:
    """Of the triads of each open shape that closed, the share that took each closed shape."""
    closed = observed.closed
    if not closed.any():
        raise NotApplicable("No triad closed.")
    before, after = observed.of_each(_shapes)[closed], observed.of_each(Round.shapes_after)[closed]
    weights, pairs = observed.weights[closed], observed.pairs[closed]
    tables = {
        shape: clustered_rates(before, SHAPES, after == SHAPES.index(shape), weights, pairs)
        for shape in CLOSED_SHAPES
    }
    table = _stacked(tables, "closed_shape").query("hits > 0").drop(columns="triads")
    return table.rename(columns={"pattern": "open_shape", "hits": "closed_triads"}).reset_index(drop=True)


def by_order(observed: Observed, settings: ClosureSettings) -> pd.DataFrame:
    def order(past: Round, triads: Triads) -> np.ndarray:
        older, newer = past.open_triads.dyads.data[triads.legs.T].astype(np.int64) - 1
        first, second = past.open_triads.seniority[triads.legs.T]
        return np.where(first > second, 3 * older + newer, len(ORDERS))

    return observed.closure_rates(observed.of_each(order), [*ORDERS, "at the same time"])


def by_age(observed: Observed, settings: ClosureSettings) -> pd.DataFrame:
    def bands(past: Round, triads: Triads) -> np.ndarray:
        ages = (past.open_triads.seniority[triads.legs] - 1) / past.snapshot.n_links
        return np.digitize(ages, AGE_EDGES)

    older, newer = observed.of_each(bands).T
    tables = {"older": observed.closure_rates(older, AGES), "newer": observed.closure_rates(newer, AGES)}
    return _stacked(tables, "tie")


def by_gender(observed: Observed, settings: ClosureSettings) -> pd.DataFrame:
    codes = observed.of_each(lambda past, triads: genders(past.snapshot)[triads.actors])
    if not (known := (codes != UNKNOWN).all(axis=1)).any():
        raise NotApplicable(
            "It needs a `gender` or `sex` column in the actors' table, with female and male (or F and M), "
            "since numbers do not say which is which."
        )
    return observed.closure_rates(np.where(known, codes @ np.array([4, 2, 1]), LEFT_OUT), BITS)


def by_place(observed: Observed, settings: ClosureSettings) -> pd.DataFrame:
    def sharing(past: Round, triads: Triads) -> np.ndarray:
        a, b, c = triads.actors.T
        same = np.array([together(past.snapshot, settings.place, x, y) for x, y in ((a, b), (b, c), (a, c))])
        patterns = np.where(same.sum(axis=0) > 1, PLACES.index("all"), np.array([1, 2, 3]) @ same)
        return np.where((same == UNKNOWN).any(axis=0), LEFT_OUT, patterns)

    if not has_places(observed.rounds[0].snapshot, settings.place):
        raise NotApplicable("It needs a column such as `town` or `country` in the actors' table.")
    if (table := observed.closure_rates(observed.of_each(sharing), PLACES)).empty:
        raise NotApplicable("Too few triads have the places of all three actors.")
    return table


def by_role(observed: Observed, settings: ClosureSettings) -> pd.DataFrame:
    return _stacked({role: _by_role(observed, settings, role) for role in ROLES}, "role")


def _by_role(observed: Observed, settings: ClosureSettings, role: str) -> pd.DataFrame:
    holds = observed.of_each(lambda past, triads: role_holders(past.snapshot, role, settings)[triads.actors])
    holds = holds.astype(np.int64)
    groupings = [(holds @ [4, 2, 1], BITS), (holds[:, 0], ["0XX", "1XX"]), (holds[:, 1], ["X0X", "X1X"])]
    return pd.concat([observed.closure_rates(*grouping) for grouping in groupings])


def _stacked(tables: dict[str, pd.DataFrame], key: str) -> pd.DataFrame:
    return pd.concat(tables, names=[key, None]).reset_index(key).reset_index(drop=True)
