"""What the commands share: their options, and how they fail."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

from tiecast.config.inputs import InputSettings
from tiecast.config.validation import validated
from tiecast.errors import InputError, TiecastError

Command = Callable[..., None]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Cores = Annotated[int | None, typer.Option(min=1, help="How many cores to use; all by default.")]
Seed = Annotated[int, typer.Option(min=0, help="Fixes every random choice.")]


def command(app: typer.Typer, example: str) -> Callable[[Command], Command]:
    """Register a command that fails with one message: exit 2 for bad input, and 1 for a failed run."""

    def register(work: Command) -> Command:
        @wraps(work)
        def guarded(**arguments: Any) -> None:
            try:
                work(**arguments)
            except (TiecastError, OSError) as error:
                typer.echo(f"Error: {error}", err=True)
                raise typer.Exit(2 if isinstance(error, InputError) else 1) from None

        return app.command(epilog=f"\b\nExample:\n  {example}")(guarded)

    return register


def with_input_options(work: Command) -> Command:
    """Replace the parameter `files` by EDGES and an option for each other field of `InputSettings`."""

    @wraps(work)
    def gathered(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in InputSettings.model_fields}
        work(
            files=validated(InputSettings, {name: value for name, value in given.items() if value}),
            **arguments,
        )

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = [parameter.replace(kind=keyword) for parameter in inspect.signature(work).parameters.values()][1:]
    # A stable sort that puts the files before the ways to read them.
    names = sorted(InputSettings.model_fields, key=lambda name: name not in InputSettings.__annotations__)
    edges, *options = map(_parameter, names)
    gathered.__signature__ = inspect.Signature([edges, *own, *options])  # type: ignore[attr-defined]
    return gathered


def _parameter(name: str) -> inspect.Parameter:
    field = InputSettings.model_fields[name]
    text = " ".join(str(field.description).split())
    kind: Any = field.annotation
    default, mark = field.default, typer.Option(f"--{name.replace('_', '-')}", help=text)
    if field.is_required():
        default, mark = inspect.Parameter.empty, typer.Argument(help=text)
    elif get_origin(kind) is tuple:
        kind, default = list[str] | None, None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, mark]
    )
