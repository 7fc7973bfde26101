import os
import subprocess
import sys
import tomllib
import zipfile

import yaml
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.version import Version

from tiecast.config.paths import workflow_root
from tiecast.pipeline.sources import library_for_conda

ROOT = workflow_root()
OUTSIDE_JOBS = {"grimp", "rich", "snakemake", "typer"}


def test_the_wheel_alone_plans_the_demo_with_its_own_scripts(tmp_path):
    installed = tmp_path / "my tools"
    wheel = next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))
    zipfile.ZipFile(wheel).extractall(installed)
    done = subprocess.run(
        [sys.executable, "-m", "tiecast", "demo", "--out", "out", "--", "--dry-run"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert str(installed / "tiecast/bundle/scripts/write_report.py") in done.stdout
    assert str(ROOT / "scripts") not in done.stdout
    for name in ("workflow/profiles/slurm/config.yaml", "envs/tiecast.yaml", "config/claims.yaml"):
        assert (installed / "tiecast/bundle" / name).is_file()


def test_the_conda_environment_has_what_jobs_need_and_never_runs_ahead_of_the_pins():
    environment = yaml.safe_load((ROOT / "envs/tiecast.yaml").read_text())
    conda = dict(line.replace("-base", "").split("=") for line in environment["dependencies"])
    pins = dict(line.split("==") for line in (ROOT / "envs/requirements.txt").read_text().lower().split())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert environment["channels"] == ["conda-forge"]
    for needed in map(Requirement, project["dependencies"]):
        if needed.name not in OUTSIDE_JOBS:
            assert conda[needed.name] in needed.specifier
            assert Version(conda[needed.name]) <= Version(pins[needed.name])


def test_another_environment_is_lent_tiecast_and_no_other_package(tmp_path, monkeypatch):
    monkeypatch.setattr("tiecast.pipeline.sources.cache_folder", lambda: tmp_path)
    probe = (
        "from importlib import metadata, util;"
        "print([name for name in ('tiecast', 'snakemake', 'numpy') if util.find_spec(name)]);"
        "print(sorted(package.name for package in metadata.distributions()))"
    )
    bare = [sys.executable, "-S", "-c", probe]
    said = subprocess.check_output(
        bare, cwd=library_for_conda().parent, env={"PYTHONPATH": str(library_for_conda())}
    )
    assert said.decode().splitlines() == ["['tiecast']", "['snakemake', 'tiecast']"]
