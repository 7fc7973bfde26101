"""The four social theories, each measured against labels shuffled among the labelled ties."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd

from tiecast.errors import NotApplicable
from tiecast.evaluation.intervals import INTERVAL, Z, wilson_interval
from tiecast.graph.roles import hole_spanners, opinion_leaders
from tiecast.graph.triangles import corners
from tiecast.runtime.randomness import chained, derive_rng, sample_rows
from tiecast.studies.base import Tables
from tiecast.studies.ties.factors import CYCLIC, TRANSITIVE, triads
from tiecast.studies.ties.labelled import LabelledTies
from tiecast.studies.ties.layout import Layout

MOST_CASES = 100_000
RATES = ["value", "ci_low", "ci_high", "shuffled", "shuffled_low", "shuffled_high"]
SHUFFLES = 40
Tests = Callable[[np.ndarray], Mapping[str, tuple[np.ndarray, np.ndarray]]]
"""From the cases' labels to, by name, which cases pass and which count."""


def against_shuffles(
    ties: LabelledTies, cases: np.ndarray, clusters: np.ndarray, tests: Tests, seed: int
) -> pd.DataFrame:
    """Each test's rate among `cases` (rows of tie numbers, -1 for none), beside its rate under shuffling.

    Cases around one actor are not independent, so the interval treats each of `clusters` as one observation.
    """
    rng = derive_rng(seed, "shuffles")
    involved, places = np.unique(cases, return_inverse=True)
    labels, pool = np.append(ties.labels, -2)[involved], ties.labels[ties.known]
    observed, nulls = tests(labels[places]), []
    labelled = np.flatnonzero(labels >= 0)
    for _ in range(SHUFFLES):
        labels[labelled] = rng.choice(pool, len(labelled), replace=False)
        outcomes = tests(labels[places]).items()
        nulls.append({name: passed[counted].mean() for name, (passed, counted) in outcomes if counted.any()})
    null, rows = pd.DataFrame(nulls), []
    for name, (passed, counted) in observed.items():
        if counted.any() and name in null:
            rate = _clustered_rate(np.bincount(clusters, passed & counted), np.bincount(clusters, counted))
            rows.append((name, *rate, null[name].mean(), *null[name].quantile([0.025, 0.975]), counted.sum()))
    if not rows:
        raise NotApplicable("Too few of the ties that this theory is about are labelled.")
    return pd.DataFrame(rows, columns=["statistic", *RATES, "cases"])


def _clustered_rate(hits: np.ndarray, sizes: np.ndarray) -> tuple[float, float, float]:
    """A rate and its cluster-robust interval, which is never narrower than that of independent cases."""
    total, n_clusters = sizes.sum(), np.count_nonzero(sizes)
    rate, independent = hits.sum() / total, wilson_interval(hits.sum(), total)
    margin = Z * np.sqrt(np.sum((hits - rate * sizes) ** 2) * n_clusters / max(n_clusters - 1, 1)) / total
    low, high = min(rate - margin, independent["ci_low"]), max(rate + margin, independent["ci_high"])
    return float(rate), max(float(low), 0.0), min(float(high), 1.0)


def _layout(ties: LabelledTies, oriented: bool = True, directed: bool = False) -> Layout:
    if ties.layout is None:
        raise NotApplicable("A ready-made factor graph has no actors to observe.")
    if ties.layout.network.two_mode:
        raise NotApplicable(
            "The theories are about ties among one kind of actor, and this network has two kinds."
        )
    if oriented and not ties.scheme.oriented:
        raise NotApplicable("Name the tie type that means friend or superior with --positive.")
    if directed and not ties.layout.network.directed:
        raise NotApplicable("Status needs directed ties.")
    return ties.layout


def _sample(eligible: np.ndarray, seed: int) -> np.ndarray:
    rows = np.flatnonzero(eligible)
    if not len(rows):
        raise NotApplicable("None of the ties that this theory is about are labelled.")
    return rows if len(rows) <= MOST_CASES else sample_rows(rows, MOST_CASES, derive_rng(seed, "cases"))


def _labelled_triads(
    ties: LabelledTies, layout: Layout, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ties and shape of triangles that are labelled throughout, and each one's best-connected actor."""
    scopes, shapes = triads(layout)
    rows = _sample((ties.labels >= 0)[scopes].all(axis=1), seed)
    actors = corners(layout.network.skeleton, layout.triangles.edges[rows])
    hubs = actors[np.arange(len(rows)), np.diff(layout.network.skeleton.indptr)[actors].argmax(axis=1)]
    return scopes[rows].astype(np.int64), shapes[rows], hubs


def balance(ties: LabelledTies, seed: int) -> pd.DataFrame:
    """A triad is balanced if one or all three of its sides are friendly."""
    layout = _layout(ties)
    scopes, _, hubs = _labelled_triads(ties, layout, seed)

    def tests(labels: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        friendly = (labels == ties.scheme.focus) @ np.ones(3, np.int8)
        every = np.ones(len(labels), bool)
        counts = {f"{n} friendly": (friendly == n, every) for n in (3, 2, 1, 0)}
        return {"balanced by type": (friendly % 2 == 1, every), **counts}

    # If any tie counts as friendly and its absence as not, a connected triad is balanced just when closed.
    degrees, closed = np.diff(layout.network.skeleton.indptr).astype(float), layout.triangles.total
    connected = np.sum(degrees * (degrees - 1) / 2) - 2 * closed
    exact = dict.fromkeys(RATES, closed / connected)
    whole = pd.DataFrame([{"statistic": "balanced by any tie", **exact, "cases": int(connected)}])
    return pd.concat([whole, against_shuffles(ties, scopes, hubs, tests, seed)], ignore_index=True)


def structural_holes(ties: LabelledTies, seed: int) -> pd.DataFrame:
    """How often two strangers have the same type of tie with a spanner, and with anyone else."""
    layout, rng = _layout(ties, oriented=False), derive_rng(seed, "strangers")
    spanners = hole_spanners(layout.network, method=ties.scheme.settings.spanners, seed=layout.seed)
    known = ties.known if layout.network.directed else ties.known.repeat(2)
    centre, rim = layout.target[known], layout.source[known]
    if not layout.network.directed:
        centre[::2], rim[::2] = rim[::2].copy(), centre[::2].copy()
    cases, centres = [], []
    for group in (spanners[centre], ~spanners[centre]):
        members = np.flatnonzero(group)
        first, second = members[sample_rows(chained(centre[members], rng), MOST_CASES, rng)].T
        strangers = layout.strangers(rim[first], rim[second])
        cases.append(known[np.column_stack([first, second])[strangers]])
        centres.append(centre[first][strangers])
    middle = np.concatenate(centres)

    def tests(labels: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        same = labels[:, 0] == labels[:, 1]
        return {"with a spanner": (same, spanners[middle]), "with anyone else": (same, ~spanners[middle])}

    return against_shuffles(ties, np.vstack(cases), middle, tests, seed)


def _rises(ties: LabelledTies, layout: Layout, labels: np.ndarray, mirrors: np.ndarray) -> np.ndarray:
    """1 where a tie puts its target above its source, -1 where below, and 0 where it says neither."""
    upward = (labels == ties.scheme.focus).astype(np.int8)
    return 2 * upward - 1 if layout.network.signed else upward - (mirrors == ties.scheme.focus)


def status(ties: LabelledTies, seed: int) -> pd.DataFrame:
    """Triads whose ties fit some order of status, and the share of each code: A→B, B→C, A→C."""
    layout = _layout(ties, directed=True)
    scopes, shapes, hubs = _labelled_triads(ties, layout, seed)
    onward = np.where(shapes == CYCLIC, 1, -1)

    def tests(labels: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        rises = _rises(ties, layout, labels[:, :3], labels[:, 3:])
        circular = np.abs(rises[:, 0] + rises[:, 1] + onward * rises[:, 2]) == 3
        codes, transitive = (rises > 0) @ np.array([4, 2, 1], np.int8), shapes == TRANSITIVE
        by_code = {f"code {code:03b}": (codes == code, transitive) for code in range(8)}
        return {"fit an order": (~circular, np.ones(len(labels), bool)), **by_code}

    return against_shuffles(ties, np.hstack([scopes, layout.mirror[scopes]]), hubs, tests, seed)


def two_step_flow(ties: LabelledTies, seed: int) -> pd.DataFrame:
    """Whether opinion leaders (OL) stand above ordinary users (OU), and positive ties by their ends' roles."""
    layout = _layout(ties, directed=True)
    leaders, labelled = opinion_leaders(layout.network), ties.labels >= 0
    near = leaders[layout.source] | leaders[layout.target]
    rows = np.concatenate([_sample(part, seed) for part in (labelled & near, labelled & ~near) if part.any()])
    source, target = leaders[layout.source[rows]], leaders[layout.target[rows]]
    roles = {"OU to OL": ~source & target, "OL to OU": source & ~target, "OL to OL": source & target}

    def tests(labels: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        positive = labels[:, 0] == ties.scheme.focus
        ranked = (source != target) & (positive | layout.network.signed)
        by_role = {
            name: (positive, among) for name, among in (roles | {"OU to OU": ~source & ~target}).items()
        }
        return {"leader is higher": (positive == target, ranked), **by_role}

    clusters = np.where(source & ~target, layout.source[rows], layout.target[rows])
    return against_shuffles(ties, rows[:, None], clusters, tests, seed)


OBSERVATIONS = {
    "balance": balance,
    "structural_holes": structural_holes,
    "status": status,
    "two_step_flow": two_step_flow,
}


def _statistics(tables: Tables) -> Iterator[tuple[str, pd.Series]]:
    rows = {
        row["statistic"]: row.drop("statistic").astype(float)
        for name in OBSERVATIONS
        if name in tables
        for _, row in tables[name].iterrows()
    }
    if (row := rows.get("balanced by type")) is not None:
        yield "balance_gain", row[INTERVAL] - rows["balanced by any tie"]["value"]
        yield "balance_over_shuffled", row[INTERVAL] - row["shuffled"]
    if (row := rows.get("fit an order")) is not None:
        yield "status_consistent_share", row[INTERVAL]
        yield "status_over_shuffled", row[INTERVAL] - row["shuffled"]
    for statistic, name in (
        ("spanner_same_type_lift", "with a spanner"),
        ("leader_status_lift", "leader is higher"),
    ):
        if (row := rows.get(name)) is not None and row["shuffled"] > 0:
            yield statistic, row[INTERVAL] / row["shuffled"] - 1


def theory_tests(tables: Tables) -> pd.DataFrame:
    """The statistics that decide the talk's claims, from the tables of the `OBSERVATIONS`."""
    return pd.DataFrame([{"statistic": name, **row} for name, row in _statistics(tables)])
