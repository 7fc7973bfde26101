"""The mechanisms study: published estimates, speed beside statsmodels and R, and a million events.

R's clogit comes from Debian's r-cran-survival. All times are CPU seconds on one thread.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import Result, in_fresh_process, main, peak_gigabytes, timed
from mechanisms_simulations import simulate_events

import tiecast
from tiecast.features.event_log import EventLog
from tiecast.mechanisms.alternatives import RiskSet
from tiecast.mechanisms.estimate import estimate_mechanisms
from tiecast.mechanisms.events import Contests, Events
from tiecast.mechanisms.history import History
from tiecast.mechanisms.logit import Design, maximize
from tiecast.mechanisms.specification import chosen_terms
from tiecast.network.build import build_network
from tiecast.network.network import Network

PUBLISHED = {
    "inertia": 4.42057,
    "reciprocity": 0.27151,
    "tie:friendship": 1.28779,
    "reverse_tie:friendship": 0.68625,
    "same:grade": 0.69847,
    "same:floor": -0.28700,
}
PLANTED = {"inertia": 2.0, "reciprocity": 1.5, "closure": 0.3, "popularity": 0.2, "same:gender": 0.6}


def all_choices(network: Network, names: list[str]) -> Contests:
    """Each event against every other actor."""
    log, risk = EventLog.of(network), RiskSet.of(np.ones(network.n_actors, bool))
    events = Events(
        History(network, log), risk, np.column_stack([log.sources, log.targets]), log.times, False
    )
    return events.against(chosen_terms(network, names)[0], risk.actors)


def one_model(network: Network, names: list[str]) -> np.ndarray:
    """The terms, and then the one fit that the peers make, with our robust errors."""
    contests = all_choices(network, names)
    design = Design.of(contests.starts, contests.values, contests.weights, contests.pairs)
    fit = maximize(design.choices)
    design.standard_errors(fit, range(len(names)))
    return fit.estimates


def peers(contests: Contests) -> dict[str, tuple[np.ndarray, float]]:
    """Each one's estimates and seconds, given the terms ready-made."""
    from statsmodels.discrete.conditional_models import ConditionalLogit

    terms = pd.DataFrame(contests.values.T).add_prefix("term")
    event = np.arange(len(contests.starts) - 1).repeat(np.diff(contests.starts))
    chosen = np.isin(np.arange(len(event)), contests.starts).astype(int)
    with TemporaryDirectory() as folder:
        terms.assign(event=event, chosen=chosen).to_csv(file := Path(folder) / "terms.csv", index=False)
        command = ["Rscript", str(Path(__file__).parent / "peers" / "clogit.R"), str(file)]
        seconds, *estimates = map(
            float, subprocess.run(command, check=True, capture_output=True).stdout.split()
        )
    found = {"R's clogit": (np.array(estimates), seconds)}
    if len(terms) < 100_000:  # It is many times slower than R, and takes minutes on the others.
        found["statsmodels"] = timed(
            lambda: (
                ConditionalLogit(chosen, terms, groups=event).fit(gtol=1e-7, disp=False).params.to_numpy()
            ),
            1,
            time.process_time,
        )
    return found


def speed(title: str, network: Network, names: list[str], in_design: bool) -> Iterator[Result]:
    def whole() -> object:
        return estimate_mechanisms(network.among(np.ones(network.n_actors, bool)), names, risk_set="all")

    estimates, single = timed(
        lambda: one_model(network.among(np.ones(network.n_actors, bool)), names), clock=time.process_time
    )
    theirs, everything = peers(all_choices(network, names)), timed(whole, clock=time.process_time)[1]
    fastest = min(seconds for _, seconds in theirs.values())
    gap = np.abs(theirs["R's clogit"][0] - estimates).max()
    others = ", ".join(f"{peer} {seconds:.3g} s" for peer, (_, seconds) in theirs.items())
    yield Result(
        f"One model of {title}, our terms included",
        "10× the faster peer",
        f"{single:.2g} s; {others}: {fastest / single:.1f}× the faster. Estimates within {gap:.0e} of R's",
        fastest > 10 * single and gap < 1e-4,
        in_design,
    )
    yield Result(
        f"The same, as a whole call: {2 * len(names) + 3} models, with the fit and any mixing tables",
        "10× the faster peer's one model",
        f"{everything:.2g} s: {fastest / everything:.1f}× the speed of the faster peer's one model",
        fastest > 10 * everything,
        in_design,
    )


def million_events(cases: int) -> None:
    """Heavy-tailed actors. A third of the events repeat an earlier pair, and a tenth answer one."""
    rng, size, count = np.random.default_rng(0), 100_000, 1_000_000
    appeal = rng.lognormal(0, 1.5, (2, size))
    pairs = np.column_stack([rng.choice(size, count, p=row / row.sum()) for row in appeal])
    kinds, earlier = rng.random(count), (rng.random(count) * np.arange(count)).astype(int)
    copied = pairs[earlier]
    pairs = np.where(kinds[:, None] < 0.33, copied, np.where(kinds[:, None] < 0.43, copied[:, ::-1], pairs))
    events = pd.DataFrame({"source": pairs[:, 0], "target": pairs[:, 1], "time": np.arange(count)})
    nodes = pd.DataFrame({"node": range(size), "gender": rng.choice(["f", "m"], size)})
    network = build_network(events, nodes=nodes, clock="periods")
    settings = {"cases": cases, "alternatives": 8} if cases else {}
    seconds = timed(lambda: estimate_mechanisms(network, **settings), 1, time.process_time)[1]  # type: ignore[arg-type]
    print(json.dumps([seconds, peak_gigabytes()]))


def sampling() -> Result:
    """No model of real data is right, so sampled alternatives need not agree with all of them."""
    mail = tiecast.load("enron-mail")
    sampled, exact = (estimate_mechanisms(mail, alternatives=count).effects for count in (30, 1000))
    shifts = (sampled["estimate"] - exact["estimate"]).abs() / exact["std_error"]
    usual, most = shifts.median(), shifts.max()
    measured = f"Estimates shift by a median of {usual:.1f} standard errors, and by {most:.1f} at most"
    return Result("30 sampled alternatives against all 155, on `enron-mail`", "", measured, None, False)


def run() -> Iterator[Result]:
    calls = tiecast.load("social-evolution")
    assert isinstance(calls, Network)
    effects = estimate_mechanisms(calls, PUBLISHED).effects.query("outcome == 'all events'")
    gap = np.abs(effects["estimate"] - list(PUBLISHED.values())).max()
    work = "The six estimates that goldfish publishes for `social-evolution`"
    yield Result(work, "within 0.001", f"Within {gap:.6f}", gap < 0.001, True)
    yield from speed("`social-evolution` (439 events, 84 actors)", calls, list(PUBLISHED), True)
    simulated = simulate_events(PLANTED, 200, 4000, seed=0)
    yield from speed("4,000 simulated events among 200 actors", simulated, list(PLANTED), True)
    yield sampling()
    for cases, how in (
        (0, "by default (100,000 events an outcome)"),
        (1_000_000, "every event against 8 draws"),
    ):
        seconds, gigabytes = in_fresh_process(__file__, cases)
        work, met = f"A million simulated events among 100,000 actors, {how}", seconds < 120 and gigabytes < 2
        yield Result(work, "two minutes, 2 GB", f"{seconds:.0f} s, {gigabytes:.1f} GB", met, False)


if __name__ == "__main__":
    million_events(int(sys.argv[1])) if sys.argv[1:] else main(run)
