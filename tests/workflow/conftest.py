import subprocess
import sys

import pytest

import tiecast


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "tiecast", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def small():
    """A small network's tables with ids, as a user would have them."""
    return tiecast.demo_network(n_actors=120, n_links=900, n_groups=3).with_ids()


@pytest.fixture
def behavior_run(small, tmp_path):
    """The arguments of the quickest whole run."""
    small["events"][["source", "target"]].to_csv(tmp_path / "net.csv", index=False)
    small["labels"].to_csv(tmp_path / "labels.csv", index=False)
    return ["run", tmp_path / "net.csv", "--labels", tmp_path / "labels.csv", "--study", "behavior"]
