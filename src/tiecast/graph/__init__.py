"""Triangles, triads, pair features and social roles, computed from an adjacency matrix."""
