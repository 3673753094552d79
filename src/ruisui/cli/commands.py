"""What every command does alike: its help, --quiet, and the care of the files that it names."""

import inspect
import logging
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option, Typer
from typer.core import TyperArgument, TyperCommand

from ruisui import __version__
from ruisui.cli.options import ModelOutput
from ruisui.cli.output import flush
from ruisui.errors import InputError
from ruisui.progress import log

_OUTPUTS = ("output", "heat_map")  # an export's OUT may stand for several files, so its package sees to it


def group(summary: str, *commands: Callable[..., None]) -> Typer:
    app = Typer(
        help=summary,
        callback=_before_command,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # Without a default for --help, Typer would load pydantic to check it, and a group's help take twice as long.
        context_settings={"help_option_names": ["--help", "-h"], "default_map": {"help": False}},
    )
    for command in commands:
        app.command(cls=_PlainHelp)(_guarded(command))
    return app


def _quieten(wanted: bool) -> None:
    if wanted:
        log.setLevel(logging.WARNING)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"ruisui {__version__}")
        raise Exit


def _before_command(
    quiet: Annotated[bool, Option("--quiet", "-q", callback=_quieten, help="Show only warnings and errors.")] = False,
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The command with --quiet added, its paths checked before it runs, and its outputs named after."""
    own, quiet = inspect.signature(command), inspect.signature(_before_command).parameters["quiet"]
    saves_model = command.__annotations__.get("output") is ModelOutput

    @wraps(command)
    def run(quiet: bool, **given: Any) -> None:
        outputs = [given[name] for name in _OUTPUTS if given.get(name)]
        inputs = {name: _paths(value) for name, value in given.items() if name not in (*_OUTPUTS, "out")}
        _check_paths(outputs, inputs, saves_model)
        try:
            command(**given)
        finally:
            flush()
        for output in outputs:
            log.info(f"Wrote {output} ({output.stat().st_size:,} bytes).")

    vars(run)["__signature__"] = own.replace(parameters=[*own.parameters.values(), quiet])
    return run


def _paths(value: Any) -> list[Path]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, Path)]


def _check_paths(outputs: list[Path], inputs: dict[str, list[Path]], saves_model: bool) -> None:
    if sum(paths.count(Path("-")) for paths in inputs.values()) > 1:
        raise InputError("Standard input (-) is named twice, and can be read only once. Give a file for one of them.")
    for output in outputs:
        from ruisui.files import check_not_input, check_writable

        check_writable(output)
        for name, paths in inputs.items():
            if not (saves_model and name == "vectors"):  # which may be refined, indexed or trained further in place
                for path in paths:
                    check_not_input(output, path)


class _PlainHelp(TyperCommand):
    """Shows each argument as its metavar spells it. Typer would add brackets, dots and Python's names for types."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(name for name, _ in self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = [each.get_help_record(ctx) for each in self.get_params(ctx) if not isinstance(each, TyperArgument)]
        for title, rows in ("Arguments", [row for row in self._arguments() if row[1]]), ("Options", options):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def _arguments(self) -> list[tuple[str, str]]:
        arguments = (each for each in self.params if isinstance(each, TyperArgument))
        return [(each.metavar or str(each.name).upper(), each.help or "") for each in arguments]
