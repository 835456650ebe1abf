"""The `gaosd` command. Each subcommand imports its own libraries, so that --help is quick."""

import configparser
import os
import re
import signal
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import groupby
from typing import Any

import typer
from catalogue import RegistryError
from confection import ConfigValidationError
from typer.core import TyperGroup

from ..core.errors import InputError, require_full_install
from ..core.messages import escape_controls
from . import corpora, moderation, research, training


class _ByAudience(TyperGroup):
    def format_commands(self, context: Any, formatter: Any) -> None:
        commands: Iterable[Any] = self.commands.values()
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


_MODERATING, _TRAINING, _RESEARCH = "For moderating", "For training", "For checking the papers"

app = typer.Typer(
    cls=_ByAudience,
    help="Find the words that make comments offensive, and train pipelines that do.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_AUDIENCES = {moderation: _MODERATING, corpora: _TRAINING, training: _TRAINING, research: _RESEARCH}
for module, audience in _AUDIENCES.items():
    for command in module.COMMANDS:
        takes_overrides = command is training.train
        extra = dict.fromkeys(["allow_extra_args", "ignore_unknown_options"], takes_overrides)
        variables = {"auto_envvar_prefix": "GAOSD"} if command is moderation.serve else {}
        run = _in_full_install(command) if audience == _TRAINING else command
        app.command(rich_help_panel=audience, context_settings=extra | variables)(run)
app.add_typer(research.analyse, name="analyse", rich_help_panel=_RESEARCH)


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
