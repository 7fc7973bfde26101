"""From an outcome's design to its odds ratios, each adjusted for the other terms and alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tiecast.evaluation.intervals import Z
from tiecast.mechanisms.alternatives import kinds_of_draw
from tiecast.mechanisms.logit import Design, Fit, maximize
from tiecast.mechanisms.terms import Notes, Term

ALL_EVENTS, FIRST_LINKS, FORMATION, SURVIVAL = "all events", "first links", "formation", "survival"
RATIOS = ["estimate", "std_error", "odds_ratio", "ci_low", "ci_high"]
COLUMNS = ["outcome", "term", *RATIOS, "unit", "model_std_error", *(f"alone_{name}" for name in RATIOS)]
FEWEST_CASES = 10
FLAWS = {
    "constant": "It is the same for all who were compared, so there is nothing to estimate.",
    "collinear": "It follows from the terms before it, so its part cannot be told from theirs.",
    "separated": "Alone or with other terms it tells the outcome almost without exception, or it varies in too few "
    "cases, so the data sets no bound on its odds ratio. It is still held equal.",
}


@dataclass(frozen=True, eq=False)
class Outcome:
    """One thing to explain.

    Attributes:
        cases: how many events or ties there are.
        fitted: how many of them the design holds.
        draws: how many alternatives were sampled for each, or None if it holds them all.
        cut: the time after which come the events that the fit is tested on.
        earlier: how many of the design's sets are not after it.
        n_baselines: how many columns before those of the terms are intercepts.
    """

    name: str
    design: Design
    terms: Sequence[Term]
    cases: int
    fitted: int
    draws: int | None
    cut: float
    earlier: int
    n_baselines: int = 0

    @cached_property
    def fit(self) -> Fit:
        return maximize(self.design.choices)

    def earlier_estimates(self) -> np.ndarray:
        """The terms' estimates from the earlier sets alone. The full fit is only the starting point of the search."""
        start = None if "separated" in self.fit.flaws.values() else self.fit.estimates
        return maximize(self.design.choices.head(self.earlier), start).estimates[self.n_baselines :]

    def effects(self, notes: Notes) -> list[dict[str, Any]]:
        """Rows with the `COLUMNS`, for the terms that can be estimated. The others get a note."""
        estimable = {}
        for column, term in enumerate(self.terms, self.n_baselines):
            if not term.reported:
                continue
            if flaw := self.fit.flaws.get(column):
                notes.append((f"{term.name} in {self.name}", self._reason(term, flaw)))
            else:
                estimable[column] = term
        errors = self.design.standard_errors(self.fit, list(estimable))
        return [
            {
                "outcome": self.name,
                "term": term.name,
                **odds_ratio(self.fit.estimates[column], error),
                "unit": term.unit,
                "model_std_error": np.sqrt(self.fit.covariance[column, column]),
                **{f"alone_{name}": value for name, value in self._alone(column).items()},
            }
            for (column, term), error in zip(estimable.items(), errors, strict=True)
        ]

    def _alone(self, column: int) -> dict[str, float]:
        term = self.terms[column - self.n_baselines]
        weighting = 1 + kinds_of_draw(self.terms).index(term.draws) if self.draws else 0
        return reported_ratios(self.design, [*range(self.n_baselines), column], weighting, column).get(
            column, {}
        )

    def _reason(self, term: Term, flaw: str) -> str:
        if term.name == "inertia" and self.name != ALL_EVENTS:
            return f"{'Every' if self.name == SURVIVAL else 'No'} pair in this outcome was tied before."
        if term.of == "source" and not self.n_baselines:
            return "It belongs to the source alone, so it cancels where a given source chooses among targets."
        return FLAWS[flaw]

    def description(self) -> dict[str, Any]:
        """A row of the table `outcomes`. A likelihood is given only where it is that of all the data."""
        whole = self.draws is None and self.fitted == self.cases
        likelihood = self.design.log_likelihood(self.fit) if whole else np.nan
        return {
            "outcome": self.name,
            "cases": self.cases,
            "cases_fitted": self.fitted,
            "alternatives": "all" if self.draws is None else f"{self.draws} sampled",
            "terms": ", ".join(term.name for term in self.terms),
            "log_likelihood": likelihood,
            "aic": 2 * np.count_nonzero(self.fit.covariance.diagonal()) - 2 * likelihood,
        }


def reported_ratios(
    design: Design, columns: Sequence[int], weighting: int = 0, wanted: int | None = None
) -> dict[int, dict[str, float]]:
    """Fit just these columns, and give the `odds_ratio` of each that has one, or only of the one `wanted`."""
    smaller = design.only(columns, weighting)
    fit = maximize(smaller.choices)
    places = [
        place for place, column in enumerate(columns) if place not in fit.flaws and wanted in (None, column)
    ]
    errors = smaller.standard_errors(fit, places)
    return {
        columns[place]: odds_ratio(fit.estimates[place], error)
        for place, error in zip(places, errors, strict=True)
    }


def odds_ratio(estimate: float, error: float) -> dict[str, float]:
    with np.errstate(over="ignore"):
        ratios = np.exp([estimate, estimate - Z * error, estimate + Z * error])
    return dict(zip(RATIOS, [estimate, error, *ratios], strict=True))
