"""Who links to whom next, and why (Aiello et al. 2010)."""
