"""The Study contract, and the scoring, intervals and model choice that all studies share."""
