"""The `camels` program: find the command, run it, and turn errors into one line and an exit status."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from camels import COMMANDS, __version__
from camels.errors import CamelsError
from camels.progress import note

STOPPED = 130  # what shells report after Ctrl-C


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Which recommender algorithm should I use on my data? Start with: camels predict ratings.csv"""


def make_app(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name in commands:
        app.command(name)(import_module(f"camels.cli.{name}").command)
    return app


def run(arguments: Sequence[str]) -> int:
    """The exit status: 0 done, 1 failed, 2 bad input or usage."""
    try:
        app = make_app(arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS)
        status = typer.main.get_command(app).main(list(arguments), "camels", standalone_mode=False)
        sys.stdout.flush()
        return _fail("stopped", STOPPED) if status == STOPPED else status or 0
    except KeyboardInterrupt:
        return _fail("stopped", STOPPED)
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        return 1
    except CamelsError as error:
        return _fail(str(error), error.exit_status)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except MemoryError:
        return _fail("out of memory", 1)
    except typer.Abort:
        return _fail("stopped", 1)
    except Exception as error:
        if not hasattr(error, "format_message"):  # typer does not export the class of its usage errors
            raise
        if not arguments:
            print(error.format_message())
            return 2
        return _fail(f"{error.format_message()} (see --help)", 2)


def _fail(message: str, status: int) -> int:
    note(f"camels: {' '.join(message.splitlines())}")
    return status


def main() -> None:
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads would spin while the imports run
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    gc.set_threshold(100_000)  # imports make many objects and little garbage
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed, as some job schedulers leave it
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # reported already; Python would try again at exit, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # spares the collection at exit
    sys.exit(status)
