"""What the workflow's jobs need: their processes, their arguments and their files."""
