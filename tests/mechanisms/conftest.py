from pathlib import Path
from runpy import run_path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def simulations():
    """The benchmark's simulators, and its terms from dense matrices."""
    return SimpleNamespace(**run_path(Path(__file__).parents[2] / "benchmarks" / "mechanisms_simulations.py"))
