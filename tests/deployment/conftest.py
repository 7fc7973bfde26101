# Scripts that are started by hand, which pytest would otherwise import in search of examples.
collect_ignore = ["after_failures.py", "from_wheel.py", "in_conda.py", "on_slurm.py", "trials.py"]
