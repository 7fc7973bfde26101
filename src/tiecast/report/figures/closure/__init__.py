"""The closure study's figures."""

from tiecast.report.figures.closure.patterns import PATTERN_FIGURES
from tiecast.report.figures.closure.results import RESULT_FIGURES

FIGURES = [*PATTERN_FIGURES, *RESULT_FIGURES]
