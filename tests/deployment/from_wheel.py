"""Install the last commit as users would, into a path with a space, and run it with that folder read-only.

Needs root, for the read-only mount, and a package index.
"""

import argparse
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from in_conda import check_conda
from trials import CHECKOUT, assert_same_tables, isolate, run, small_run


def contents(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@contextmanager
def read_only(folder):
    run("mount", "--bind", "-o", "ro", folder, folder)
    try:
        assert not os.access(folder, os.W_OK)
        yield
    finally:
        run("umount", folder)


def build_wheel(pip, clone):
    """By way of the sdist, which so proves complete."""
    run(*pip, "install", "build")
    run(pip[0], "-m", "build", clone)
    return next(clone.glob("dist/*.whl"))


def check_demo(tiecast, out):
    run(*tiecast, "demo", "--out", out)
    assert len(list(out.glob("demo/*/figures"))) == 6
    assert all(len(table.read_text().splitlines()) > 1 for table in out.glob("demo/*/predictions.csv"))
    assert (out / "report.html").is_file()


def check_installs(folder, conda_prefix):
    venv, clone = folder / "my tools", folder / "clone"
    tiecast, pip = [venv / "bin/tiecast"], [venv / "bin/python", "-m", "pip"]
    run("git", "clone", CHECKOUT, clone)
    run(sys.executable, "-m", "venv", venv)
    run(*pip, "install", "--constraint", clone / "envs/requirements.txt", build_wheel(pip, clone))
    with read_only(venv):
        check_demo(tiecast, folder / "my demo")
        run(*tiecast, *small_run(folder), "--out", folder / "from wheel")
        print("wheel: the demo and a run work with the installation read-only", flush=True)
        if conda_prefix:
            check_conda(tiecast, folder, conda_prefix)

    run(*pip, "install", "--force-reinstall", "--no-deps", f"git+{clone.as_uri()}")
    clone.rename(folder / "out of reach")
    with read_only(venv):
        run(*tiecast, *small_run(folder), "--out", folder / "from git")
        assert "classify_behavior" in run(*tiecast, "demo", "--out", folder / "git demo", "--", "--dry-run")
    print(f"git URL: {assert_same_tables(folder / 'from git', folder / 'from wheel')} tables are identical")

    before = contents(venv)
    run(*tiecast, *small_run(folder), "--out", folder / "writable")
    assert contents(venv) == before
    print("Nothing is written beside the code, even where it could be")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conda-prefix", type=Path, help="try `--sdm conda` too, with its environment here")
    prefix = parser.parse_args().conda_prefix
    prefix = prefix and prefix.absolute()
    isolate()
    os.environ.pop("PYTHONPATH", None)
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        check_installs(Path(scratch), prefix)
