"""The attributes of a triad: the slides' table of demography, roles and shapes, and its ties' recent closures."""

from collections.abc import Callable, Sequence

import numpy as np

from tiecast.config.closure import ClosureSettings
from tiecast.errors import InputError
from tiecast.features.places import nearby, place_columns, plain_text, same_place
from tiecast.graph.entries import entry_ends, entry_places
from tiecast.graph.open_triads import Triads, open_triads_of
from tiecast.graph.roles import SpannerMethod, hole_spanners, opinion_leaders
from tiecast.graph.triad_shapes import OPEN_SHAPES, SHAPES
from tiecast.network.derived import Arrays, bulky, shared
from tiecast.network.network import Network
from tiecast.runtime.cache import per_object
from tiecast.studies.closure.rounds import MOST_TIES_SCANNED

Columns = list[np.ndarray]
RECENT_SHARE = 0.1
FEMALE, MALE, UNKNOWN = 0, 1, -1
GENDERS = {
    **dict.fromkeys(("f", "female", "w", "woman", "girl"), FEMALE),
    **dict.fromkeys(("m", "male", "man", "boy"), MALE),
}


def gender_column(network: Network) -> str | None:
    return next((name for name in network.nodes if name.casefold() in ("gender", "sex")), None)


@per_object
def genders(network: Network) -> np.ndarray:
    """`FEMALE`, `MALE` or `UNKNOWN` for each actor. A number is unknown: surveys code the two either way."""
    if (column := gender_column(network)) is None:
        return np.full(network.n_actors, UNKNOWN, np.int8)
    return plain_text(network.nodes[column]).map(GENDERS).fillna(UNKNOWN).to_numpy(np.int8)


def has_demography(network: Network, place: str | None) -> bool:
    return has_places(network, place) or bool((genders(network) != UNKNOWN).any())


def place_column(network: Network, wanted: str | None) -> str | None:
    columns = {str(name).casefold(): name for name in network.nodes.columns.drop("node")}
    if wanted is None:
        return next(iter(place_columns(network)), None)
    if wanted.casefold() not in columns:
        known = ", ".join(columns.values()) or "none"
        raise InputError(f"The closure setting `place` is {wanted!r}, but the actors' columns are: {known}.")
    return columns[wanted.casefold()]


def has_places(network: Network, wanted: str | None) -> bool:
    return place_column(network, wanted) is not None or "distance" in network.pairs


def together(network: Network, wanted: str | None, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """1, 0 or `UNKNOWN` for each pair: whether it shares a place or, without such a column, lives nearby."""
    column, pairs = place_column(network, wanted), np.column_stack([x, y])
    found = nearby(network, pairs) if column is None else same_place(network, column, pairs)
    return np.nan_to_num(found, nan=UNKNOWN).astype(np.int64)


def role_holders(network: Network, role: str, settings: ClosureSettings) -> np.ndarray:
    """Booleans that mark the "leaders" or the "spanners"."""
    return _roles(network, settings.role_share, settings.spanners)[role]


@per_object
@shared
def _roles(network: Network, share: float, method: SpannerMethod) -> Arrays:
    return {"leaders": opinion_leaders(network, share), "spanners": hole_spanners(network, share, method)}


def _topology(network: Network, triads: Triads, settings: ClosureSettings) -> Columns:
    shapes = open_triads_of(network).shapes(triads)
    return [shapes == SHAPES.index(shape) for shape in OPEN_SHAPES]


def _demography(network: Network, triads: Triads, settings: ClosureSettings) -> Columns:
    a, b, c = triads.actors.T
    columns = []
    if has_places(network, settings.place):
        ends, older_tie = (together(network, settings.place, a, other) == 1 for other in (c, b))
        columns += [ends & older_tie, ends]
    if gender_column(network):
        female = genders(network) == FEMALE
        columns += [female[c], female[b]]
    return columns


def _role(role: str) -> Callable[[Network, Triads, ClosureSettings], Columns]:
    def columns(network: Network, triads: Triads, settings: ClosureSettings) -> Columns:
        holds = role_holders(network, role, settings)[triads.actors.T]
        holders = holds.sum(axis=0)
        return [*holds, *(holders == count for count in (1, 2, 3))]

    return columns


def _history(network: Network, triads: Triads, settings: ClosureSettings) -> Columns:
    return list(np.log1p(recent_closures(network)[triads.legs.T]))


@bulky
def recent_closures(network: Network) -> np.ndarray:
    """For each entry (B, A) of the skeleton, how many triads A–B–X the newest tenth of the links closed."""
    every = open_triads_of(network)
    seniority, neighbors = every.seniority, every.dyads.indices
    newest = max(RECENT_SHARE * network.n_links + 1, seniority.min())
    pairs = entry_ends(every.dyads, np.flatnonzero(seniority <= newest))
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    scanned = every.affordable(pairs, MOST_TIES_SCANNED, seed=0)
    _, one, other = every.paths(scanned)
    closer = seniority[entry_places(every.dyads, neighbors[one], neighbors[other])]
    was_open = closer < np.minimum(seniority[one], seniority[other])
    counts = np.zeros(len(seniority), np.float32)
    np.add.at(counts, np.append(one[was_open], other[was_open]), len(pairs) / len(scanned))
    return counts


GROUPS = {
    "demography": _demography,
    "popularity": _role("leaders"),
    "topology": _topology,
    "structural holes": _role("spanners"),
    "history": _history,
}
SLIDES_GROUPS = tuple(name for name in GROUPS if name != "history")


def triad_attributes(
    network: Network, triads: Triads, settings: ClosureSettings, groups: Sequence[str] = SLIDES_GROUPS
) -> np.ndarray:
    """(triads, attributes) float32, with the same columns on every snapshot of a network."""
    columns = [column for group in groups for column in GROUPS[group](network, triads, settings)]
    return np.array(columns, dtype=np.float32).T
