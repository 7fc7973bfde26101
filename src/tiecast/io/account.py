"""What reading a network gives: the network, and an account of it."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tiecast.io.table import counted, examples, quoted, tally
from tiecast.network.clock import shown_time
from tiecast.network.links import distinct_links, pair_keys
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object

FIRST_TIES = 5
PARTS, ROWS_IN_ONE_PART = 7, 500_000


@per_object
def count_ties(network: Network) -> tuple[int, dict[str, int]]:
    """The number of standing ties, and of those of each known type, with the commonest first.

    `network.links` would double the memory of a large network, so its pairs are taken in several parts.
    """
    events = network.events.filter(["source", "target", "until", "label"])
    parts = PARTS if len(events) > ROWS_IN_ONE_PART else 1
    part_of = ((events["source"].to_numpy() + events["target"].to_numpy()) % parts).astype(np.int8)
    standing, types = 0, Counter[str]()
    for part in range(parts):
        links = distinct_links(events[part_of == part], network.n_actors, network.directed, network.now)
        standing += len(links)
        types.update(links["label"].value_counts().to_dict() if "label" in links else {})
    return standing, dict(types.most_common())


@dataclass(frozen=True, eq=False)
class Reading:
    network: Network

    @cached_property
    def notes(self) -> list[str]:
        """What was read, assumed and left out, in plain sentences."""
        network, facts = self.network, self._facts
        ties = counted(facts["edges"], f"{'directed' if network.directed else 'undirected'} edge")
        modes = f" ({network.n_sources:,} sources, and {facts['nodes'] - network.n_sources:,} targets of another kind)"
        notes = [
            f"Read {counted(facts['nodes'], 'actor')}{modes * network.two_mode} and {ties}.",
            *network.notes,
        ]
        if facts["self_loops"]:
            notes.append(f"Dropped {counted(facts['self_loops'], 'self-loop')}.")
        if facts["repeats"] and not network.waves:
            formed = ", formed at its first event" * network.timed
            notes.append(
                f"Found {counted(facts['repeats'], 'repeat')} of an edge; each edge counts once{formed}."
            )
        if network.waves:
            notes.append(f"Ties in each wave: {', '.join(str(wave['ties']) for wave in facts['waves'])}.")
        if len(network.absences):
            left = network.absences["left"]
            notes.append(
                f"Over all waves, actors were away {left.sum():,} times and gave no answer {(~left).sum():,} times."
            )
        if network.timed:
            notes.append(f"Times run from {facts['first_time']} to {facts['last_time']}.")
        if "until" in network.events:
            ever = counted(facts["edges"] + facts["ended"], "tie")
            notes.append(
                f"Of {ever}, {facts['edges']:,} stand{'s' * (facts['edges'] == 1)} at the last time, the present."
            )
        if types := facts["tie_types"]:
            notes.append(f"Tie types: {tally(types)}; unknown {facts['edges'] - sum(types.values()):,}.")
        if network.signed:
            notes.append(f"Ties of another type than {quoted(network.positive)} are taken as hostile.")
        elif network.positive is not None:
            notes.append(f"A tie of the type {quoted(network.positive)} points to a friend or superior.")
        if facts["labels"]:
            holders = counted(facts["labelled_nodes"], "actor")
            notes.append(f"Labels: {facts['labels']:,}, on {holders}: {tally(facts['label_counts'])}.")
        for title, listed in (
            ("Attributes of actors that are categories", examples(facts["categories"], 10)),
            ("Attributes of actors that are quantities", examples(facts["quantities"], 10)),
            (
                "Attributes of edges",
                examples((name for name in facts["edge_attributes"] if name != "until"), 10),
            ),
            ("Events of each kind", tally(facts["kinds"])),
            ("Items of each kind", tally(facts["items"])),
            ("Ties in each relation", tally(facts["relations"])),
        ):
            notes += [f"{title}: {listed}."] * bool(listed)
        return notes

    def summary(self) -> dict[str, Any]:
        """Counts and facts, ready for JSON. docs/input.md describes the keys."""
        return dict(self._facts)

    @cached_property
    def _facts(self) -> dict[str, Any]:
        network, events = self.network, self.network.events
        loops = (events["source"] == events["target"]).to_numpy()
        standing, types = count_ties(network)
        ever = (
            count_ties(replace(network, events=events[["source", "target"]]))[0]
            if "until" in events
            else standing
        )
        times = [self._shown(time) for time in events["time"].iloc[[0, -1]]] if network.timed else [None] * 2
        quantities = list(network.attributes.select_dtypes("number"))
        return {
            "nodes": network.n_actors,
            "edges": standing,
            "directed": network.directed,
            "two_mode": network.two_mode,
            "events": len(events),
            "self_loops": int(loops.sum()),
            "repeats": int((~loops).sum()) - ever,
            "ended": ever - standing,
            "first_time": times[0],
            "last_time": times[1],
            "waves": self._waves(events[~loops]) if network.waves else [],
            "first_ties": self._first_ties(events.iloc[np.flatnonzero(~loops)[:FIRST_TIES]]),
            "tie_types": types,
            "positive": network.positive,
            "signed": network.signed,
            "kinds": events["kind"].value_counts().to_dict() if "kind" in events else {},
            "labels": network.labels["label"].nunique(),
            "label_counts": network.labels["label"].value_counts().to_dict(),
            "labelled_nodes": network.labels["node"].nunique(),
            "node_attributes": list(network.attributes),
            "categories": list(network.attributes.columns.drop(quantities)),
            "quantities": quantities,
            "edge_attributes": [name for name in events if name not in ("source", "target", "time", "label")],
            "items": network.items["kind"].value_counts().to_dict(),
            "relations": network.relations["relation"].value_counts().to_dict(),
            "fixed": list(network.fixed),
        }

    def _waves(self, events: pd.DataFrame) -> list[dict[str, Any]]:
        keys = pair_keys(events["source"], events["target"], self.network.n_actors, self.network.directed)
        counts = pd.Series(keys).groupby(events["time"].to_numpy()).nunique()
        return [{"time": self._shown(time), "ties": int(count)} for time, count in counts.items()]

    def _first_ties(self, events: pd.DataFrame) -> list[dict[str, Any]]:
        shown = dict.fromkeys(("source", "target"), self.network.nodes["node"].get)
        shown |= dict.fromkeys(("time", "until"), self._shown)
        ties = events.filter([*shown, "kind", "label", "weight"]).to_dict("records")
        return [{k: shown[k](v) if k in shown else v for k, v in tie.items() if pd.notna(v)} for tie in ties]

    def _shown(self, time: float) -> str | int | float:
        return shown_time(time, self.network.clock)
