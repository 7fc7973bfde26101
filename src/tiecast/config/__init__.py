"""Validated settings. Nothing here imports a numerical library, so the workflow starts at once."""
