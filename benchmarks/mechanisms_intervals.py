"""How often the mechanisms study's 95% intervals cover known effects, and how often it finds one that is not there."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
from harness import Result, main
from mechanisms_simulations import Effects, simulate_events, simulate_waves

from tiecast.evaluation.intervals import Z
from tiecast.mechanisms.estimate import estimate_mechanisms
from tiecast.network.network import Network

SEEDS = range(1000, 1120)
ATTRIBUTES = {"same:gender": 0.6, "difference:age": -0.15}
CHOICE = {"inertia": 1.5, "reciprocity": 1.0, "closure": 0.3, "popularity": 0.2, **ATTRIBUTES}
FORMATION = {"reciprocity": 1.5, "closure": 0.5, "popularity": 0.1, "activity": -0.2, **ATTRIBUTES}
SURVIVAL = {name: effect / 2 for name, effect in FORMATION.items()}
TRUTH = {"all events": CHOICE, "first links": CHOICE, "formation": FORMATION, "survival": SURVIVAL}


def effects_of(networks: list[Network], terms: Effects | None, **settings: Any) -> pd.DataFrame:
    return pd.concat(
        estimate_mechanisms(network, terms, rewirings=10, **settings).effects for network in networks
    )


def coverage(title: str, simulate: Callable[[int], Network], terms: Effects) -> Iterator[Result]:
    networks = [simulate(seed) for seed in SEEDS]
    for draws in (None, 15):
        effects = effects_of(networks, terms, alternatives=draws)
        truth = [TRUTH[outcome][term] for outcome, term in effects[["outcome", "term"]].to_numpy()]
        covered = (effects["estimate"] - truth).abs() < Z * effects["std_error"]
        by_term = covered.groupby([effects["outcome"], effects["term"]]).mean()
        yield Result(
            f"Coverage in {len(networks)} {title}, with {f'{draws} sampled' if draws else 'all'} alternatives",
            "90–98%",
            f"{covered.mean():.1%}; by term and outcome, {by_term.min():.0%} to {by_term.max():.0%}",
            0.9 <= covered.mean() <= 0.98,
            True,
        )


def false_findings(title: str, simulate: Callable[[int, bool], Network]) -> Iterator[Result]:
    for related in (False, True):
        effects = effects_of([simulate(seed, related) for seed in SEEDS], None)
        effects = effects[effects["term"].isin(["closure", "reciprocity"])]
        groups = [effects["term"], effects["outcome"]]
        found, alone = (
            ((effects[f"{model}ci_low"] > 1) | (effects[f"{model}ci_high"] < 1)).groupby(groups).mean()
            for model in ("", "alone_")
        )
        shares = (
            f"{term} in {' and '.join(f'{share:.1%}' for share in found[term])} (alone, up to {alone[term].max():.0%})"
            for term in ("closure", "reciprocity")
        )
        yield Result(
            f"Effects found where there are none, in {len(SEEDS)} {title}, whose actors differ widely in activity "
            f"and popularity ({'correlated at 0.7' if related else 'independently'})",
            "each in at most 10%",
            "; ".join(shares).capitalize(),
            found.max() <= 0.1,
            True,
        )


def run() -> Iterator[Result]:
    yield from coverage(
        "logs of 500 events among 40 actors", lambda seed: simulate_events(CHOICE, 40, 500, seed), CHOICE
    )
    yield from coverage(
        "panels of 80 actors", lambda seed: simulate_waves(FORMATION, SURVIVAL, 80, seed), FORMATION
    )
    yield from false_findings(
        "logs of 1,000 events among 60 actors (all events and first links)",
        lambda seed, related: simulate_events({}, 60, 1000, seed, 1.2, related),
    )
    yield from false_findings(
        "panels of 70 actors (formation and survival)",
        lambda seed, related: simulate_waves({}, {}, 70, seed, 1.0, related),
    )


if __name__ == "__main__":
    main(run)
