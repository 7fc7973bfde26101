"""The paper's protocol, on a balanced sample of one interval, and the strict one, forward in time."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from tiecast.config.closure import ClosureSettings
from tiecast.errors import NotApplicable
from tiecast.evaluation.contract import Examples, Split
from tiecast.network.network import Network
from tiecast.runtime.randomness import derive_rng, derive_seed
from tiecast.studies.closure.rounds import Round, rounds_of

RANDOM_SPLIT, GROUPED, FORWARD = "random split", "closing pairs grouped", "forward in time"
# A model that runs high or low in one interval tends to do so again, but each also has a pace of its own.
PERSISTENCE = 0.5


def last_informative(network: Network) -> Round:
    for past in rounds_of(network):
        if past.informative:
            return past
    raise NotApplicable("It needs an interval in which some open triads closed and others stayed open.")


def balanced_splits(network: Network, settings: ClosureSettings, seed: int) -> Iterator[Split]:
    """As many triads that closed as that did not, half of them labelled: at random, then by closing pair."""
    past = last_informative(network)
    for repeat in range(settings.repeats):
        rng = derive_rng(seed, "balanced", repeat)
        cases = past.cases(settings.balanced_triads, derive_seed(seed, "balanced", repeat))
        outcomes = [rng.permutation(np.flatnonzero(cases.closed == closed)) for closed in (True, False)]
        half = min(settings.balanced_triads // 2, *map(len, outcomes))
        rows = rng.permutation(np.concatenate([outcome[:half] for outcome in outcomes]))
        triads, closed = cases.triads[rows], cases.closed[rows]
        for setting, units in ((RANDOM_SPLIT, np.arange(len(rows))), (GROUPED, triads.pair_numbers)):
            labelled = rng.permutation(units.max(initial=0) + 1)[units] % 2 == 0
            if not (_has_both(closed[labelled]) and _has_both(closed[~labelled])):
                continue
            queries = triads[~labelled]
            yield Split(
                past.snapshot,
                queries,
                closed[~labelled],
                "paper",
                setting,
                repeat,
                known=Examples(triads[labelled], closed[labelled]),
                bootstrap=settings.repeats == 1,
                groups=queries.pair_numbers,
            )


def forward_splits(network: Network, settings: ClosureSettings, seed: int) -> Iterator[Split]:
    """The latest intervals that have one before them, each on a uniform sample drawn blind to the outcome."""
    samples = (
        (past, past.open_triads.sample(settings.test_triads, derive_seed(seed, "forward", past.end)))
        for past, _ in pairwise(rounds_of(network))
    )
    answered = ((past.snapshot, triads, past.closes(triads)) for past, triads in samples)
    tests = list(islice((test for test in answered if _has_both(test[2])), settings.test_intervals))
    for repeat, (snapshot, triads, closed) in enumerate(reversed(tests)):
        lone = len(tests) == 1
        yield Split(
            snapshot, triads, closed, "strict", FORWARD, repeat, bootstrap=lone, groups=triads.pair_numbers
        )


def validation_split(visible: Network, settings: ClosureSettings, seed: int) -> Split:
    """Weighted cases of the last interval. They suit the candidates, which score each triad on its own."""
    past = last_informative(visible)
    cases = past.cases(settings.test_triads // 2, seed)
    return Split(
        past.snapshot,
        cases.triads,
        cases.closed,
        "strict",
        "validation",
        weights=cases.weights,
        persistence=PERSISTENCE,
    )


def _has_both(closed: np.ndarray) -> bool:
    return bool(closed.any() and not closed.all())
