"""The analyses by table name, and the statistics among them that decide the talk's claims."""

from collections.abc import Callable

import pandas as pd

from tiecast.config.links import LinksSettings
from tiecast.errors import NotApplicable
from tiecast.network.network import Network
from tiecast.papers.links import degrees, growth, overlap
from tiecast.papers.links.homophily import GAIN, homophily
from tiecast.papers.links.influence import influence
from tiecast.runtime.randomness import derive_rng
from tiecast.studies.base import Tables
from tiecast.studies.links.steps import prepared

Observation = Callable[[Network], pd.DataFrame]
FOR_TWO_MODES = ("snapshots", "distributions")
# Each statistic's table, and the values that pick its rows there.
STATISTICS: dict[str, tuple[str, dict[str, object]]] = {
    "activity_degree_correlation": ("correlations", {"statistic": "activity_degree_correlation"}),
    "degree_assortativity": ("correlations", {"statistic": "degree_assortativity"}),
    "reciprocated_share": ("link_classes", {"interval": growth.UNION, "class": "reciprocated"}),
    "closure_share": ("link_classes", {"interval": growth.UNION, "class": "closure"}),
    "neighbour_similarity_over_null": (
        "similarity_by_distance",
        {"series": overlap.DIFFERENCE, "distance": 1},
    ),
    "same_place_over_null": ("place_by_distance", {"series": overlap.DIFFERENCE, "distance": 1}),
    "homophily_gain": ("homophily", {"measure": "cosine", "pairs": GAIN}),
    "influence_gain": ("influence", {"series": "gain at linking"}),
    "influence_gain_after_linking": ("influence", {"series": "gain after linking"}),
}


def link_observations(settings: LinksSettings, seed: int) -> dict[str, Observation]:
    analyses: dict[str, Observation] = {
        "snapshots": growth.snapshots,
        "distributions": degrees.distributions,
        "activity_by_degree": degrees.activity_by_degree,
        "assortativity": degrees.assortativity,
        "correlations": lambda network: degrees.correlations(network, derive_rng(seed, "correlations")),
        "link_classes": lambda network: growth.link_classes(network, derive_rng(seed, "classes")),
        "similarity_by_distance": lambda network: overlap.similarity_by_distance(
            network, derive_rng(seed, "similarity")
        ),
        "place_by_distance": lambda network: overlap.place_by_distance(network, derive_rng(seed, "place")),
        "homophily": lambda network: homophily(
            network, derive_rng(seed, "homophily"), settings.paper_interval
        ),
        "influence": lambda network: influence(network, derive_rng(seed, "influence")),
    }
    return {name: _on_friendly_ties(name, analysis) for name, analysis in analyses.items()}


def _on_friendly_ties(name: str, analysis: Observation) -> Observation:
    def observe(dataset: Network) -> pd.DataFrame:
        if dataset.two_mode and name not in FOR_TWO_MODES:
            raise NotApplicable("This compares actors of one kind, and the links here join two kinds.")
        if (table := analysis(prepared(dataset))).empty:
            raise NotApplicable("Too few actors or pairs qualify for an estimate.")
        return table

    return observe


def link_tests(tables: Tables) -> Tables:
    parts = []
    for statistic, (name, wanted) in STATISTICS.items():
        if name in tables:
            rows = tables[name][(tables[name][list(wanted)] == pd.Series(wanted)).all(axis=1)]
            rows = rows.assign(statistic=statistic, kind=rows.get("kind", "links"))
            parts.append(rows[["statistic", "kind", "value", "ci_low", "ci_high", "count"]])
    return {"link_tests": pd.concat(parts, ignore_index=True)} if parts else {}
