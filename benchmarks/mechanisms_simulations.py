"""Events and waves with known effects, for the benchmark and the tests of the mechanisms study.

Terms are worked out here from dense matrices, with none of tiecast's code, so that they can serve as an oracle.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from tiecast.network.build import build_network
from tiecast.network.network import Network

Effects = Mapping[str, float]


def people(n_actors: int, rng: np.random.Generator) -> pd.DataFrame:
    ids = [f"p{row:04}" for row in range(n_actors)]
    return pd.DataFrame(
        {"node": ids, "gender": rng.choice(["f", "m"], n_actors), "age": rng.normal(30, 2, n_actors).round(1)}
    )


def dense_terms(counts: np.ndarray, nodes: Mapping[str, np.ndarray], source: int, names: Any) -> np.ndarray:
    """(targets, terms) for one source, from the matrix of earlier events."""
    out, back = counts[source] > 0, counts[:, source] > 0
    terms = {
        "inertia": lambda: out,
        "reciprocity": lambda: back,
        "closure": lambda: np.log2(1 + (counts[out] > 0).sum(axis=0)),
        "cycle": lambda: np.log2(1 + (counts[:, back] > 0).sum(axis=1)),
        "shared_partners": lambda: np.log2(1 + ((counts + counts.T)[out | back] > 0).sum(axis=0)),
        "popularity": lambda: np.log2(1 + counts.sum(axis=0)),
        "activity": lambda: np.full(len(counts), np.log2(1 + counts[source].sum())),
        "same:gender": lambda: nodes["gender"] == nodes["gender"][source],
        "difference:age": lambda: np.abs(nodes["age"] - nodes["age"][source]),
        "target:age": lambda: nodes["age"],
    }
    return np.array([terms[name]() for name in names], float).reshape(-1, len(counts)).T


def appeal(n_actors: int, spread: float, related: bool, rng: np.random.Generator) -> np.ndarray:
    """Each actor's unseen log activity and log popularity, which are `related` by 0.7 or else independent."""
    correlation = 0.7 * related
    return spread * rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], n_actors).T


def simulate_events(
    effects: Effects, n_actors: int, n_events: int, seed: int, spread: float = 0, related: bool = False
) -> Network:
    """Each event's source chooses among all other actors, by a conditional logit with these `effects`."""
    rng = np.random.default_rng(seed)
    nodes, (activity, popularity) = people(n_actors, rng), appeal(n_actors, spread, related, rng)
    columns, weights = {name: nodes[name].to_numpy() for name in nodes}, np.array(list(effects.values()))
    sources = rng.choice(n_actors, n_events, p=np.exp(activity) / np.exp(activity).sum())
    counts, targets = np.zeros((n_actors, n_actors), np.int32), []
    for source in sources:
        utility = (
            dense_terms(counts, columns, source, effects) @ weights + popularity + rng.gumbel(size=n_actors)
        )
        utility[source] = -np.inf
        targets.append(utility.argmax())
        counts[source, targets[-1]] += 1
    ids = columns["node"]
    events = pd.DataFrame({"source": ids[sources], "target": ids[targets], "time": np.arange(n_events)})
    return build_network(events, nodes=nodes, clock="periods")


def simulate_waves(
    formation: Effects, survival: Effects, n_actors: int, seed: int, spread: float = 0, related: bool = False
) -> Network:
    """Three waves of about four ties an actor. Both models have the same terms."""
    rng = np.random.default_rng(seed)
    nodes, (activity, popularity) = people(n_actors, rng), appeal(n_actors, spread, related, rng)
    columns, others = {name: nodes[name].to_numpy() for name in nodes}, ~np.eye(n_actors, dtype=bool)
    base = activity[:, None] + popularity - spread**2 + np.log(2 / n_actors)
    waves = [(rng.random(base.shape) < expit(base + np.log(2))) & others]
    for _ in range(2):
        terms = np.array(
            [dense_terms(waves[-1] * 1, columns, source, formation) for source in range(n_actors)]
        )
        forming, staying = (terms @ np.array(list(effects.values())) for effects in (formation, survival))
        chances = expit(np.where(waves[-1], staying + (base - np.log(2 / n_actors)) / 2, forming + base))
        waves.append((rng.random(base.shape) < chances) & others)
    return from_waves(np.array(waves), nodes)


def from_waves(waves: np.ndarray, nodes: pd.DataFrame, **facts: Any) -> Network:
    wave, source, target = np.nonzero(waves)
    ids, until = nodes["node"].to_numpy(), np.where(wave + 1 < len(waves), wave + 1, np.nan)
    events = pd.DataFrame({"source": ids[source], "target": ids[target], "time": wave, "until": until})
    return build_network(events, nodes=nodes, waves=True, clock="periods", **facts)


def choice_table(network: Network, names: list[str]) -> pd.DataFrame:
    """Ready-made for other tools: `event`, `source`, `target`, `chosen` and the terms, against every other actor."""
    size, columns = network.n_actors, {name: network.nodes[name].to_numpy() for name in network.nodes}
    counts, parts = np.zeros((size, size), np.int32), []
    for _, together in network.events.groupby("time"):
        for event, source, target in together[["source", "target"]].itertuples():
            actors = np.arange(size)
            leading = [np.full(size, event), np.full(size, source), actors, actors == target]
            parts.append(
                np.column_stack([*leading, dense_terms(counts, columns, source, names)])[actors != source]
            )
        np.add.at(counts, (together["source"], together["target"]), 1)
    return pd.DataFrame(np.vstack(parts), columns=["event", "source", "target", "chosen", *names])
