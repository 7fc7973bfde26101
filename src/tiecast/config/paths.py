"""Where the library's and the workflow's own files are."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def workflow_root() -> Path:
    """The folder with the Snakefile: inside the package if installed from a wheel, else the checkout."""
    bundled = PACKAGE / "bundle"
    return bundled if bundled.is_dir() else PACKAGE.parents[1]


def library_digest() -> str:
    """It changes with any of the library's source files."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(PACKAGE.rglob("*.py")))).hexdigest()
