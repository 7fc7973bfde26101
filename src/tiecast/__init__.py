"""Predict behavior, tie types, new links and triadic closure in social networks."""
