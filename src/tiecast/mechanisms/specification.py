"""Which terms a model has: those that the user names, or else the defaults that the data allows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tiecast.errors import InputError
from tiecast.evaluation.wording import list_text
from tiecast.mechanisms.attributes import (
    MOST_ATTRIBUTES,
    categories,
    ends_with,
    is_informative,
    is_quantity,
)
from tiecast.mechanisms.history import Dyads
from tiecast.mechanisms.terms import FAMILIES, Notes, Term, actor_term, structural_terms
from tiecast.network.leaks import unfixed, unfixed_omissions
from tiecast.network.network import Network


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
    """Terms that the default model holds equal without reporting them.

    Active actors tend to be popular, so without `target_activity` a tie from the target would pass for
    reciprocity even if nobody replied. And two actors who both lack an attribute should not count as alike in it.
    """
    names = ["target_activity", *["source_popularity"] * network.waves]
    controls = [
        structural_terms(network)[name] for name in names if network.directed and not network.two_mode
    ]
    for attribute in (term.attribute for term in terms if term.name.startswith("same:")):
        if (lacks := network.nodes[attribute].isna().to_numpy()).sum() > 1:
            controls.append(Term(f"both lacking {attribute}", "", partial(_both, lacks)))
    return [replace(term, reported=False) for term in controls]


def _both(marked: np.ndarray, dyads: Dyads) -> np.ndarray:
    return marked[dyads.pairs[:, 0]] & marked[dyads.pairs[:, 1]]


def _named(network: Network, name: str) -> list[Term]:
    family, _, subject = (part.strip() for part in name.partition(":"))
    structural, family = structural_terms(network), family.lower()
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
        return [actor_term(family, attribute, f"={category}", unit, codes == names.index(category))]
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
