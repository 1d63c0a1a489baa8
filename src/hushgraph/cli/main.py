"""The `hushgraph` command: its list of subcommands, and how it ends."""

import io
import os
import sys
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from hushgraph.cli import budget, evaluate, helper, study
from hushgraph.cli.attack import anticoncentration, attack, bounds, summation
from hushgraph.cli.audit import audit
from hushgraph.cli.count import count
from hushgraph.cli.cuts import release, table
from hushgraph.cli.evaluate import synthetic
from hushgraph.cli.evaluate_cuts import cuts
from hushgraph.cli.evaluate_study import evaluate_study
from hushgraph.cli.example import example
from hushgraph.cli.inspect import inspect
from hushgraph.cli.join import join
from hushgraph.cli.query import query
from hushgraph.cli.report import report
from hushgraph.cli.summary import summary
from hushgraph.cli.synthesize import synthesize
from hushgraph.errors import InputError

app = typer.Typer(
    help="Publish facts about a sensitive graph without exposing any one tie.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback with local variables would print true ties.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("hushgraph", version("hushgraph"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


app.command()(example)
app.command()(inspect)
app.command()(count)
app.command()(summary)
app.command()(report)
app.command()(table)
app.command()(synthesize)
app.command()(release)
app.command()(query)
app.command()(attack)
app.command()(audit)
evaluate.app.command()(cuts)
evaluate.app.command("study")(evaluate_study)
evaluate.app.command()(synthetic)
evaluate.app.command()(bounds)
evaluate.app.command()(summation)
evaluate.app.command()(anticoncentration)
app.add_typer(evaluate.app, name="evaluate")
app.command()(join)
app.add_typer(study.app, name="study")
app.add_typer(helper.app, name="helper")
app.add_typer(budget.app, name="budget")


def main() -> None:
    """Run the command line. Bad input ends with one message and exit code 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Where the terminal has no ε, a result that is already paid for must still print.
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="hushgraph")
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error}. Check the path, its permissions and the disk.")
    except MemoryError:
        _fail("Out of memory. Free some, or allow more.")


def _fail(message: str) -> NoReturn:
    with suppress(OSError):
        print(f"Error: {message}", file=sys.stderr)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python flushes again on its way out, and would add a complaint and another exit code.
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(2)
