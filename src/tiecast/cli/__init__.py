"""The `tiecast` command, the only part of the library that starts Snakemake."""
