"""Who contacts whom next: in the coming period, and in the next event."""
