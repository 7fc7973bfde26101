"""Classifiers that more than one study uses."""
