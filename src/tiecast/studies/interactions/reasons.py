"""The features of an interaction in groups that a person can read, each with the facts behind it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from tiecast.models.base import Explanation
from tiecast.models.blend import Columns
from tiecast.network.network import Network
from tiecast.studies.interactions.features import partners_before

PAST, REVERSE, COMMON = "past contacts", "contacts from the target", "common partners"
SOURCE, TARGET = "the source's activity", "the target's activity"
REASONS_BY_WORD = {
    "heavy": "the weights of past contacts",
    "hour": "the hour and weekday",
    "weekday": "the hour and weekday",
    "three": "the partners of actors with like partners",
    "follows": "which target follows which",
    "precedes": "which target follows which",
    "co": "messages that both received",
    **dict.fromkeys(("paths", "cycles", "common", "two"), COMMON),
    "reverse": REVERSE,
    "place": PAST,
    "source": SOURCE,
    "target": TARGET,
}
"""The first of these words that a feature's name holds gives its reason. The rest are the pair's own past."""
UNITS = {"year": 365.25 * 86400, "week": 7 * 86400, "day": 86400, "hour": 3600, "minute": 60, "second": 1}


def reason_of(feature: str) -> str:
    family, _, rest = feature.partition(":")
    if family == "alike":
        return rest.replace("_", " ")
    if rest:
        name = rest.rpartition(":")[0]
        return f"contacts of the kind {name}" if family == "kind" else f"the relation {name}"
    words = feature.split("_")
    return next((reason for word, reason in REASONS_BY_WORD.items() if word in words), PAST)


def with_facts(
    why: Explanation, network: Network, pairs: np.ndarray, times: np.ndarray, columns: Columns
) -> Explanation:
    """With what is true of each pair. The facts are features that the model read, and name no third actor."""

    def ago(idle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The largest unit that fits twice, and how many of it."""
        if network.clock != "seconds":
            return np.zeros(len(idle)), np.round(idle, 2)
        sizes = np.array(list(UNITS.values()))
        unit = np.minimum(np.searchsorted(-2 * sizes, -idle), len(sizes) - 1)
        return unit, np.round(idle / sizes[unit])

    def when(unit: float, number: float) -> str:
        name = list(UNITS)[int(unit)] if network.clock == "seconds" else "period"
        return (
            f"{_count(number, name)} ago" if number else "in the last wave" if network.waves else "just now"
        )

    def contacts(way: str, some: str, none: str) -> pd.Categorical:
        noun = "wave" if network.waves else "contact"
        return _worded(
            lambda count, *idle: some.format(_count(count, noun), when(*idle)) if count else none,
            columns[f"{way}_events"],
            *ago(columns[f"{way}_idle"]),
        )

    def activity(column: str, some: str, none: str) -> pd.Categorical:
        return _worded(
            lambda *idle: some.format(when(*idle)) if idle[1] < np.inf else none, *ago(columns[column])
        )

    past, reverse = (
        ("tied in {}", "named by the target in {}") if network.waves else ("{} so far", "{} from the target")
    )
    details = {PAST: contacts("pair", past + ", the last {}", "no contact so far")}
    if "reverse_events" in columns:
        details[REVERSE] = contacts("reverse", reverse + ", the last {}", "no contact from the target")
    if network.directed or network.two_mode:
        details[SOURCE] = activity(
            "source_idle_out", "the source last acted {}", "the source has never acted"
        )
        details[TARGET] = activity(
            "target_idle_in", "the target was last contacted {}", "nobody has contacted the target"
        )
    if "common_neighbours" not in columns:
        return replace(why, details=details)
    details[COMMON] = _worded(lambda count: _count(count, "common partner"), columns["common_neighbours"])

    def common(row: int, _: int) -> np.ndarray:
        own, other = (partners_before(network, actor, times[row]) for actor in pairs[row])
        return np.setdiff1d(np.intersect1d(own, other), pairs[row])

    return replace(why, details=details, neighbours={COMMON: common})


def _count(number: float, noun: str) -> str:
    return f"{number:,.7g} {noun}{'' if number == 1 else 's'}"


def _worded(words: Callable[..., str], *facts: np.ndarray) -> pd.Categorical:
    """Each combination of facts is put into words once."""
    table = pd.DataFrame(dict(enumerate(facts)))
    texts = [words(*row) for row in table.drop_duplicates().to_numpy().tolist()]
    return pd.Categorical(texts).take(table.groupby(list(table), sort=False).ngroup().to_numpy())
