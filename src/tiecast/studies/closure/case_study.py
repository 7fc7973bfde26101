"""One actor's neighbourhood, with a method's hits and misses. It names nobody."""

import numpy as np
import pandas as pd

from tiecast.evaluation.contract import Split
from tiecast.graph.open_triads import open_triads_of

PER_OUTCOME = 5
OUTCOMES = np.array([["rightly left open", "false alarm"], ["miss", "hit"]])
TIES = np.array(["", "from the middle", "to the middle", "mutual"])


def case_study(split: Split, decisions: np.ndarray) -> pd.DataFrame:
    """Up to ten test triads around one middle, their ends numbered from 0.

    The middle is the least connected of those that show both outcomes best. No score has a say in it.
    """
    every, middles = open_triads_of(split.visible), split.queries.actors[:, 1]
    outcomes = (split.truth, ~split.truth)
    closed, still_open = (
        np.bincount(middles[rows], minlength=len(every.degrees)).clip(max=PER_OUTCOME) for rows in outcomes
    )
    middle = np.lexsort((every.degrees, -closed - still_open, -np.minimum(closed, still_open)))[0]
    rows = np.concatenate([np.flatnonzero((middles == middle) & rows)[:PER_OUTCOME] for rows in outcomes])
    triads = split.queries[rows]
    a, c = pd.factorize(triads.actors[:, ::2].ravel())[0].reshape(-1, 2).T
    a_tie, c_tie = TIES[every.dyads.data[triads.legs.T]]
    outcome = OUTCOMES[split.truth[rows].astype(int), decisions[rows].astype(int)]
    return pd.DataFrame({"a": a, "c": c, "a_tie": a_tie, "c_tie": c_tie, "outcome": outcome})
