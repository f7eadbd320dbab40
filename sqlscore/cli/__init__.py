"""The command line as a process: its notices, signals, errors and exit status."""

import io
import logging
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from sqlscore.cli.commands import cli
from sqlscore.errors import SqlscoreError, log, masked

QUIET_SECONDS = 2  # quick work shows no progress
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]


class Notices(logging.Handler):
    """Warnings, and the progress of long work, on standard error."""

    def __init__(self) -> None:
        super().__init__()
        self.start = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        seconds = time.monotonic() - self.start
        if hasattr(record, "finding"):  # the command's summary prints a card's findings
            return
        if record.levelno >= logging.WARNING:
            click.echo(f"Note: {record.getMessage()}", err=True)
        elif seconds > QUIET_SECONDS * (1 if sys.stderr.isatty() else 5):
            click.echo(f"[{seconds:4.0f} s] {record.getMessage()}", err=True)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # piped output is UTF-8 whatever the locale, as files are
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    notices = Notices()
    log.setLevel(logging.INFO)
    log.addHandler(notices)
    try:
        with _stopping_cleanly():
            sys.exit(_run(arguments))
    finally:
        log.removeHandler(notices)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """A kill or a closed terminal unwinds like Ctrl-C: queries are cancelled and scratch files removed."""
    # A signal that the caller ignores, as nohup does SIGHUP, stays ignored.
    handled = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]

    def stop(_number: int, _frame: object) -> None:
        for number in handled:  # a closing terminal sends SIGHUP twice, and the second would cut the clean-up short
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    before = {number: signal.signal(number, stop) for number in handled}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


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
    with suppress(OSError):  # the terminal may be gone
        click.echo(f"Error: {' '.join(masked(message).splitlines())}", err=True)
    return status
