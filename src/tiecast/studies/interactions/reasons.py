"""The features of an interaction in groups that a person can read, each with the facts behind it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.models.base import Explanation
from tiecast.models.blend import Columns
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.studies.interactions.periods import log_of

PAST, REVERSE, COMMON = "past contacts", "contacts from the target", "common partners"
SOURCE, TARGET = "the source's activity", "the target's activity"
REASONS_BY_WORD = {
    "heavy": "the weights of past contacts",
    "hour": "the hour and weekday",
    "weekday": "the hour and weekday",
    "three": "the contacts of actors with the same partners",
    "follows": "which target follows which",
    "precedes": "which target follows which",
    "co": "being contacted together",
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
    details = _facts_of_events(network, columns)
    for name, values in columns.items():
        reason = reason_of(name)
        if name.startswith("alike:same_"):
            words = [f"not the {reason}", reason, f"not known whether the {reason}"]
            details[reason] = pd.Categorical.from_codes(np.nan_to_num(values, nan=2).astype(int), words)
        elif name.startswith("alike:"):
            details[reason] = _worded(
                lambda gap, what=reason: f"{what} {gap:g}" if gap >= 0 else f"no known {what}", values
            )
        elif name.startswith("kind:") and name.endswith(":pair_events"):
            details[reason] = _worded(
                lambda count, kind=reason: _count(count, "contact") + kind.removeprefix("contacts"), values
            )
        elif name.startswith("relation:") and name.endswith(":paths"):
            prefix = name.removesuffix("paths")
            tied = sum(columns.get(f"{prefix}{way}_standing", 0 * values) for way in ("pair", "reverse")) > 0
            words = [
                f"not tied in {reason}",
                f"linked through others, counting {reason}",
                f"tied in {reason}",
            ]
            details[reason] = pd.Categorical.from_codes(np.where(tied, 2, values > 0), words)

    def common(row: int, _: int) -> np.ndarray:
        own, other = (_partners_before(network, actor, times[row]) for actor in pairs[row])
        return np.setdiff1d(np.intersect1d(own, other), pairs[row])

    return replace(why, details=details, neighbours={COMMON: common} if COMMON in details else {})


@per_object
def _first_contacts(network: Network) -> sparse.csc_array:
    return log_of(network).pairs.tocsc()


def _partners_before(network: Network, actor: int, time: float) -> np.ndarray:
    """Those whom the actor had contacted by then, or been contacted by."""
    log, found = log_of(network), []
    for firsts in (log.pairs, _first_contacts(network)):
        entries = slice(*firsts.indptr[actor : actor + 2]) if actor >= 0 else slice(0)
        found.append(firsts.indices[entries][log.times[firsts.data[entries]] < time])
    return np.concatenate(found)


def _facts_of_events(network: Network, columns: Columns) -> dict[str, pd.Categorical]:
    def ago(column: str) -> tuple[np.ndarray, np.ndarray]:
        """The place of the largest unit that fits twice, and how many of it."""
        idle, sizes = columns[column], np.array(list(UNITS.values()))
        if network.clock != "seconds":
            return np.zeros(len(idle)), np.round(idle, 2)
        unit = np.minimum(np.searchsorted(-2 * sizes, -idle), len(sizes) - 1)
        return unit, np.round(idle / sizes[unit])

    def when(unit: float, number: float) -> str:
        name = list(UNITS)[int(unit)] if network.clock == "seconds" else "period"
        return f"{_count(number, name)} ago" if number else "just now"

    def contacts(way: str, some: str, none: str) -> pd.Categorical:
        noun = "wave" if network.waves else "contact"
        return _worded(
            lambda count, *idle: (
                f"{some.format(_count(count, noun))}, the last {when(*idle)}" if count else none
            ),
            columns[f"{way}_events"],
            *ago(f"{way}_idle"),
        )

    def activity(column: str, some: str, none: str) -> pd.Categorical:
        return _worded(lambda *idle: f"{some} {when(*idle)}" if idle[1] < np.inf else none, *ago(column))

    facts = {PAST: contacts("pair", "tied in {}" if network.waves else "{} so far", "no contact so far")}
    if "reverse_events" in columns:
        some = "named by the target in {}" if network.waves else "{} from the target"
        facts[REVERSE] = contacts("reverse", some, "no contact from the target")
    if "target_idle_in" in columns:
        facts[SOURCE] = activity(
            "source_idle_out", "the source last made contact", "no contact by the source"
        )
        facts[TARGET] = activity(
            "target_idle_in", "the target was last contacted", "no contact to the target"
        )
    if "common_neighbours" in columns:
        facts[COMMON] = _worded(lambda count: _count(count, "common partner"), columns["common_neighbours"])
    return facts


def reasons_for(why: Explanation) -> pd.Series:
    """The strongest reasons for a contact. That something is absent is not given as one."""
    parts = dict(why.contributions)
    for reason, detail in why.details.items():
        parts[reason] = parts[reason] * ~detail.categories.str.startswith(("no ", "not "))[detail.codes]
    return replace(why, contributions=parts).sentences()


def reasons_against(why: Explanation, usual: Explanation) -> pd.Series:
    """What most lowers the odds of a contact, beside those of the `usual` pairs."""
    parts = {reason: usual.contributions[reason].mean() - part for reason, part in why.contributions.items()}
    return replace(why, contributions=parts).sentences()


def _count(number: float, noun: str) -> str:
    return f"{number:,.7g} {noun}{'' if number == 1 else 's'}" if number else f"no {noun}"


def _worded(words: Callable[..., str], *facts: np.ndarray) -> pd.Categorical:
    """Each combination of facts is put into words once."""
    table = pd.DataFrame(dict(enumerate(facts)))
    texts = [words(*row) for row in table.drop_duplicates().to_numpy().tolist()]
    return pd.Categorical(texts).take(
        table.groupby(list(table), sort=False, dropna=False).ngroup().to_numpy()
    )
