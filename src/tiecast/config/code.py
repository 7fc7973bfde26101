"""Find the library files that a workflow script runs, so that editing one reruns its jobs and no others."""

import ast
import hashlib
from functools import cache
from pathlib import Path

import grimp

SOURCES = Path(__file__).resolve().parents[2]


@cache
def _imports() -> grimp.ImportGraph:
    return grimp.build_graph("tiecast", cache_dir=None, exclude_type_checking_imports=True)


@cache
def code_behind(script: Path, *loaded_by_name: str) -> list[Path]:
    """The script, then each tiecast module that it or `loaded_by_name` imports, however indirectly."""
    graph = _imports()
    nodes = ast.walk(ast.parse(script.read_text(encoding="utf-8")))
    direct = {node.module for node in nodes if isinstance(node, ast.ImportFrom)} | set(loaded_by_name)
    ours = graph.modules & direct
    modules = ours.union(*map(graph.find_upstream_modules, ours))
    return [script, *sorted(map(_file_of, modules))]


def _file_of(module: str) -> Path:
    path = SOURCES.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def package_files(folder: str) -> list[Path]:
    return sorted((SOURCES / "tiecast" / folder).iterdir())


def library_digest() -> str:
    files = sorted((SOURCES / "tiecast").rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
