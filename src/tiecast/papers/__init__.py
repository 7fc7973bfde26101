"""Each paper's protocol and observations, and the verdicts on its claims."""
