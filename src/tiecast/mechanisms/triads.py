"""The closure talk's roles and gender: their raw odds ratios, and those with degree and activity held equal."""

from itertools import islice

import numpy as np
import pandas as pd

from tiecast.config.snapshots import SnapshotSettings
from tiecast.errors import NotApplicable
from tiecast.features.activity import actor_activity
from tiecast.mechanisms.attributes import categories
from tiecast.mechanisms.effects import COLUMNS, reported_ratios
from tiecast.mechanisms.history import ROLES
from tiecast.mechanisms.logit import Design
from tiecast.mechanisms.terms import Notes, doublings
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_seed
from tiecast.studies.base import actors_of
from tiecast.studies.closure.rounds import rounds_of
from tiecast.studies.fitted import with_cuts

CLOSURE = "closure"
INTERVALS, TRIADS = 5, 10_000
"""How many of the latest intervals are pooled, and how many closed and how many open triads stand for each."""
CONTROLS = "controls"

Columns = dict[tuple[str, str, str], np.ndarray]
"""By group, term and unit. A column without a unit is held equal, and not reported."""


def closure_effects(network: Network, seed: int, notes: Notes) -> pd.DataFrame:
    """Logistic regressions of an open triad's closing, in which each interval has a base rate of its own.

    Leaders, spanners and gender are fitted in turn: alone, and then adjusted for degree and activity.
    """
    informative = (
        past for past in rounds_of(actors_of(with_cuts(network, SnapshotSettings()))) if past.informative
    )
    if network.two_mode or not (rounds := list(islice(informative, INTERVALS))):
        raise NotApplicable("They need an interval in which some open triads closed and others stayed open.")
    cases = [past.cases(TRIADS, derive_seed(seed, past.end)) for past in rounds]
    parts, actors = [], []
    for past, own in zip(rounds, cases, strict=True):
        actors.append(past.snapshot.positions_in(network)[own.triads.actors])
        parts.append(_structure(past.snapshot, own.triads.actors) | _gender(network, actors[-1]))
    keys, closed = list(parts[0]), np.concatenate([own.closed for own in cases])
    baselines = np.eye(len(rounds)).repeat([len(own.closed) for own in cases], axis=1)
    values = np.vstack([baselines, np.hstack([list(part.values()) for part in parts])])
    design = Design.logistic(values, closed, np.ones((1, len(closed))), np.vstack(actors).T[[0, 2, 1]])
    groups = np.array(["baseline"] * len(rounds) + [group for group, _, _ in keys])
    rows = []
    for group in dict.fromkeys(group for group, _, unit in keys if unit):
        adjusted, alone = (
            reported_ratios(design, np.flatnonzero(np.isin(groups, ["baseline", *held, group])).tolist())
            for held in ([CONTROLS], [])
        )
        for column, (own_group, term, unit) in enumerate(keys, len(rounds)):
            if own_group == group and unit and column in adjusted:
                raw = {f"alone_{name}": value for name, value in alone.get(column, {}).items()}
                rows.append({"outcome": CLOSURE, "term": term, "unit": unit, **adjusted[column], **raw})
            elif own_group == group and unit:
                notes.append((f"{term} in {CLOSURE}", "Too few triads have it, or too few of those closed."))
    return pd.DataFrame(rows, columns=COLUMNS)


def _structure(snapshot: Network, triads: np.ndarray) -> Columns:
    """Degree enters with its square, so that a role cannot stand in for a bend in the effect of degree."""
    degree = doublings(np.diff(snapshot.skeleton.indptr))
    activity = doublings(actor_activity(snapshot)["recent_links"])
    columns: Columns = {}
    for name, values in {"degree": degree, "degree squared": degree**2, "activity": activity}.items():
        columns[CONTROLS, f"{name} at an end", ""] = values[triads[:, ::2]].sum(axis=1)
        columns[CONTROLS, f"{name} in the middle", ""] = values[triads[:, 1]]
    for role, find in ROLES.items():
        holds = find(snapshot)[triads]
        columns[role, f"{role} at an end", f"each end that is a {role}"] = holds[:, ::2].sum(axis=1)
        columns[role, f"{role} in the middle", f"the middle being a {role}"] = holds[:, 1]
    return columns


def _gender(network: Network, triads: np.ndarray) -> Columns:
    """Against triads of the first gender in the alphabet, which as a rule is female."""
    attribute = next((name for name in network.nodes if name.casefold() in ("gender", "sex")), None)
    if attribute is None or network.nodes[attribute].nunique() < 2:
        return {}
    codes, names = categories(network, attribute)
    known = network.nodes[attribute].notna().to_numpy()[triads].all(axis=1)
    shared = np.where(known & (np.ptp(codes[triads], axis=1) == 0), codes[triads[:, 0]], -1)
    kinds = {f"all {names[code]}": shared == code for code in range(1, network.nodes[attribute].nunique())}
    kinds[f"mixed {attribute}"] = known & (shared < 0)
    columns = {
        ("gender", kind, f"being {kind} rather than all {names[0]}"): values for kind, values in kinds.items()
    }
    return {("gender", "unknown", ""): ~known, **columns}
