"""Seeded synthetic networks: a rich one for the demo and the controls, and a large one for benchmarks."""

import numpy as np
import pandas as pd

from tiecast.config.synthetic import SyntheticSettings
from tiecast.errors import InputError
from tiecast.network.build import build_network
from tiecast.network.links import pair_keys
from tiecast.network.network import Network
from tiecast.network.synthetic_growth import Growth
from tiecast.network.synthetic_signs import hostile_ties
from tiecast.runtime.seeds import derive_rng, derive_seed

START = 1_577_836_800  # 2020-01-01
DAY = 86_400
DEFAULT_SETTINGS = SyntheticSettings()
POWER_LAW_GROUPS = 47


def generate(settings: SyntheticSettings = DEFAULT_SETTINGS, seed: int = 0) -> Network:
    """A growing, directed, signed network with actor labels, dated profiles and demography.

    >>> generate(SyntheticSettings(n_actors=50, n_links=200))
    <Network: 50 actors, 200 directed links>
    """
    grown = Growth(settings, derive_seed(seed, "synthetic", "growth"))
    rng = derive_rng(seed, "synthetic")
    ids = _numbered("a", np.arange(settings.n_actors), settings.n_actors).to_numpy()
    times = START + np.sort(rng.integers(settings.days * DAY, size=settings.n_links))
    membership = np.zeros((settings.n_actors, settings.n_groups), dtype=bool)
    for row, actor in enumerate(grown.actors):
        membership[row, actor.groups] = True

    links = np.array(grown.links)
    signs = _signs(hostile_ties(links, membership, settings, rng))
    formed = pd.DataFrame({"source": ids[links[:, 0]], "target": ids[links[:, 1]], "time": times})
    formed["label"] = signs.where(_pick(settings.n_links, settings.labelled_ties, rng))
    nodes = pd.DataFrame(
        [(a.gender, a.age, f"town {a.town + 1}", f"country {a.country + 1}") for a in grown.actors],
        columns=["gender", "age", "town", "country"],
    )
    items = pd.DataFrame(
        [
            (ids[a], f"{kind} {number}", kind, times[step])
            for (a, (kind, number)), step in grown.adoptions.items()
        ],
        columns=["node", "item", "kind", "time"],
    )
    return build_network(
        pd.concat([formed, _repeats(formed, settings, rng)]),
        nodes=nodes.assign(node=ids),
        labels=_actor_labels(ids, membership, settings, rng),
        items=items,
        positive="positive",
        signed=True,
    )


def _repeats(formed: pd.DataFrame, settings: SyntheticSettings, rng: np.random.Generator) -> pd.DataFrame:
    again = formed.iloc[rng.integers(len(formed), size=round(settings.repeats * len(formed)))]
    remaining = formed["time"].max() - again["time"].to_numpy()
    soon = rng.random(len(again)) < settings.burstiness
    return again.assign(
        time=again["time"] + rng.integers(np.where(soon, remaining.clip(max=DAY), remaining) + 1)
    )


def _actor_labels(
    ids: np.ndarray, membership: np.ndarray, settings: SyntheticSettings, rng: np.random.Generator
) -> pd.DataFrame:
    # A stranger's whole row, because even the number of an actor's own groups shows in its degree.
    truthful = rng.random((len(ids), 1)) < settings.label_groups
    claimed = np.where(truthful, membership, rng.permutation(membership))
    actor, label = np.nonzero(claimed & _pick(len(ids), settings.labelled_actors, rng)[:, None])
    return pd.DataFrame({"node": ids[actor], "label": _numbered("interest ", label, settings.n_groups)})


def power_law_network(
    n_actors: int,
    n_links: int,
    exponent: float = 2.14,
    seed: int = 0,
    *,
    directed: bool = True,
    labelled_actors: float = 0.1,
) -> Network:
    """A Chung–Lu network whose degrees have a power-law tail, with times, tie types and actor labels.

    Half the links are drawn within one of 47 groups, which the labels name, and ties between groups are
    more often hostile. No link has a mirror, so there are `n_links` edges with or without direction.
    """
    if exponent < 2 or not 0 < n_links <= n_actors * (n_actors - 1) // 8:
        raise InputError("A power-law network needs an exponent of 2 or more, and at most n²/8 links.")
    rng = derive_rng(seed, "power law")
    first, second = np.divmod(_power_law_pairs(n_actors, n_links, exponent, rng), n_actors)
    hostile = rng.random(n_links) < np.where((second - first) % POWER_LAW_GROUPS, 0.3, 0.1)
    # Shuffled rows, so that a benchmark gains nothing from having the hubs side by side in memory.
    row = rng.permutation(n_actors).astype(np.int32)
    flipped = rng.random(n_links) < 0.5
    events = {
        "source": row[np.where(flipped, second, first)],
        "target": row[np.where(flipped, first, second)],
        "time": START + np.cumsum(rng.integers(1, 60, size=n_links), dtype=np.float64),
        "label": _signs(hostile),
    }
    labelled = np.flatnonzero(_pick(n_actors, labelled_actors, rng)).astype(np.int32)
    groups = np.argsort(row)[labelled] % POWER_LAW_GROUPS
    return Network(
        nodes=pd.DataFrame({"node": _numbered("a", np.arange(n_actors), n_actors)}),
        events=pd.DataFrame(events, copy=False),
        labels=pd.DataFrame({"node": labelled, "label": _numbered("interest ", groups, POWER_LAW_GROUPS)}),
        directed=directed,
        positive="positive",
        signed=True,
    )


def _power_law_pairs(n_actors: int, n_links: int, exponent: float, rng: np.random.Generator) -> np.ndarray:
    """Keys of distinct unordered pairs, in random order. Actors are numbered by falling weight."""
    # Without the offset, the largest hub would hold a large share of all links.
    cumulative = np.cumsum((np.arange(n_actors) + 10.0) ** (-1 / (exponent - 1)))

    def partners_for(first: np.ndarray) -> np.ndarray:
        second = draw(len(first))
        groupmate = second - second % POWER_LAW_GROUPS + first % POWER_LAW_GROUPS
        second = np.where((rng.random(len(first)) < 0.5) & (groupmate < n_actors), groupmate, second)
        return pair_keys(first, second, n_actors, directed=False)[first != second]

    def draw(count: int) -> np.ndarray:
        return rng.permutation(np.searchsorted(cumulative, np.sort(rng.random(count)) * cumulative[-1]))

    # Each actor starts with a link of its own, so that hardly any is isolated.
    keys = pd.unique(partners_for(rng.permutation(n_actors)))
    while len(keys) < n_links:
        with_spares = n_links - len(keys) + n_links // 5
        keys = pd.unique(np.concatenate([keys, partners_for(draw(with_spares))]))
    return rng.permutation(keys[:n_links])


def _pick(count: int, share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(count) < round(share * count)


def _signs(hostile: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(["positive", "negative"], dtype="str").take(hostile.astype(np.intp)))


def _numbered(prefix: str, numbers: np.ndarray, count: int) -> pd.Series:
    """Names counted from 1 and padded, so that they sort as their numbers do."""
    return prefix + pd.Series(numbers + 1).astype("str").str.zfill(len(str(count)))
