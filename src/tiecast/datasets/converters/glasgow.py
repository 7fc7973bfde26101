"""The Teenage Friends and Lifestyle Study: three yearly waves of matrices, saved by R."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tiecast.network.build import build_network
from tiecast.network.network import Network

WAVES = (1, 2, 3)
FRIEND_CODES = {1: "best friend", 2: "friend"}
NOT_IN_SCHOOL = 10
# The answers that put an item in a profile. Leisure runs from 1 (most often) to 4 (least).
ITEM_CODES = {"music": (1,), "leisure": (1, 2)}


def convert(*files: Path) -> Network:
    network = _with_closeness(*files)
    return replace(network, events=network.events.drop(columns="label"), waves=True)


def convert_closeness(*files: Path) -> Network:
    """Every tie that was ever named, with how close it was when it was last named."""
    network = _with_closeness(*files)
    events = network.events.drop(columns="until")
    return replace(network, events=events, absences=network.absences.head(0), positive=FRIEND_CODES[1])


def _with_closeness(*files: Path) -> Network:
    import rdata  # slow to load, and no other dataset needs it

    data = {name: x for file in files for name, x in rdata.read_rda(file, default_encoding="ascii").items()}
    pupils = data["age"]["dim_0"].to_numpy()
    gender = pd.Series(data["sex.F"].to_numpy()).map({1: "male", 2: "female"})
    items = []
    for kind, codes in ITEM_CODES.items():
        for wave in WAVES:
            answers = data[f"{kind}{wave}"]
            pupil, item = np.nonzero(np.isin(answers, codes))
            names = answers["dim_1"].to_numpy()
            items.append(
                pd.DataFrame({"node": pupils[pupil], "item": names[item], "kind": kind, "time": wave})
            )
    # Pairs carry no time, so only the first wave's distances are safe in every snapshot.
    distance = data["distance.1"].to_numpy()
    source, target = np.nonzero(~np.isnan(distance) & ~np.eye(len(pupils), dtype=bool))
    waves = np.stack([data[f"friendship.{wave}"] for wave in WAVES])
    return build_network(
        friendship_events(waves, pupils),
        absences=absences(waves, pupils),
        nodes=pd.DataFrame({"node": pupils, "gender": gender, "age": data["age"].to_numpy()}),
        items=pd.concat(items, ignore_index=True),
        pairs=pd.DataFrame(
            {"source": pupils[source], "target": pupils[target], "distance": distance[source, target]}
        ),
        clock="periods",
    )


def absences(waves: np.ndarray, pupils: np.ndarray) -> pd.DataFrame:
    """The waves in which a pupil gave no answer, or was not in the school."""
    out = (waves == NOT_IN_SCHOOL) | np.eye(len(pupils), dtype=bool)
    wave, pupil = np.nonzero((out | np.isnan(waves)).all(axis=2))
    return pd.DataFrame({"node": pupils[pupil], "time": wave + 1, "left": out.all(axis=2)[wave, pupil]})


def friendship_events(waves: np.ndarray, pupils: np.ndarray) -> pd.DataFrame:
    """One event per nomination per wave, from an array of waves × pupils × pupils.

    A tie lasts until the first wave that shows it gone, or either pupil out of the school. A missing answer
    ends nothing.
    """
    named = np.isin(waves, list(FRIEND_CODES))
    gone = ~named & ~np.isnan(waves)
    wave, source, target = np.nonzero(named)
    gone_later = gone[:, source, target] & (np.arange(len(waves))[:, None] > wave)
    until = np.where(gone_later.any(axis=0), gone_later.argmax(axis=0) + 1, np.nan)
    return pd.DataFrame(
        {"source": pupils[source], "target": pupils[target], "time": wave + 1, "until": until}
    ).assign(label=pd.Series(waves[named]).map(FRIEND_CODES))
