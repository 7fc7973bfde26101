"""What a network is: its size, period and structure, and a drawing without names."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy import sparse

from tiecast.evaluation.wording import list_text, number_text, percent_text
from tiecast.graph.communities import find_communities
from tiecast.graph.entries import entry_places
from tiecast.graph.triangles import skeleton_edges, triangles_by_actor
from tiecast.io.results import write_parquet
from tiecast.io.storage import load_dataset
from tiecast.io.table import quoted
from tiecast.network.links import is_hostile
from tiecast.network.network import Network
from tiecast.report.figures.base import GREY, PALETTE
from tiecast.report.positions import place_actors
from tiecast.report.subnetwork import best_connected, part_text
from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.folders import claim_files, read_manifest, write_manifest

MOST_ACTORS, MOST_TIES = 12_000, 400_000
"""Of the part that is drawn, here and in the explorer."""
MOST_DRAWN_TIES = 8_000
MOST_COUNTED_TIES, SAMPLED_PATHS = 2_000_000, 1_000_000
QUOTATION = re.compile(r"""(column )?(?<!\w)(['"])(?:\\.|(?!\2).)*\2""")
"""Text as `quoted` writes it, and whether it is the heading of a column."""
DRAWING, POSITIONS = "network.png", "positions.parquet"


def write_overview(network: Path, seed: int, out: Path) -> None:
    """`out` holds the facts, and beside it are the drawing and the positions of the actors in it."""
    dataset = load_dataset(network)
    if not isinstance(dataset, Network):
        write_manifest(
            out, [], sentence=f"It is a ready-made factor graph of {len(dataset.variables):,} ties."
        )
        return
    part = best_connected(dataset, MOST_ACTORS, MOST_TIES)
    communities = find_communities(part.skeleton, seed)
    points = place_actors(part.skeleton, communities, seed)
    claim_files(out.parent, [DRAWING, POSITIONS])
    places = {
        "row": part.positions_in(dataset),
        "x": points[:, 0],
        "y": points[:, 1],
        "community": communities,
    }
    write_parquet(out.with_name(POSITIONS), pd.DataFrame(places))
    with atomic_path(out.with_name(DRAWING)) as scratch:
        _drawing(part, points, communities).savefig(scratch, dpi=160)
    facts = describe(dataset)
    write_manifest(
        out,
        [DRAWING, POSITIONS],
        facts=facts,
        sentence=_sentence(dataset, facts),
        clock=dataset.clock,
        caption=_caption(part, dataset),
        notes=without_cells(read_manifest(network)["about"].get("notes", ()), dataset),
    )


def time_text(time: float, clock: str, with_hour: bool = False) -> str:
    if clock != "seconds":
        return f"{time:.15g}"
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=float(time))
    return f"{moment.day} {moment:%b %Y}" + f" at {moment:%H:%M}" * with_hour


def describe(network: Network) -> dict[str, str]:
    """The figures that apply to this kind of network, by name."""
    ties, sources = len(network.links), network.n_sources
    facts = {"actors": f"{network.n_actors:,}", "ties": f"{ties:,}"}
    if len(network.events) > ties and not network.waves:
        facts["events"] = f"{len(network.events):,}"
    if network.timed:
        first, last = network.events["time"].iloc[[0, -1]]
        ends = (time_text(time, network.clock, last - first < 7 * 86400) for time in (first, last))
        facts["period"] = " to ".join(ends)
    if network.waves:
        facts["waves"] = f"{network.events['time'].nunique():,}"
    if not ties:
        return facts
    if network.two_mode:
        return facts | {"density": percent_text(ties / (sources * (network.n_actors - sources)))}
    facts["density"] = percent_text(ties * (1 if network.directed else 2) / (sources * (sources - 1)))
    if network.directed:
        facts["reciprocity"] = percent_text((2 * ties - network.skeleton.nnz) / ties)
    if (np.diff(network.skeleton.indptr) > 1).any():
        facts["transitivity"] = _transitivity(network.skeleton)
    if network.signed:
        facts["hostile ties"] = percent_text(is_hostile(network.links, network.positive).mean())
    return facts


def _transitivity(skeleton: sparse.csr_array) -> str:
    """The share of paths of two ties that are closed: exactly, or in a sample if the network is large."""
    degrees = np.diff(skeleton.indptr)
    paths = degrees * (degrees - 1.0) / 2
    if skeleton.nnz <= 2 * MOST_COUNTED_TIES:
        return percent_text(triangles_by_actor(skeleton).sum() / paths.sum())
    rng = np.random.default_rng(0)
    middles = np.arange(len(paths)).repeat(rng.multinomial(SAMPLED_PATHS, paths / paths.sum()))
    first, second = rng.integers(degrees[middles]), rng.integers(degrees[middles] - 1)
    ends = skeleton.indices[skeleton.indptr[middles] + [first, second + (second >= first)]]
    return f"about {percent_text((entry_places(skeleton, *ends) >= 0).mean())}"


def without_cells(notes: Iterable[str], network: Network) -> list[str]:
    """The reader's notes, fit to be shared. Whatever they quote is hidden, unless it names a column or a class."""
    events, items, relations = network.events, network.items, network.relations
    classes = [
        network.known_types,
        network.labels["label"],
        items["kind"],
        relations["relation"],
        events.get("kind"),
    ]
    names = [
        *network.nodes,
        *events,
        *(name for each in classes if each is not None for name in each.unique()),
    ]
    public = set(map(quoted, names))
    return [
        QUOTATION.sub(lambda found: found[0] if found[1] or found[0] in public else "…", note)
        for note in notes
    ]


def _sentence(network: Network, facts: dict[str, str]) -> str:
    if network.two_mode:
        targets = network.n_actors - network.n_sources
        said = f"The two-mode network has {network.n_sources:,} sources, {targets:,} targets and {facts['ties']} ties"
    else:
        kind = f"{'signed, ' * network.signed}{'directed' if network.directed else 'undirected'}"
        said = f"The {kind} network has {facts['actors']} actors and {facts['ties']} ties"
    if network.waves:
        said += f" in the last of {facts['waves']} waves"
    elif "events" in facts:
        said += f" from {facts['events']} events"
    if network.timed and not network.waves:
        said += f" ({'times ' * (network.clock != 'seconds')}{facts['period']})"
    shape = [f"{name} {facts[name]}" for name in ("density", "reciprocity", "transitivity") if name in facts]
    mean = number_text(network.skeleton.nnz / max(network.n_actors, 1), 2)
    return f"{said}. An actor has {mean} neighbours on average{'; the network has ' * bool(shape)}{list_text(shape)}."


def _caption(part: Network, whole: Network) -> str:
    said = "Colours are communities, and larger dots have more neighbours."
    said += " Squares are targets." * part.two_mode
    said += " A sample of the ties is drawn." * (part.skeleton.nnz > 2 * MOST_DRAWN_TIES)
    return f"{said} {part_text(part, whole)}".strip()


def _drawing(network: Network, points: np.ndarray, communities: np.ndarray) -> Figure:
    figure = Figure(figsize=(4, 4))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-1.04, 1.04), ylim=(-1.04, 1.04))
    ties = skeleton_edges(network.skeleton)
    ties = ties[:: len(ties) // (MOST_DRAWN_TIES + 1) + 1]
    faint: dict[str, Any] = {"alpha": float(np.clip(9 / np.sqrt(len(ties) + 1), 0.06, 0.6)), "zorder": 1}
    axes.add_collection(LineCollection(list(points[ties]), colors="#667788", linewidths=0.4, **faint))
    degrees = np.diff(network.skeleton.indptr)
    sizes = np.clip(3000 / network.n_actors, 1, 40) * np.sqrt((degrees + 1) / (degrees.mean() + 1))
    colours = np.array([*PALETTE, GREY])[np.where(degrees, np.minimum(communities, len(PALETTE)), -1)]
    is_source = np.arange(network.n_actors) < network.n_sources
    for rows, marker in ((is_source, "o"), (~is_source, "s")):
        x, y = points[rows].T
        axes.scatter(x, y, s=sizes[rows], c=list(colours[rows]), marker=marker, linewidths=0, zorder=2)
    axes.set_axis_off()
    return figure
