"""What is known of a source and a target just before a time: of their events, relations and attributes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.features.events import EventCounters
from tiecast.features.profile_features import attributes_of, telling_attributes
from tiecast.models.blend import Columns
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData
from tiecast.studies.interactions.counters import (
    counters_of,
    heavy_counters,
    kind_counters,
    paced_counters,
    relation_counters,
    spell_counters,
)
from tiecast.studies.interactions.periods import arrivals, log_of

MOST_KINDS = 6
MOST_RELATIONS = 6
MOST_TURNS = 10_000
SLOWER = slice(1, None, 2)
"""Every other half-life, which is enough for the counts of part of the events."""


@dataclass(frozen=True)
class InteractionFeatures(PlainData):
    """Which features a model reads. All that scales them is fixed here, so later events cannot change an answer.

    Attributes:
        groups: of the event counters.
        half_lives: of the decayed counts, in the unit of the network's times.
        spells: lengths of time. For each, `spell{k}_` columns count a pair's events once per stretch of that
            length, which tells a steady contact from a burst.
        event_half_lives: for the `paced_` columns, whose clock is the number of events in the whole log.
        event_kinds: the kinds of event that are also counted apart.
        heavy: events with a greater `weight` are also counted apart.
        form: the sort of network that they suit, in words.
    """

    groups: tuple[str, ...]
    half_lives: tuple[float, ...]
    spells: tuple[float, ...] = ()
    event_half_lives: tuple[float, ...] = ()
    event_kinds: tuple[str, ...] = ()
    heavy: float | None = None
    relations: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    form: tuple[str, ...] = ()

    def suited_to(self, network: Network) -> Self:
        """With the kinds, weights, relations and attributes that this network has."""
        events, heavy = network.events, None
        kinds = _commonest(events["kind"], MOST_KINDS) if "kind" in events else ()
        if "weight" in events and events["weight"].nunique() > 1:
            weights = events["weight"].dropna()
            heavy = float(min(weights.median(), weights[weights < weights.max()].max()))
        return replace(
            self,
            event_kinds=kinds if len(kinds) > 1 else (),
            heavy=heavy,
            relations=_commonest(network.relations["relation"], MOST_RELATIONS),
            attributes=() if network.two_mode else telling_attributes(network),
            form=_form(network),
        )

    def require(self, network: Network) -> None:
        """Raise an `InputError` if the network lacks something that these features read."""
        for learned, given in zip(self.form, _form(network), strict=True):
            if learned != given:
                raise InputError(f"The model learned from a network {learned}, but this is one {given}.")
        needs = {
            "the kinds of events": bool(self.event_kinds) and "kind" not in network.events,
            "the weights of events": self.heavy is not None and "weight" not in network.events,
            **{f"the relation {name}": name not in _relation_names(network) for name in self.relations},
            **{
                f"the attribute {_attribute_of(name)}": name not in attributes_of(network)
                for name in self.attributes
            },
        }
        if lacking := [what for what, lacks in needs.items() if lacks]:
            raise InputError(f"The model learned from {' and '.join(lacking)}, which this network lacks.")

    def of(self, network: Network, pairs: np.ndarray, times: np.ndarray) -> Columns:
        """A value for each pair of rows, from before its time. The row -1 is an actor without a history."""
        if not network.directed and not network.two_mode:
            pairs = _busier_first(network, pairs, times)

        def counted(prefix: str, counters: EventCounters, *groups: str, at: np.ndarray = times) -> Columns:
            table = counters.of_pairs(pairs, groups, at)
            return {prefix + name: values for name, values in zip(table, table.to_numpy().T, strict=True)}

        columns = counted("", counters_of(network, self.half_lives), *self.groups)
        for name in ("turns_since_out", "turns_since_in"):
            columns[name] = np.minimum(columns[name], MOST_TURNS)
        columns |= _ratios(columns, len(self.half_lives))
        slower = self.half_lives[SLOWER]
        for number, length in enumerate(self.spells):
            columns |= _plain_counts(
                counted(f"spell{number}_", spell_counters(network, length, slower), "pair", "actors")
            )
        if self.event_half_lives:
            earlier = np.searchsorted(log_of(network).times, times)
            paced = counted(
                "paced_", paced_counters(network, self.event_half_lives), "pair", "actors", at=earlier
            )
            columns |= {name: values for name, values in _plain_counts(paced).items() if name[-1].isdigit()}
            columns |= {
                name: values for name, values in paced.items() if "idle" in name and "before" not in name
            }
        for kind in self.event_kinds:
            columns |= counted(f"kind:{kind}:", kind_counters(network, kind, slower), "pair")
        if self.heavy is not None:
            columns |= counted("heavy_", heavy_counters(network, self.heavy, slower), "pair")
        for name in self.relations:
            begun, ended, joined = relation_counters(network, name)
            starts, ends = counted("", begun, "pair"), counted("", ended, "pair")
            found = {"paths": counted("", joined, "paths")["paths"]}
            for way in () if network.two_mode else ("pair", "reverse"):
                found[f"{way}_standing"] = starts[f"{way}_events"] - ends[f"{way}_events"]
                found[f"{way}_ended"] = ends[f"{way}_events"]
            columns |= {f"relation:{name}:{column}": values for column, values in found.items()}
        if self.attributes:
            known = (np.append(arrivals(network), np.inf)[pairs] < times[:, None]).all(axis=1)
            alike = {name: attributes_of(network)[name].compare(pairs) for name in self.attributes}
            columns |= {f"alike:{name}": np.where(known, values, np.nan) for name, values in alike.items()}
        if network.waves:
            columns |= _missing_answers(network, pairs, times)
        if network.two_mode or not network.directed:
            columns = {
                name: values for name, values in columns.items() if not _is_redundant(name, network.two_mode)
            }
        return columns


def left_out(network: Network) -> list[tuple[str, str]]:
    """What the features do not read, and why."""
    rows = []
    if (count := len(_relation_names(network))) > MOST_RELATIONS:
        rows.append(
            (f"{count - MOST_RELATIONS} of the relations", f"Only the {MOST_RELATIONS} largest are read.")
        )
    if "kind" in network.events and (count := network.events["kind"].nunique()) > MOST_KINDS:
        reason = f"Their events count, but only the {MOST_KINDS} commonest kinds are also counted apart."
        rows.append((f"{count - MOST_KINDS} of the kinds of event", reason))
    if len(network.items):
        rows.append(
            ("the items", "This study reads events, relations and attributes. The links study reads items.")
        )
    if network.two_mode and len(network.attributes.columns):
        rows.append(
            (
                "the attributes",
                "They are compared between a pair's actors, and two modes have none in common.",
            )
        )
    return rows


def _form(network: Network) -> tuple[str, ...]:
    direction = "with direction" if network.directed else "without direction"
    return (
        "with dates" if network.clock == "seconds" else "whose times are plain numbers",
        "with two modes" if network.two_mode else direction,
        "in waves" if network.waves else "of single events",
    )


def _attribute_of(feature: str) -> str:
    return feature[5:] if feature.startswith("same_") else feature.removesuffix("_difference")


def _commonest(names: pd.Series, most: int) -> tuple[str, ...]:
    return tuple(names.astype("str").value_counts().sort_index().nlargest(most).index)


@per_object
def _relation_names(network: Network) -> set[str]:
    return set(network.relations["relation"].unique())


def _is_redundant(name: str, two_mode: bool) -> bool:
    """Whether the column is constant with two modes, or repeats another where there is no direction."""
    if name.startswith(("alike:", "relation:")):
        return False
    words = set(name.rpartition(":")[2].split("_"))
    incoming = bool(words & {"received", "by", "in"}) and bool(words & {"source", "target"})
    if not two_mode:
        return incoming or bool(words & {"reverse", "paths", "cycles"})
    outgoing = "target" in words and not incoming and bool(words & {"sent", "contacted", "out"})
    one_mode = words & {"reverse", "paths", "cycles", "common", "two", "co"}
    return bool(one_mode) or outgoing or (incoming and "source" in words)


def _ratios(columns: Columns, n_rates: int) -> Columns:
    """Ratios and differences, which trees cannot form: the pair's share of each end's events, and the like."""
    ratios = {}
    with np.errstate(invalid="ignore", divide="ignore"):
        for rate in ("", *(f"_{place}" for place in range(n_rates)[SLOWER])):
            pair, sent, received = (
                columns[name + rate] for name in ("pair_events", "source_sent", "target_received")
            )
            ratios[f"part_out{rate}"], ratios[f"part_in{rate}"] = pair / (sent + 0.1), pair / (received + 0.1)
            ratios[f"source_novelty_out{rate}"] = columns[f"source_contacted{rate}"] / (sent + 0.1)
            ratios[f"target_novelty_in{rate}"] = columns[f"target_contacted_by{rate}"] / (received + 0.1)
        ratios["pair_behind"] = columns["pair_idle"] - columns["source_idle_out"]
        ratios["reverse_unanswered"] = columns["pair_idle"] / (columns["reverse_idle"] + columns["pair_idle"])
        ratios["pair_overdue"] = columns["pair_idle"] * columns["pair_events"] / (columns["pair_age"] + 1e-9)
    return ratios


def _plain_counts(columns: Columns) -> Columns:
    return {
        name: values
        for name, values in columns.items()
        if {"events", "sent", "received"} & set(name.split("_"))
    }


def _busier_first(network: Network, pairs: np.ndarray, times: np.ndarray) -> np.ndarray:
    """So that an undirected pair has the same features both ways round."""
    counts = counters_of(network, ()).of_pairs(pairs, ["actors"], times)
    first, second = counts["source_sent"].to_numpy(), counts["target_sent"].to_numpy()
    turned = (first < second) | ((first == second) & (pairs[:, 0] > pairs[:, 1]))
    return np.where(turned[:, None], pairs[:, ::-1], pairs)


def _missing_answers(network: Network, pairs: np.ndarray, times: np.ndarray) -> Columns:
    """Whether each end gave no answer in the last wave, so that its ties are not taken for ended."""
    waves = np.array(network.cuts)
    silent = np.ones((len(waves) + 1, network.n_actors + 1), np.float32)
    for number, wave in enumerate(waves):
        silent[number + 1, :-1] = ~network.answering(wave) | (arrivals(network) > wave)
    last = np.searchsorted(waves, times)
    return {"source_unanswered": silent[last, pairs[:, 0]], "target_unanswered": silent[last, pairs[:, 1]]}
