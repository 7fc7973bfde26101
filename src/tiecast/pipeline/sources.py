"""Find the source files that a job runs, so that editing one reruns the jobs that use it and no others."""

import ast
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import files
from importlib.util import find_spec
from pathlib import Path

import grimp

from tiecast.config.paths import PACKAGE
from tiecast.runtime.folders import cache_folder

INSTALLED_PACKAGES = ("site-packages", "dist-packages")


@cache
def _import_graph() -> grimp.ImportGraph:
    return grimp.build_graph("tiecast", cache_dir=None, exclude_type_checking_imports=True)


def _imported_by(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


@cache
def code_behind(script: Path, *loaded_by_name: str) -> list[Path]:
    """The script, then each tiecast module that it or `loaded_by_name` imports, however indirectly."""
    graph = _import_graph()
    ours = graph.modules & {*_imported_by(script), *loaded_by_name}
    modules = ours.union(*map(graph.find_upstream_modules, ours))
    return [script, *sorted(map(_file_of, modules))]


def _file_of(module: str) -> Path:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def package_files(folder: str) -> list[Path]:
    return sorted((PACKAGE / folder).iterdir())


def method_folder(reference: str, method_path: Sequence[Path] = ()) -> Path | None:
    """The folder from which `module:Class` would be imported, found without running the module."""
    name, folders = _top_level(reference), [str(folder) for folder in (*method_path, Path.cwd())]
    with suppress(ImportError, ValueError):
        if (spec := find_spec(name) or PathFinder.find_spec(name, folders)) and (found := _locations(spec)):
            return found[0].absolute().parent
    return None


@cache
def method_files(reference: str, method_path: tuple[Path, ...]) -> list[Path]:
    """The source of a user's `module:Class`, and of the modules beside it that it imports."""
    if (folder := method_folder(reference, method_path)) is None:
        return []
    found: set[Path] = set()
    waiting = [reference]
    while waiting:
        spec = PathFinder.find_spec(_top_level(waiting.pop()), [str(folder)])
        for path in _locations(spec) if spec else []:
            for file in set(path.rglob("*.py") if path.is_dir() else [path]) - found:
                found.add(file)
                # An installed method's neighbours are other libraries. A broken file fails in its job.
                if folder.name not in INSTALLED_PACKAGES:
                    with suppress(SyntaxError, ValueError):
                        waiting += _imported_by(file)
    return sorted(found)


def _top_level(reference: str) -> str:
    return reference.partition(":")[0].partition(".")[0]


def _locations(spec: ModuleSpec) -> list[Path]:
    """A package's folders, or a module's file."""
    return [Path(path) for path in spec.submodule_search_locations or [spec.origin or ""] if path]


def library_for_conda() -> Path:
    """A folder for PYTHONPATH that gives another environment this tiecast, and no package installed beside it.

    It holds links to the package, and to the metadata of the two versions that a run records from here.
    """
    targets = [PACKAGE, *map(_metadata_folder, ("tiecast", "snakemake"))]
    # The same folder for every run, because numba files its machine code by the path of the source.
    folder = cache_folder() / "lent" / hashlib.sha256(repr(targets).encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    for target in targets:
        with suppress(FileExistsError):
            (folder / target.name).symlink_to(target)
    return folder


def _metadata_folder(package: str) -> Path:
    metadata = next(file for file in files(package) or () if file.match("*.dist-info/METADATA"))
    return Path(metadata.locate()).parent
