"""Tables in and out: the readers, and what a run stores."""
