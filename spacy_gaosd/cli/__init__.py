"""The `gaosd` command. Each subcommand imports its own libraries, so that --help is quick."""

import sys

import typer

from ..errors import InputError
from .adapt import adapt
from .analyse import analyse
from .assets import assets
from .audit import audit
from .benchmark import benchmark
from .calibrate import calibrate
from .check_reward import check_reward
from .convert import convert
from .distil import distil
from .experiment import experiment
from .hold_out import hold_out
from .measure import measure
from .prepare import prepare
from .prepare_detector import prepare_detector
from .quantize import quantize
from .scan import scan
from .tabulate import tabulate
from .threshold import threshold
from .train import train

app = typer.Typer(
    help="Find the words that make comments offensive, and train pipelines that do.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(scan)
app.command()(calibrate)
app.command()(audit)
app.command()(convert)
app.command()(adapt)
app.command()(assets)
app.command()(hold_out)
app.command()(prepare)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(train)
app.command()(threshold)
app.command()(measure)
app.command()(distil)
app.command()(quantize)
app.command()(benchmark)
app.command()(check_reward)
app.command()(experiment)
app.command()(tabulate)
app.command()(prepare_detector)
app.add_typer(analyse, name="analyse")


def main() -> None:
    try:
        app(prog_name="gaosd")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}." if error.filename else error
        sys.exit(f"Error: {cause}")
