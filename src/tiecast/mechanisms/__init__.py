"""Why ties form: effect sizes from events and waves, and structure against rewired networks."""
