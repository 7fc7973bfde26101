"""Read a user's files into a Network. `read` is the way in; docs/input.md states the rules."""
