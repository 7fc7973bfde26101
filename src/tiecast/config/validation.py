"""Check settings, and say of each wrong key what it accepts."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from tiecast.config.paths import workflow_root
from tiecast.errors import InputError

Model = TypeVar("Model", bound=BaseModel)
BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


def packaged_yaml(name: str) -> Any:
    """One of the files in config/."""
    return yaml.safe_load((workflow_root() / "config" / name).read_text(encoding="utf-8"))


def validated(model: type[Model], values: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(dict(values))
    except ValidationError as failure:
        errors = failure.errors()
    # Datasets inherit the top-level settings, and would repeat a mistake there once each.
    errors = [error for error in errors if error["loc"][:1] != ("datasets",)] or errors
    problems = dict(_explain(model, error) for error in reversed(errors))
    raise InputError("Invalid settings:\n" + "\n".join(f"  {line}" for line in reversed(problems.values())))


def _explain(model: type[BaseModel], error: Any) -> tuple[str, str]:
    path, owner, field = _locate(model, error["loc"])
    key = ".".join(path)
    if error["type"] == "extra_forbidden":
        return key, f"{key}: unknown key. The keys here are {', '.join(owner.model_fields)}."
    if error["type"] == "value_error" or field is None:
        return key, f"{key}: {error['msg'].removeprefix('Value error, ')}".removeprefix(": ")
    if error["type"] == "missing":
        return key, f"{key}: missing. {field.description or ''}"
    limits = [
        f"{words} {getattr(rule, bound)}"
        for rule in field.metadata
        for bound, words in BOUNDS.items()
        if hasattr(rule, bound)
    ]
    accepted = f"It must be {' and '.join(limits)}" if limits and "than" in error["type"] else error["msg"]
    return key, f"{key}: {error['input']!r} is not accepted. {accepted}. {field.description or ''}".rstrip()


def _locate(
    model: type[BaseModel], location: Sequence[Any]
) -> tuple[list[str], type[BaseModel], FieldInfo | None]:
    """The keys down to the error, without the names of union members, and the model and field there."""
    path: list[str] = []
    owner, field = model, None
    kind: Any = model
    for step in location:
        if get_origin(kind) is dict:
            kind = get_args(kind)[1]
        elif nested := [
            k for k in (kind, *get_args(kind)) if isinstance(k, type) and issubclass(k, BaseModel)
        ]:
            owner = nested[0]
            field = owner.model_fields.get(step)
            kind = field and field.annotation
        else:
            break
        path.append(str(step))
    return path, owner, field
