"""The four studies. None imports another, and none plots."""
