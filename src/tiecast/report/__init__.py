"""Figures, claim verdicts and the HTML report, all made from the tables on disk."""
