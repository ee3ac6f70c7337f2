"""The `textcomb` command. Each command imports what is slow only when it runs, so `--help` is instant."""

import atexit
import errno
import gc
import logging
import os
import re
import sys
from importlib import import_module
from itertools import pairwise
from typing import Any

import click

from textcomb.cli.terminal import say
from textcomb_workers import __version__
from textcomb_workers.errors import JobFailed, TextcombError

# Each command, and the module under cli/ that holds a function of its name.
COMMANDS = {
    "run": "run",
    **{name: f"texts.{name}" for name in ("correct", "duplicates", "corpus", "plan")},
    **{name: f"maps.{name}" for name in ("recut", "similar", "assign", "export", "edit", "update")},
    **{name: f"maps.{name}" for name in ("tag", "trends", "serve")},
    **dict.fromkeys(("submit", "fetch", "cancel", "retry", "delete"), "workers.detached"),
    **dict.fromkeys(("status", "jobs"), "workers.status"),
    **dict.fromkeys(("worker", "flower"), "workers.services"),
}
INTERRUPTED = 130
_OWN_PROCESS = "own process"  # the command is no guest of another program, such as a test


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


_MESSAGES = _Messages()


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"textcomb.cli.{COMMANDS[cmd_name]}"), cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Any other error about a misplaced URL would print its password."""
        for before, argument in pairwise(["", *args]):
            if before != "--broker" and re.match(r"rediss?://\S*@", argument):
                raise click.UsageError("A Redis URL goes after --broker, or in TEXTCOMB_BROKER.", ctx)
            if before != "--store" and re.match(r"s3://\S*@", argument):
                raise click.UsageError("An S3 URL goes after --store, or in TEXTCOMB_STORE.", ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Turn errors into one message and an exit code. TEXTCOMB_DEBUG=1 keeps the traceback."""
        logging.getLogger("textcomb").addHandler(_MESSAGES)
        logging.getLogger("textcomb.compiling").setLevel(logging.INFO)
        try:
            if ctx.obj == _OWN_PROCESS and not set(ctx.help_option_names) & set(ctx.args):
                _import_arrow_without_pandas()
            return super().invoke(ctx)
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("TEXTCOMB_DEBUG"):
                raise
            explained = _explained(error)
            say(f"Error: {explained}")
            ctx.exit(explained.exit_code)


def _import_arrow_without_pandas() -> None:
    """Arrow's first array imports pandas, if that is installed, which takes a fifth of a small job's time.

    When that has failed once, Arrow tries again only where it is asked for a pandas object.
    """
    import pyarrow as pa

    class NoPandas:
        def find_spec(self, name: str, *where: Any) -> None:
            if name == "pandas":
                raise ImportError(name)

    sys.meta_path.insert(0, finder := NoPandas())
    pa.array([])
    sys.meta_path.remove(finder)


def _explained(error: Exception) -> TextcombError:
    if isinstance(error, TextcombError):
        return error
    if isinstance(error, MemoryError):
        return JobFailed(
            "This machine ran out of memory. `textcomb plan INPUT` predicts how much a job needs."
        )
    if isinstance(error, OSError) and error.errno in errno.errorcode:
        return JobFailed(f"{error.filename or 'The system refused'}: {error.strerror}.")
    return JobFailed(
        f"{type(error).__name__}: {error}\nThis is a fault in textcomb. TEXTCOMB_DEBUG=1 shows where."
    )


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="textcomb")
def cli() -> None:
    """Clean and correct noisy texts, compare every pair, and draw a labelled map of them.

    \b
    Start with:  textcomb run tickets.csv -o out
    """


def main() -> None:
    # Imports make 300,000 objects that live to the end. Looking through them for garbage, again and again,
    # takes a quarter of a small job's time.
    gc.set_threshold(500_000)
    # Each copy of OpenBLAS would keep the other cores spinning for a while after it is loaded.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    atexit.register(_exit_at_once)  # now, so that it runs after the libraries' own handlers
    try:
        cli(prog_name="textcomb", obj=_OWN_PROCESS)
    except BaseException as ending:
        if not isinstance(ending, SystemExit) or ending.code:
            atexit.unregister(_exit_at_once)
        raise


def _exit_at_once() -> None:
    """After success, spare Python taking every object apart."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    os._exit(0)
