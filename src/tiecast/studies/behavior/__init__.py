"""Which labels does an actor have? Social dimensions, their baselines and a stacked model."""
