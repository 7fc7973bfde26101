"""The terms of a model: their names, their units and their values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tiecast.mechanisms.attributes import (
    categories,
    quantities,
)
from tiecast.mechanisms.history import Dyads
from tiecast.network.network import Network

Notes = list[tuple[str, str]]
"""What was left out or assumed, and why: the rows of the table `skipped`."""
Values = Callable[[Dyads], np.ndarray | pd.Series]
MOST_CATEGORIES = 12
ONWARD, BACK = "from the source to the target", "from the target to the source"
DOUBLING = "each doubling of 1 + the"


@dataclass(frozen=True)
class Term:
    """One column of a model.

    Attributes:
        unit: the change that its odds ratio is for, as a phrase that can begin a sentence.
        of: whose property it is: "pair", "source" or "target".
        attribute: the actors' attribute that it reads, if any.
        draws: where alternatives are sampled, the kind of draw that finds those with a high value of it;
            see `alternatives.SHARES`.
        reported: false for a control, which is held equal but gets no row among the effects.
    """

    name: str
    unit: str
    values: Values
    of: str = "pair"
    attribute: str | None = None
    draws: str = "anyone"
    reported: bool = True

    def of_either_end(self) -> "Term":
        """For a tie without a direction, a property of one actor is summed over the two."""
        if self.of == "pair":
            return self
        unit = self.unit.replace(f"the {self.of}", "either actor")
        return replace(
            self, unit=unit, values=lambda d: np.add(self.values(d), self.values(d.reversed), dtype=float)
        )


def term_values(terms: Sequence[Term], dyads: Dyads) -> np.ndarray:
    """(terms, dyads)."""
    values = np.empty((len(terms), len(dyads.times)))
    for row, term in zip(values, terms, strict=True):
        row[:] = np.asarray(term.values(dyads))
    return values


def doublings(counts: np.ndarray | pd.Series) -> np.ndarray:
    return np.log2(1 + np.asarray(counts, float))


def structural_terms(network: Network) -> dict[str, Term]:
    tie, ties = ("a tie", "ties") if network.waves else ("an earlier event", "events")
    then = " in the wave before" * network.waves

    def paths(name: str, counted: str, column: str) -> Term:
        return Term(name, f"{DOUBLING} {counted}", lambda d: doublings(d.paths[column]), draws="two steps")

    def role(name: str, holder: str) -> Term:
        return Term(
            name, f"the target being {holder}", lambda d: d.target_has(name), "target", draws="popular"
        )

    def volume(name: str, actor: str, way: str, counts: Values, draws: str = "anyone") -> Term:
        unit = f"{DOUBLING} {ties} that the {actor} has {way}"
        return Term(name, unit, lambda d: doublings(counts(d)), actor, draws=draws)

    terms = [
        Term("inertia", f"{tie} {ONWARD}{then}", lambda d: d.contacted, draws="partner"),
        Term("reciprocity", f"{tie} {BACK}{then}", lambda d: d.reversed.contacted, draws="partner"),
        paths("closure", f"two-step paths {ONWARD}", "paths"),
        paths("cycle", f"two-step paths {BACK}", "cycles"),
        paths("shared_partners", "common neighbours", "common_neighbours"),
        volume("popularity", "target", "received", lambda d: d.received, draws="popular"),
        volume("activity", "source", "sent", lambda d: d.sent),
        volume("target_activity", "target", "sent", lambda d: d.reversed.sent),
        volume("source_popularity", "source", "received", lambda d: d.reversed.received),
        role("leader", "an opinion leader"),
        role("spanner", "a structural hole spanner"),
    ]
    return {term.name: term for term in terms}


def _same(network: Network, attribute: str) -> list[Term]:
    codes = categories(network, attribute)[0]

    def same(dyads: Dyads) -> np.ndarray:
        return codes[dyads.pairs[:, 0]] == codes[dyads.pairs[:, 1]]

    return [Term(f"same:{attribute}", f"having the same {attribute}", same, attribute=attribute)]


def _filled(network: Network, attribute: str) -> np.ndarray:
    values = pd.Series(quantities(network, attribute))
    return values.fillna(values.mean()).fillna(0).to_numpy()


def _difference(network: Network, attribute: str) -> list[Term]:
    if not pd.api.types.is_numeric_dtype(network.nodes[attribute]):
        return []
    values = _filled(network, attribute)

    def difference(dyads: Dyads) -> np.ndarray:
        return np.abs(values[dyads.pairs[:, 0]] - values[dyads.pairs[:, 1]])

    unit = f"each unit of difference in {attribute}"
    return [Term(f"difference:{attribute}", unit, difference, attribute=attribute)]


def actor_term(end: str, attribute: str, suffix: str, unit: str, values: np.ndarray) -> Term:
    column = int(end == "target")
    return Term(f"{end}:{attribute}{suffix}", unit, lambda d: values[d.pairs[:, column]], end, attribute)


def _of_actor(network: Network, attribute: str, end: str) -> list[Term]:
    """A number as it is, or a term for each category but the commonest, which the others are set against."""
    whose = f"the {end}'s {attribute}"
    if pd.api.types.is_numeric_dtype(network.nodes[attribute]):
        return [actor_term(end, attribute, "", f"each unit of {whose}", _filled(network, attribute))]
    codes, names = categories(network, attribute)
    counts = np.bincount(codes[network.first_target :] if end == "target" else codes[: network.n_sources])
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    against = f"rather than {names[order[0]]}{' or a rare one' * (len(order) > MOST_CATEGORIES)}"
    return [
        actor_term(end, attribute, f"={names[code]}", f"{whose} being {names[code]} {against}", codes == code)
        for code in sorted(order[1:MOST_CATEGORIES])
    ]


def _tie(network: Network, relation: str) -> list[Term]:
    unit = f"a tie of {relation} {ONWARD}"
    return [Term(f"tie:{relation}", unit, lambda d: d.related(relation), draws="related")]


def _reverse_tie(network: Network, relation: str) -> list[Term]:
    unit = f"a tie of {relation} {BACK}"
    return [Term(f"reverse_tie:{relation}", unit, lambda d: d.reversed.related(relation), draws="related")]


def _shared(network: Network, kind: str) -> list[Term]:
    unit = f"{DOUBLING} {kind} items that both hold"
    return [Term(f"shared:{kind}", unit, lambda d: doublings(d.shared_items(kind)))]


FAMILIES: dict[str, tuple[str, Callable[[Network, str], list[Term]]]] = {
    "same": ("attribute", _same),
    "difference": ("attribute", _difference),
    "source": ("attribute", lambda network, attribute: _of_actor(network, attribute, "source")),
    "target": ("attribute", lambda network, attribute: _of_actor(network, attribute, "target")),
    "tie": ("relation", _tie),
    "reverse_tie": ("relation", _reverse_tie),
    "shared": ("item kind", _shared),
}
