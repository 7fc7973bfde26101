"""Aiello et al., "Link creation and profile alignment in the aNobii social network": its tests and analyses."""
