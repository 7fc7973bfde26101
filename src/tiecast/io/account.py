"""What reading a network gives: the network, and an account of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tiecast.io.table import counted, examples, quoted, tally
from tiecast.network.clock import shown_time
from tiecast.network.links import pair_keys
from tiecast.network.network import Network

FIRST_TIES = 5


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
        keys = pair_keys(events["source"], events["target"], network.n_actors, network.directed)[~loops]
        repeats = int(np.count_nonzero(np.diff(np.sort(keys)) == 0))
        standing = len(network.links) if "until" in events else len(keys) - repeats
        times = [self._shown(time) for time in events["time"].iloc[[0, -1]]] if network.timed else [None] * 2
        waves = pd.Series(keys).groupby(events["time"].to_numpy()[~loops]).nunique() if network.waves else {}
        quantities = list(network.attributes.select_dtypes("number"))
        return {
            "nodes": network.n_actors,
            "edges": standing,
            "directed": network.directed,
            "two_mode": network.two_mode,
            "events": len(events),
            "self_loops": int(loops.sum()),
            "repeats": repeats,
            "ended": len(keys) - repeats - standing,
            "first_time": times[0],
            "last_time": times[1],
            "waves": [{"time": self._shown(time), "ties": int(count)} for time, count in waves.items()],
            "first_ties": self._first_ties(events.iloc[np.flatnonzero(~loops)[:FIRST_TIES]]),
            "tie_types": network.known_types.value_counts().to_dict() if "label" in events else {},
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

    def _first_ties(self, events: pd.DataFrame) -> list[dict[str, Any]]:
        shown = dict.fromkeys(("source", "target"), self.network.nodes["node"].get)
        shown |= dict.fromkeys(("time", "until"), self._shown)
        ties = events.filter([*shown, "kind", "label", "weight"]).to_dict("records")
        return [{k: shown[k](v) if k in shown else v for k, v in tie.items() if pd.notna(v)} for tie in ties]

    def _shown(self, time: float) -> str | int | float:
        return shown_time(time, self.network.clock)
