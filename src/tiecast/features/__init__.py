"""Named columns for actors, pairs, ties and triads."""
