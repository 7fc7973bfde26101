"""Tang & Liu (2009): its protocol, its baselines and its tables."""
