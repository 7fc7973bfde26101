"""Save a model as JSON and NumPy arrays. Loading one builds tiecast's own dataclasses, and runs no other code."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from tiecast.config.base import Settings
from tiecast.errors import InputError
from tiecast.runtime.atomic import atomic_path, read_json, sha256_of, write_json
from tiecast.runtime.folders import claim_files
from tiecast.runtime.plain_data import PlainData

MODEL_FORMAT = 1
MANIFEST, PARAMETERS, ARRAYS = "model.json", "parameters.json", "arrays.npz"
Arrays = dict[str, np.ndarray]


def save_data(data: PlainData, folder: Path, **about: Any) -> None:
    """`about` goes into the manifest, for a person to read."""
    arrays: Arrays = {}
    parameters = _encoded(data, arrays)
    claim_files(folder, [MANIFEST, PARAMETERS, ARRAYS])
    write_json(folder / PARAMETERS, parameters)
    with atomic_path(folder / ARRAYS) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    files = {name: sha256_of(folder / name) for name in (PARAMETERS, ARRAYS)}
    write_json(folder / MANIFEST, {"format_version": MODEL_FORMAT, **about, "files": files})


@contextmanager
def reading_model(folder: Path) -> Iterator[None]:
    """Whatever is wrong with a model's files ends in one message."""
    try:
        yield
    except InputError:
        raise
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        zipfile.BadZipFile,
    ) as error:
        raise InputError(f"The model in {folder} is damaged ({error}). Copy or fit it again.") from None


def read_about(folder: Path) -> dict[str, Any]:
    """The manifest, once its version and the files' checksums have been checked."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a saved model: it has no {MANIFEST}.")
    about = read_json(folder / MANIFEST)
    if about["format_version"] > MODEL_FORMAT:
        raise InputError(
            f"The model in {folder} has format version {about['format_version']}, and this tiecast reads up to "
            f"{MODEL_FORMAT}. Upgrade tiecast."
        )
    if about.get("blocked"):
        raise InputError(f"{folder} holds no model. {about['blocked']}")
    for name in (PARAMETERS, ARRAYS):
        if sha256_of(folder / name) != about["files"][name]:
            raise ValueError(f"{name} does not match its checksum")
    return about


def load_data(folder: Path) -> Any:
    """The modules that define the model's classes must have been imported."""
    with np.load(folder / ARRAYS, allow_pickle=False) as arrays:
        return _decoded(read_json(folder / PARAMETERS), arrays)


def _encoded(value: Any, arrays: Arrays) -> Any:
    match value:
        case np.generic():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray():
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        case sparse.csr_array():
            return {"sparse": _encoded((value.data, value.indices, value.indptr, value.shape), arrays)}
        case pd.Index():
            return {"index": value.tolist()}
        case tuple() | list():
            return [_encoded(each, arrays) for each in value]
        case Mapping():
            return {"mapping": [_encoded(pair, arrays) for pair in value.items()]}
        case Settings():
            return {"settings": type(value).__name__, "values": value.model_dump(mode="json")}
        case PlainData():
            names = [field.name for field in fields(value) if field.metadata.get("stored", True)]  # type: ignore[arg-type]
            return {
                "class": type(value).__name__,
                "fields": {n: _encoded(getattr(value, n), arrays) for n in names},
            }
    raise TypeError(f"A model cannot hold a {type(value).__name__}.")


def _decoded(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    match value:
        case list():
            return tuple(_decoded(each, arrays) for each in value)
        case {"array": name}:
            return arrays[name]
        case {"sparse": parts}:
            *contents, shape = _decoded(parts, arrays)
            matrix = sparse.csr_array(tuple(contents), shape=shape)
            matrix.check_format()
            return matrix
        case {"index": texts}:
            return pd.Index(texts, dtype="str")
        case {"mapping": pairs}:
            return dict(_decoded(pairs, arrays))
        case {"settings": name, "values": values}:
            return {kind.__name__: kind for kind in Settings.__subclasses__()}[name].model_validate(values)
        case {"class": name, "fields": values}:
            return PlainData.kinds[name](**{key: _decoded(each, arrays) for key, each in values.items()})
        case dict():
            raise ValueError("it holds an entry of no known kind")
    return value
