"""Run with `--sdm conda`, compare with a plain run, and write Snakemake's own report. Needs `conda` on the PATH."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from trials import CHECKOUT, SNAKEMAKE, TIECAST, run, small_run


def check_conda(tiecast, folder, environments):
    """The jobs must run on the environment's libraries, and come within the tolerances of `tiecast check`."""
    out = folder / "in conda"
    run(*tiecast, *small_run(folder), "--out", out, "--", "--sdm", "conda", "--conda-prefix", environments)
    dependencies = yaml.safe_load((CHECKOUT / "envs/tiecast.yaml").read_text())["dependencies"]
    pins = dict(dependency.split("=") for dependency in dependencies)
    used = json.loads((out / "summary/run.json").read_text())["versions"]
    for library in ("numpy", "scipy", "pandas", "pyarrow", "numba", "scikit-learn"):
        assert used[library] == pins[library], used
    print("conda:", run(*tiecast, "check", "--reference", out).splitlines()[-1], flush=True)
    return out


def check_report(out):
    page = out / "snakemake.html"
    run(
        *SNAKEMAKE,
        "--snakefile",
        CHECKOUT / "Snakefile",
        "--configfile",
        out / "config.yaml",
        "--report",
        page,
    )
    for expected in ("metrics.csv", "report.html", "classify_behavior", "Every method of the behavior study"):
        assert expected in page.read_text(), expected
    print(f"--report: {page.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conda-prefix", type=Path, help="keep the environment here, for the next time")
    kept = parser.parse_args().conda_prefix
    with TemporaryDirectory() as scratch:
        check_report(
            check_conda(TIECAST, Path(scratch), kept.absolute() if kept else Path(scratch) / "conda")
        )
