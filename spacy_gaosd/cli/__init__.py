"""The `gaosd` command. Each subcommand imports its own libraries, so that --help is quick."""

import configparser
import os
import re
import signal
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import groupby
from typing import Annotated, Any

import typer
from catalogue import RegistryError
from confection import ConfigValidationError
from typer.core import TyperGroup

from .. import __version__
from ..core.errors import InputError, require_full_install
from ..core.messages import escape_controls
from . import analysis, benchmarks, corpora, distilling, experiments, moderation, training


class _ByAudience(TyperGroup):
    def format_commands(self, context: Any, formatter: Any) -> None:
        commands: Iterable[Any] = [one for one in self.commands.values() if not one.hidden]
        for title, own in groupby(commands, lambda command: command.rich_help_panel):
            with formatter.section(title):
                formatter.write_dl([(one.name, one.help.partition("\n")[0]) for one in own])

    def resolve_command(self, context: Any, args: list[str]) -> Any:
        """On Windows, `spacy project run` leaves the double quotes around a step's arguments."""
        if getattr(self.commands.get(args[0]), "rich_help_panel", None) != _MODERATING:
            args = [re.sub(r'^"(.*)"$', r"\1", argument) for argument in args]
        return super().resolve_command(context, args)


def _in_full_install(command: Callable) -> Callable:
    @wraps(command)
    def run(**options: Any) -> None:
        require_full_install()
        command(**options)

    return run


_MODERATING, _TRAINING, _STEPS = "For moderating", "For training", "For the project's steps"
_COMMANDS: dict[str, list[Callable]] = {
    _MODERATING: [
        moderation.scan,
        moderation.serve,
        moderation.adapt,
        moderation.calibrate,
        moderation.audit,
        moderation.convert,
    ],
    _TRAINING: [
        training.augment,
        training.train,
        training.threshold,
        distilling.distil,
        distilling.quantize,
        distilling.fit_languages,
    ],
    # `gaosd --help` leaves these out, as project.yml calls them. Each has a --help of its own.
    _STEPS: [
        training.measure,
        distilling.fit_teacher,
        *corpora.COMMANDS,
        *benchmarks.COMMANDS,
        *experiments.COMMANDS,
    ],
}
app = typer.Typer(
    cls=_ByAudience,
    help="Find the words that make comments offensive, and train pipelines that do.",
    epilog="For the training workflows and the benchmarks, run `spacy project run` in the "
    "project's folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for audience, commands in _COMMANDS.items():
    for command in commands:
        takes_overrides = command is training.train
        extra = dict.fromkeys(["allow_extra_args", "ignore_unknown_options"], takes_overrides)
        variables = {"auto_envvar_prefix": "GAOSD"} if command is moderation.serve else {}
        register = app.command(
            rich_help_panel=audience, hidden=audience == _STEPS, context_settings=extra | variables
        )
        register(command if audience == _MODERATING else _in_full_install(command))
app.add_typer(analysis.analyse, name="analyse", hidden=True)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"spacy-gaosd {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Declare the options that come before a command."""


def main() -> None:
    # Its load report lists the pre-training heads that we rightly leave out.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    # Unwinding removes the outputs that are half written.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="gaosd")
    except (InputError, ConfigValidationError, configparser.Error, RegistryError) as error:
        sys.exit(f"Error: {escape_controls(error).strip()}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else error
        sys.exit(f"Error: {escape_controls(cause)}")
    finally:
        signal.signal(signal.SIGTERM, before)
