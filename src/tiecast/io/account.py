"""What reading a network gives: the network, and an account of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tiecast.io.times import shown_time
from tiecast.io.wording import counted, examples
from tiecast.network.links import pair_keys
from tiecast.network.network import Network


@dataclass(frozen=True, eq=False)
class Reading:
    network: Network
    assumptions: list[str]

    @cached_property
    def notes(self) -> list[str]:
        """What was read and assumed, in plain sentences."""
        facts = self.summary()
        direction = "directed" if facts["directed"] else "undirected"
        notes = [
            f"Read {counted(facts['nodes'], 'actor')} and {counted(facts['edges'], f'{direction} edge')}."
        ]
        notes += dict.fromkeys(self.assumptions)
        if facts["self_loops"]:
            notes.append(f"Dropped {counted(facts['self_loops'], 'self-loop')}.")
        if facts["repeats"]:
            formed = ", formed at its first event" if self.network.timed else ""
            notes.append(
                f"Found {counted(facts['repeats'], 'repeat')} of an edge; each edge counts once{formed}."
            )
        if self.network.timed:
            notes.append(f"Times run from {facts['first_time']} to {facts['last_time']}.")
        if types := facts["tie_types"]:
            counts = ", ".join(f"{examples([name])} {count:,}" for name, count in list(types.items())[:10])
            notes.append(f"Tie types: {counts}; unknown {facts['edges'] - sum(types.values()):,}.")
        if self.network.signed:
            notes.append(
                f"Ties of another type than {examples([self.network.positive])} are taken as hostile."
            )
        elif self.network.positive is not None:
            notes.append(
                f"A tie of the type {examples([self.network.positive])} points to a friend or superior."
            )
        if facts["labels"]:
            notes.append(f"Labels: {facts['labels']:,}, on {counted(facts['labelled_nodes'], 'actor')}.")
        if facts["node_attributes"]:
            notes.append(f"Attributes of actors: {examples(facts['node_attributes'], 10)}.")
        if facts["edge_attributes"]:
            notes.append(f"Attributes of edges: {examples(facts['edge_attributes'], 10)}.")
        notes += [
            f"Items of the kind {examples([kind])}: {count:,}."
            for kind, count in list(facts["items"].items())[:10]
        ]
        return notes

    def summary(self) -> dict[str, Any]:
        """Counts and facts, ready for JSON."""
        return dict(self._facts)

    @cached_property
    def _facts(self) -> dict[str, Any]:
        network, events = self.network, self.network.events
        loops = (events["source"] == events["target"]).to_numpy()
        keys = np.sort(
            pair_keys(events["source"], events["target"], network.n_actors, network.directed)[~loops]
        )
        repeats = int(np.count_nonzero(keys[1:] == keys[:-1]))
        times = (
            [shown_time(float(time), network.clock) for time in events["time"].iloc[[0, -1]]]
            if network.timed
            else [None] * 2
        )
        types = network.links["label"].value_counts().to_dict() if "label" in events else {}
        return {
            "nodes": network.n_actors,
            "edges": len(network.links) if "until" in events else len(keys) - repeats,
            "directed": network.directed,
            "events": len(events),
            "self_loops": int(loops.sum()),
            "repeats": repeats,
            "first_time": times[0],
            "last_time": times[1],
            "tie_types": types,
            "positive": network.positive,
            "signed": network.signed,
            "labels": network.labels["label"].nunique(),
            "labelled_nodes": network.labels["node"].nunique(),
            "node_attributes": list(network.nodes.columns[1:]),
            "edge_attributes": [name for name in events if name not in ("source", "target", "time", "label")],
            "items": network.items["kind"].value_counts().to_dict(),
        }
