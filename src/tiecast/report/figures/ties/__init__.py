"""The ties study's figures."""

from functools import partial

from tiecast.report.figures.base import Chart
from tiecast.report.figures.ties import results, theories

FIGURES = [
    Chart(
        "balance",
        "balance",
        theories.balance,
        "Social balance. A triad is balanced if one or three of its sides are friendly. By any tie, every "
        "tie counts as friendly and its absence as not; by type, the labels decide.",
        "15: social balance",
        main=True,
        finding=theories.balance_finding,
    ),
    Chart(
        "structural_holes",
        "structural_holes",
        theories.structural_holes,
        "How often two actors who are not tied have the same type of tie with a structural hole spanner.",
        "16: structural holes",
        finding=theories.holes_finding,
    ),
    Chart(
        "status",
        "status",
        theories.status,
        "Social status. A triangle agrees with it unless its ties rank the three actors in a circle.",
        "17: social status",
        finding=theories.status_finding,
    ),
    Chart(
        "two_step_flow",
        "two_step_flow",
        theories.two_step_flow,
        "Whether ties put opinion leaders, the top 1% by PageRank, above ordinary users.",
        "18: two-step flow",
        finding=theories.flow_finding,
    ),
    Chart("datasets", "dataset", results.datasets, "The datasets of the ties study.", "21: data sets", True),
    *(
        Chart(
            f"results_{kind.replace('-', '_')}",
            "results",
            partial(results.methods, kind),
            f"Tie types in {kind} {noun}. Precision, recall and F1 are those of the positive type, or of "
            "the rarest if none is positive.",
            slide,
            across_datasets=True,
        )
        for kind, noun, slide in (
            ("undirected", "networks", "22: results, undirected networks"),
            ("directed", "networks", "23: results, directed networks"),
            ("ready-made", "factor graphs", "22, 23: results on the authors' files"),
        )
    ),
    Chart(
        "contribution",
        "contribution",
        results.contribution,
        "PFG refitted without one theory, or without the social dimensions. Left of zero, the part was helping.",
        "24, 25: factor contribution",
    ),
    Chart(
        "transfer",
        "transfer",
        results.transfer,
        "What sharing the theories' weights with a source network changes, under the strict protocol. "
        "Transfer helps where the change is positive.",
        "22, 23: TranFG against PFG",
    ),
    Chart(
        "learning",
        "learning",
        results.learning,
        "The objective while the factor graph learns.",
        "12: learning",
    ),
    Chart(
        "labelling",
        "labelling_curve",
        results.labelling,
        "Labelling in the order of label_next.csv against a random order: the regression's scores on ties "
        "that neither order may pick.",
        "25: active learning",
    ),
]
