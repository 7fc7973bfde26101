"""The figures of the links study: why links form, then how well they are predicted."""

from tiecast.report.figures import link_formation as formation
from tiecast.report.figures import link_prediction as prediction
from tiecast.report.figures.base import Chart

FIGURES = (
    Chart(
        "snapshots",
        "snapshots",
        formation.snapshots,
        "Actors, links and the giant component at each snapshot, for each kind of link and for all. These are counts, not estimates.",
        "6",
    ),
    Chart(
        "distributions",
        "distributions",
        formation.distributions,
        "The share of actors with at least so many links or items.",
        "7",
    ),
    Chart(
        "activity_by_degree",
        "activity_by_degree",
        formation.activity_by_degree,
        "Mean number of items against out-degree, in bins that double.",
        "7",
    ),
    Chart(
        "assortativity",
        "assortativity",
        formation.assortativity,
        "The mean degree or activity of those an actor links to, against its own. A rising line means that like links to like.",
        "7",
    ),
    Chart(
        "link_classes",
        "link_classes",
        formation.link_classes,
        "New links between actors who were already present, by class. Classes overlap.",
        "8",
    ),
    Chart(
        "similarity_by_distance",
        "similarity_by_distance",
        formation.similarity_by_distance,
        "Profile similarity against social distance. The null model shuffles items, keeping each actor's count and each item's popularity.",
        "10",
    ),
    Chart(
        "place_by_distance",
        "place_by_distance",
        formation.place_by_distance,
        "The share of pairs who live in the same place, against social distance. The null model rewires the links.",
        "11",
    ),
    Chart(
        "homophily",
        "homophily",
        formation.homophily,
        "How alike pairs were before they linked, beside all unlinked pairs at distance 2.",
        "14",
    ),
    Chart(
        "influence",
        "influence",
        formation.influence,
        "Similarity over time of pairs that link in different intervals (thick), beside matched pairs that never link (dashed).",
        "15",
    ),
    Chart(
        "feature_sets",
        "metrics",
        prediction.feature_sets,
        "The paper's protocol: cross-validation on a balanced sample of pairs at distance 2. F1 is averaged over both classes.",
        "20",
    ),
    Chart(
        "unbalanced",
        "metrics",
        prediction.unbalanced,
        "With more non-links per link, F1 averaged over both classes rises, while that of the links themselves falls.",
        "20",
    ),
    Chart(
        "curves",
        "curves",
        prediction.curves,
        "ROC and precision–recall curves. Under the strict protocol, recall includes the new links that were not candidates.",
    ),
    Chart(
        "importance",
        "importance",
        prediction.importance,
        "The fall in AUC on the balanced sample when one feature is shuffled. Features that repeat each other share the credit.",
        "19",
    ),
    Chart(
        "ranking",
        "metrics",
        prediction.ranking,
        "The strict protocol, source by source: how good each linking actor's own list is.",
    ),
)
