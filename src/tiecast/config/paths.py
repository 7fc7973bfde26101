"""Where the workflow's own files are."""

from pathlib import Path


def workflow_root() -> Path:
    """The folder with the Snakefile: inside the package if installed from a wheel, else the checkout."""
    package = Path(__file__).resolve().parents[1]
    bundled = package / "bundle"
    return bundled if bundled.is_dir() else package.parents[1]
