"""The figures of the links study: why links form, then how well they are predicted."""

from tiecast.report.figures.base import Chart
from tiecast.report.figures.links import formation, prediction

FIGURES = (
    Chart(
        "snapshots",
        "snapshots",
        formation.snapshots,
        "Exact counts of actors, links and the giant component at each snapshot, per kind of link and for all.",
        "6: Growth",
    ),
    Chart(
        "distributions",
        "distributions",
        formation.distributions,
        "The share of actors with at least so many links or items.",
        "7: Degree and activity",
    ),
    Chart(
        "activity_by_degree",
        "activity_by_degree",
        formation.activity_by_degree,
        "Mean number of items against out-degree, in bins that double.",
        "7: Degree and activity",
    ),
    Chart(
        "assortativity",
        "assortativity",
        formation.assortativity,
        "Mean degree or activity of those an actor links to, against its own. A rise means that like links to like.",
        "7: Degree and activity",
    ),
    Chart(
        "link_classes",
        "link_classes",
        formation.link_classes,
        "New links between actors who were already present, by class. Classes overlap.",
        "8: Classes of new links",
        finding=formation.link_classes_finding,
    ),
    Chart(
        "similarity_by_distance",
        "similarity_by_distance",
        formation.similarity_by_distance,
        "Profile similarity against social distance. The null model shuffles items among the actors.",
        "10: Profiles and social distance",
    ),
    Chart(
        "place_by_distance",
        "place_by_distance",
        formation.place_by_distance,
        "The share of pairs who live in the same place, against social distance. The null model rewires the links.",
        "11: Places and social distance",
    ),
    Chart(
        "homophily",
        "homophily",
        formation.homophily,
        "How alike pairs were before they linked, beside all unlinked pairs at distance 2.",
        "14: Homophily",
    ),
    Chart(
        "influence",
        "influence",
        formation.influence,
        "Similarity over time of pairs that link in different intervals (thick), beside matched pairs that never do.",
        "15: Influence",
    ),
    Chart(
        "feature_sets",
        "metrics",
        prediction.feature_sets,
        "The paper's protocol: cross-validation on balanced pairs at distance 2. F1 is averaged over both classes.",
        "20: Predicting links",
    ),
    Chart(
        "unbalanced",
        "metrics",
        prediction.unbalanced,
        "More non-links per link. F1 over both classes, as the slides give it, is dominated by the non-links.",
        "20: Predicting links",
    ),
    Chart(
        "curves",
        "curves",
        prediction.curves,
        "ROC and precision–recall curves. Strict recall counts new links outside the candidates as missed.",
    ),
    Chart(
        "importance",
        "importance",
        prediction.importance,
        "The fall in the strict test's AUC when a group of related features is shuffled among the tested pairs. "
        "Groups that repeat each other share the credit.",
        "19: What predicts links",
        main=True,
        finding=prediction.importance_finding,
    ),
    Chart(
        "ranking",
        "metrics",
        prediction.ranking,
        "The strict protocol, source by source: how good each linking actor's own list is.",
    ),
)
