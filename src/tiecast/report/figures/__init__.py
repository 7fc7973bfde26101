"""One module of figures per study."""
