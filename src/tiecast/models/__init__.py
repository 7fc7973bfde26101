"""Learners, the form of a fitted model, calibration and metrics."""
