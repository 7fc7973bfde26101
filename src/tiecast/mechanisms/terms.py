"""The terms of a model: their names, their units and their values."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from tiecast.errors import InputError
from tiecast.evaluation.wording import list_text
from tiecast.mechanisms.attributes import (
    MOST_ATTRIBUTES,
    categories,
    ends_with,
    is_informative,
    is_quantity,
    quantities,
)
from tiecast.mechanisms.history import Dyads
from tiecast.network.leaks import unfixed, unfixed_omissions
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
        draws: the kind of draw that finds alternatives in which it is large; see `alternatives.SHARES`.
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
            self, unit=unit, values=lambda d: np.add(self.values(d), self.values(d.reversed()), dtype=float)
        )


def term_values(terms: Sequence[Term], dyads: Dyads) -> np.ndarray:
    """(terms, dyads)."""
    values = np.empty((len(terms), len(dyads.times)))
    for row, term in zip(values, terms, strict=True):
        row[:] = np.asarray(term.values(dyads))
    return values


def doublings(counts: np.ndarray | pd.Series) -> np.ndarray:
    return np.log2(1 + np.asarray(counts, float))


def _structural(network: Network) -> dict[str, Term]:
    tie, ties = ("a tie", "ties") if network.waves else ("an earlier event", "events")
    then = " in the wave before" * network.waves

    def contact(name: str, way: str, column: str) -> Term:
        return Term(name, f"{tie} {way}{then}", lambda d: d.contacts[column] > 0, draws="partner")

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
        contact("inertia", ONWARD, "pair_events"),
        contact("reciprocity", BACK, "reverse_events"),
        paths("closure", f"two-step paths {ONWARD}", "paths"),
        paths("cycle", f"two-step paths {BACK}", "cycles"),
        paths("shared_partners", "common neighbours", "common_neighbours"),
        volume("popularity", "target", "received", lambda d: d.received, draws="popular"),
        volume("activity", "source", "sent", lambda d: d.sent),
        volume("target_activity", "target", "sent", lambda d: d.reversed().sent),
        volume("source_popularity", "source", "received", lambda d: d.reversed().received),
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


def _actor_term(end: str, attribute: str, suffix: str, unit: str, values: np.ndarray) -> Term:
    column = int(end == "target")
    return Term(f"{end}:{attribute}{suffix}", unit, lambda d: values[d.pairs[:, column]], end, attribute)


def _of_actor(network: Network, attribute: str, end: str) -> list[Term]:
    """A number as it is, or a term for each category but the commonest, which the others are set against."""
    whose = f"the {end}'s {attribute}"
    if pd.api.types.is_numeric_dtype(network.nodes[attribute]):
        return [_actor_term(end, attribute, "", f"each unit of {whose}", _filled(network, attribute))]
    codes, names = categories(network, attribute)
    counts = np.bincount(codes[network.first_target :] if end == "target" else codes[: network.n_sources])
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    against = f"rather than {names[order[0]]}{' or a rare one' * (len(order) > MOST_CATEGORIES)}"
    return [
        _actor_term(
            end, attribute, f"={names[code]}", f"{whose} being {names[code]} {against}", codes == code
        )
        for code in sorted(order[1:MOST_CATEGORIES])
    ]


def _tie(network: Network, relation: str) -> list[Term]:
    unit = f"a tie of {relation} {ONWARD}"
    return [Term(f"tie:{relation}", unit, lambda d: d.related(relation), draws="related")]


def _reverse_tie(network: Network, relation: str) -> list[Term]:
    unit = f"a tie of {relation} {BACK}"
    return [Term(f"reverse_tie:{relation}", unit, lambda d: d.reversed().related(relation), draws="related")]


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


def chosen_terms(network: Network, names: Sequence[str] | None) -> tuple[list[Term], Notes]:
    """The terms named, or else the defaults, with notes on what is left out and on missing values.

    Raises:
        InputError: for a name that is no term, or that refers to something the network lacks.
    """
    wanted, notes = _default_names(network) if names is None else (names, [])
    terms: dict[str, Term] = {}
    for name in wanted:
        found = _named(network, name)
        terms |= {term.name: term for term in found}
        if not found:
            notes.append((name, "It needs an attribute of numbers, or else one with several categories."))
    for attribute in dict.fromkeys(term.attribute for term in terms.values() if term.attribute):
        column = network.nodes[attribute]
        modes = (column.iloc[: network.first_target], column.iloc[network.first_target :])
        if missing := sum(int(values.isna().sum()) for values in modes if values.count()):
            reason = f"{missing:,} of the actors have none. They count as one category, or as the mean of a number."
            notes.append((f"the missing values of {attribute}", reason))
    if controls := _controls(network, list(terms.values())) if names is None else []:
        reason = (
            "The default model also holds this equal, so that it does not pass for reciprocity or homophily."
        )
        notes.append((list_text(term.name for term in controls), reason))
    return [*terms.values(), *controls], notes


def _controls(network: Network, terms: Sequence[Term]) -> list[Term]:
    """Where the active are also the popular, a tie from the target marks it as popular, even if nobody replies.

    And two actors who both lack a category need not be alike in it.
    """
    names = ["target_activity", *["source_popularity"] * network.waves]
    controls = [_structural(network)[name] for name in names if network.directed and not network.two_mode]
    for attribute in (term.attribute for term in terms if term.name.startswith("same:")):
        if (lacks := network.nodes[attribute].isna().to_numpy()).sum() > 1:
            controls.append(Term(f"both lacking {attribute}", "", partial(_both, lacks)))
    return [replace(term, reported=False) for term in controls]


def _both(marked: np.ndarray, dyads: Dyads) -> np.ndarray:
    return marked[dyads.pairs[:, 0]] & marked[dyads.pairs[:, 1]]


def _named(network: Network, name: str) -> list[Term]:
    family, _, subject = (part.strip() for part in name.partition(":"))
    structural, family = _structural(network), family.lower()
    if family in structural and not subject:
        return [structural[family]]
    if family not in FAMILIES or not subject:
        known = [
            *structural,
            *(f"{prefix}:{kind.split()[-1].upper()}" for prefix, (kind, _) in FAMILIES.items()),
        ]
        raise InputError(f"{name!r} is not a term. The terms are {list_text(known)}.")
    kind, make = FAMILIES[family]
    subjects = _subjects(network, kind)
    if family in ("source", "target") and "=" in subject and subject not in subjects:
        attribute, _, category = (part.strip() for part in subject.partition("="))
        attribute = _matching(name, "attribute", attribute, _subjects(network, "attribute"))
        codes, names = categories(network, attribute)
        category = _matching(name, "category", category, names)
        unit = f"the {family}'s {attribute} being {category}"
        return [_actor_term(family, attribute, f"={category}", unit, codes == names.index(category))]
    return make(network, _matching(name, kind, subject, subjects))


def _matching(term: str, kind: str, wanted: str, known: Sequence[str]) -> str:
    """In any letter case, unless one has exactly that spelling."""
    matches = (
        [wanted] if wanted in known else [name for name in known if name.casefold() == wanted.casefold()]
    )
    if not matches:
        has = list_text(known, most=12) or "none"
        raise InputError(f"The term {term!r} needs the {kind} {wanted!r}, but the network has {has}.")
    return matches[0]


def _subjects(network: Network, kind: str) -> list[str]:
    if kind == "attribute":
        return list(network.attributes.columns)
    return sorted((network.relations["relation"] if kind == "relation" else network.items["kind"]).unique())


def _default_names(network: Network) -> tuple[list[str], Notes]:
    possible = {
        "inertia": not network.waves,
        "reciprocity": network.directed and not network.two_mode,
        "closure": not network.two_mode,
        "popularity": True,
        "activity": network.waves and network.directed,
    }
    names, undated = [name for name in possible if possible[name]], unfixed(network)
    notes = unfixed_omissions(replace(network, pairs=network.pairs[["source", "target"]]))
    attributes = [
        name
        for name in network.attributes.columns.difference(undated["attribute"], sort=False)
        if is_informative(network.nodes[name])
    ]
    if len(attributes) > MOST_ATTRIBUTES:
        left_out = f"the attributes {list_text(attributes[MOST_ATTRIBUTES:], most=5)}"
        notes.append((left_out, f"Only the first {MOST_ATTRIBUTES} get a term. Name others with --term."))
    for attribute in attributes[:MOST_ATTRIBUTES]:
        names += _attribute_defaults(network, attribute)
    if not network.two_mode:
        names += [f"tie:{name}" for name in _subjects(network, "relation") if name not in undated["relation"]]
        for kind in _subjects(network, "item kind")[:MOST_ATTRIBUTES]:
            if _is_dated(network, kind):
                names.append(f"shared:{kind}")
            else:
                reason = (
                    f"Without dates, they may have been taken up after the links. If not, name shared:{kind}."
                )
                notes.append((f"the {kind} items", reason))
    return names, notes


def _attribute_defaults(network: Network, attribute: str) -> Iterable[str]:
    """Likeness, unless only one of two modes has the attribute."""
    sources_have, targets_have = ends_with(network, attribute)
    if not sources_have:
        return [f"target:{attribute}"]
    if not targets_have:
        return [f"source:{attribute}"] * network.waves
    return [f"{'difference' if is_quantity(network.nodes[attribute]) else 'same'}:{attribute}"]


def _is_dated(network: Network, kind: str) -> bool:
    items = network.items
    return network.items_predate_links or (
        "time" in items and items["time"][items["kind"] == kind].notna().any()
    )
