"""Huang, Tang, Wu, Liu & Fu, "Mining Triadic Closure Patterns in Social Networks" (WWW 2014)."""
