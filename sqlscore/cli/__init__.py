"""The command line: each command parses, calls one public function and prints."""

import logging
import os
import signal
import sys
import time
from importlib import import_module

import click

from sqlscore import __version__
from sqlscore.errors import SqlscoreError, log, masked, suggest

# Each command's module, and its name there.
COMMANDS = {
    "fit": "fitting:fit",
    "bin": "fitting:bin_",
    "init": "fitting:init",
    "refit": "fitting:refit",
    "calibrate": "fitting:calibrate",
    "compare": "compare:compare",
    "import": "importing:import_",
    "show": "scoring:show",
    "score": "scoring:score",
    "export": "scoring:export",
    "verify": "verify:verify",
    "validate": "validation:validate",
    "monitor": "validation:monitor",
}
QUIET_SECONDS = 2  # quick work shows no progress


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise click.UsageError(f"Unknown command {cmd_name!r}. {suggest(cmd_name, COMMANDS)}")
        module, name = COMMANDS[cmd_name].split(":")
        return getattr(import_module(f"sqlscore.cli.{module}"), name)


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sqlscore")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Credit scorecards fitted, scored and proven in SQL."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())


class Notices(logging.Handler):
    """Warnings, and the progress of long work, on standard error."""

    def __init__(self) -> None:
        super().__init__()
        self.start = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        seconds = time.monotonic() - self.start
        if record.levelno >= logging.WARNING:
            click.echo(f"Note: {record.getMessage()}", err=True)
        elif seconds > QUIET_SECONDS * (1 if sys.stderr.isatty() else 5):
            click.echo(f"[{seconds:4.0f} s] {record.getMessage()}", err=True)


def main(arguments: list[str] | None = None) -> None:
    notices = Notices()
    log.setLevel(logging.INFO)
    log.addHandler(notices)
    # A kill then unwinds like Ctrl-C: queries are cancelled and scratch files removed.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(_run(arguments))
    finally:
        signal.signal(signal.SIGTERM, before)
        log.removeHandler(notices)


def _run(arguments: list[str] | None) -> int:
    try:
        with cli.make_context("sqlscore", sys.argv[1:] if arguments is None else list(arguments)) as context:
            cli.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        return _fail(f"{error.format_message()} See --help.", 2)
    except SqlscoreError as error:
        return _fail(str(error), 2)
    except KeyboardInterrupt:
        return _fail("Interrupted. Nothing was left half-written.", 130)
    except MemoryError:
        return _fail("Out of memory. Give --memory-limit, or use fewer columns.", 2)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # else Python reports it again on exit
        return 0 if isinstance(error, BrokenPipeError) else _fail(f"{error}. Check the disk and its rights.", 2)
    return 0


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {' '.join(masked(message).splitlines())}", err=True)
    return status
