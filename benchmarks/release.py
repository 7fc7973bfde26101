"""Run code on the last release, taken from git history, for a comparison side by side."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

RELEASE = "fc7aa2d"


def release_environment() -> dict[str, str]:
    """The variables under which this Python imports the release as `tiecast`."""
    folder = user_cache_path("tiecast") / "releases" / RELEASE
    if not (folder / "workflow").is_dir():
        archive = subprocess.check_output(
            ["git", "archive", RELEASE], cwd=Path(__file__).resolve().parents[1]
        )
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return os.environ | {"PYTHONPATH": str(folder / "src")}


def in_release(code: str, *arguments: object) -> Any:
    """Run `code` in a new process, and return the JSON on its last line of output."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=release_environment()).splitlines()[-1])
