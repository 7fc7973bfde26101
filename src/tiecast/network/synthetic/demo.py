"""A seeded network with every kind of data, for the demo and the controls."""

import numpy as np
import pandas as pd

from tiecast.config.synthetic import SyntheticSettings
from tiecast.network.build import build_network
from tiecast.network.network import Network
from tiecast.network.synthetic.columns import START, numbered, pick, sign_labels
from tiecast.network.synthetic.growth import Growth
from tiecast.network.synthetic.signs import hostile_ties
from tiecast.runtime.randomness import derive_rng, derive_seed

DAY = 86_400
DEFAULT_SETTINGS = SyntheticSettings()


def generate(settings: SyntheticSettings = DEFAULT_SETTINGS, seed: int = 0) -> Network:
    """A growing, directed, signed network with actor labels, dated profiles and demography.

    >>> generate(SyntheticSettings(n_actors=50, n_links=200))
    <Network: 50 actors, 200 directed links>
    """
    grown = Growth(settings, derive_seed(seed, "synthetic", "growth"))
    rng = derive_rng(seed, "synthetic")
    ids = numbered("a", np.arange(settings.n_actors), settings.n_actors).to_numpy()
    times = START + np.sort(rng.integers(settings.days * DAY, size=settings.n_links))
    membership = np.zeros((settings.n_actors, settings.n_groups), dtype=bool)
    for row, actor in enumerate(grown.actors):
        membership[row, actor.groups] = True

    links = np.array(grown.links)
    signs = sign_labels(hostile_ties(links, membership, settings, rng))
    formed = pd.DataFrame({"source": ids[links[:, 0]], "target": ids[links[:, 1]], "time": times})
    formed["label"] = signs.where(pick(settings.n_links, settings.labelled_ties, rng))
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
    actor, label = np.nonzero(claimed & pick(len(ids), settings.labelled_actors, rng)[:, None])
    return pd.DataFrame({"node": ids[actor], "label": numbered("interest ", label, settings.n_groups)})
