"""The Network type, its snapshots, its readers and its storage."""
