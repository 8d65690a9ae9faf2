"""The command line. A command's module is imported only when that command runs."""

import gc
import io
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

import click

from .engine.cores import on_every_core
from .errors import CannotRun
from .terminal import printable

COULD_NOT_RUN = 2
INTERRUPTED = 130


class Entry(NamedTuple):
    module: str  # holds a click command named `command`
    summary: str


COMMANDS = {
    "evaluate": Entry("refmap.commands.evaluate", "Compute mAP from ground truth and detections."),
    "explain": Entry("refmap.commands.explain", "Show every step behind the number."),
    "report": Entry("refmap.commands.report", "Compare models, with intervals, errors and tables."),
}


def import_numpy_quickly() -> None:
    """Without BLAS threads, which would only spin: refmap multiplies no matrices."""
    is_chosen = "OPENBLAS_NUM_THREADS" in os.environ
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    import_module(".api", __package__)
    gc.freeze()  # modules last to the end, so the collector need never visit them
    gc.set_threshold(200_000)  # a file's polygons are that many lists, and none is garbage
    gc.enable()
    if not is_chosen:  # an evaluator's process must not inherit it
        del os.environ["OPENBLAS_NUM_THREADS"]


def stop_for(error: OSError | MemoryError) -> NoReturn:
    if isinstance(error, MemoryError):
        cause = "out of memory"
    else:
        cause = f"cannot use {error.filename}" if error.filename else "cannot write the output"
        cause += f": {error.strerror or error}"
    with suppress(OSError):
        if not isinstance(error, BrokenPipeError):  # whoever closed the pipe has read enough
            click.echo(printable(f"refmap: {cause}"), err=True)
    with suppress(OSError, AttributeError):  # or Python would try the output again as it exits
        sys.stdout.close()
    sys.exit(COULD_NOT_RUN)


class Commands(click.Group):
    def __init__(self, entries: Mapping[str, Entry], **settings: Any) -> None:
        super().__init__(context_settings={"help_option_names": ["-h", "--help"]}, **settings)
        self.entries = entries

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.entries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.entries:
            return None
        if "numpy" not in sys.modules:
            import_numpy_quickly()
        command: click.Command = import_module(self.entries[cmd_name].module).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, entry.summary) for name, entry in self.entries.items()])

    def main(self, *arguments: Any, **settings: Any) -> Any:
        """Neither a stream's encoding nor a full disk may end in status 1, "fell short"."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            try:
                return super().main(*arguments, **settings)
            finally:
                if sys.stdout and not sys.stdout.closed:
                    sys.stdout.flush()
        except (OSError, MemoryError) as error:
            stop_for(error)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with on_every_core():
                return super().invoke(ctx)
        except CannotRun as error:
            for line in (f"refmap: {error}", *error.details):
                click.echo(printable(line), err=True)
            ctx.exit(COULD_NOT_RUN)
        except BrokenPipeError as error:  # click would exit with 1
            stop_for(error)
        except KeyboardInterrupt:  # click would exit with 1, which here means "fell short"
            click.echo("refmap: interrupted", err=True)
            ctx.exit(INTERRUPTED)
