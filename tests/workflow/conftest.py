import subprocess
import sys

import pytest
from typer.testing import CliRunner

import tiecast
from tiecast.cli.main import app
from tiecast.pipeline.fork_server import start_server
from tiecast.pipeline.launch import ADDRESS


@pytest.fixture(scope="module", autouse=True)
def shared_server():
    """Every run's jobs fork from one warm process, which saves each run its imports."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(ADDRESS, start_server())
        yield


@pytest.fixture(scope="session")
def cli():
    """The command in a process of its own, as any that runs the workflow needs."""

    def run(*arguments, status=0, start=("-m", "tiecast"), **options):
        command = [sys.executable, *start, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def call():
    """The command in this process, which saves its imports."""

    def run(*arguments, status=0):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    return run


@pytest.fixture(scope="session")
def stages():
    """The jobs that a command says it ran, without their numbers."""
    return lambda output: [line.partition("] ")[2] for line in output.splitlines() if line.startswith("  [")]


@pytest.fixture(scope="session")
def small():
    """A small network's tables with ids, as a user would have them."""
    return tiecast.demo_network(n_actors=120, n_links=900, n_groups=3).with_ids()


@pytest.fixture
def files(small, tmp_path):
    """The arguments that read a network with labels and without times."""
    small["events"][["source", "target"]].to_csv(tmp_path / "net.csv", index=False)
    small["labels"].to_csv(tmp_path / "labels.csv", index=False)
    return [tmp_path / "net.csv", "--labels", tmp_path / "labels.csv"]


@pytest.fixture
def behavior_run(files):
    """The arguments of the quickest whole run."""
    return ["run", *files, "--study", "behavior"]
