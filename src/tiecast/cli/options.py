"""What the commands share: their options, and how they fail."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer
from typer.core import TyperCommand

from tiecast.config.inputs import InputSettings
from tiecast.config.validation import validated
from tiecast.errors import InputError, TiecastError

Command = Callable[..., None]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Cores = Annotated[int | None, typer.Option(min=1, help="How many cores to use; all by default.")]
Seed = Annotated[int, typer.Option(min=0, help="Fixes every random choice.")]


class _PassesOn(TyperCommand):
    """Sets aside what follows `--`, which would otherwise count as more EDGES."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["extra"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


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

        parser = _PassesOn if getattr(work, "passes_on", False) else TyperCommand
        return app.command(cls=parser, epilog=f"\b\nExample:\n  {example}")(guarded)

    return register


def with_input_options(work: Command) -> Command:
    """Replace the parameter `files` by EDGES... and an option for each other field of `InputSettings`.

    A parameter `extra` gets whatever follows `--`.
    """
    keyword = inspect.Parameter.KEYWORD_ONLY
    own = {name: each.replace(kind=keyword) for name, each in inspect.signature(work).parameters.items()}
    passes_on = own.pop("extra", None) is not None

    @wraps(work)
    def gathered(context: typer.Context, **arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in InputSettings.model_fields}
        files = validated(InputSettings, {name: value for name, value in given.items() if value is not None})
        work(files=files, **arguments, **({"extra": context.meta["extra"]} if passes_on else {}))

    # A stable sort that puts the files before the ways to read them.
    names = sorted(InputSettings.model_fields, key=lambda name: name not in InputSettings.__annotations__)
    own["files"], *options = map(_parameter, names)
    context = inspect.Parameter("context", keyword, annotation=typer.Context)
    signature = inspect.Signature([context, *own.values(), *options])
    vars(gathered).update(__signature__=signature, passes_on=passes_on)
    return gathered


def _parameter(name: str) -> inspect.Parameter:
    field = InputSettings.model_fields[name]
    text = " ".join(str(field.description).split())
    flag = "--relation" if name == "relations" else f"--{name.replace('_', '-')}"
    kind: Any = field.annotation
    default, mark = field.default, typer.Option(flag, help=text)
    if field.is_required():
        kind, default, mark = list[Path], inspect.Parameter.empty, typer.Argument(help=text)
    elif get_origin(kind) is tuple:
        kind, default = list[str] | None, None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, mark]
    )
