"""Printing lines, JSON, notes and progress, so that users' text stays text."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from refmap.terminal import console, printable

from ..documents import json_bytes
from ..progress import Progress, quietly
from .layout import Styled


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        text = printable(line)
        if isinstance(line, Styled) and not os.environ.get("NO_COLOR"):
            text = click.style(text, fg=line.colour, bold=line.is_bold)
        click.echo(text)  # which drops the styles unless it writes to a terminal


def print_json(document: object) -> None:
    click.echo(json_bytes(document), nl=False)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """One line of progress on stderr, on a terminal only.

    No thread redraws it, since work is shared among the cores only by a process that has none.
    """
    if not sys.stderr.isatty():
        yield quietly
        return
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner, owner = Spinner("dots", "starting", style="status.spinner"), os.getpid()

    def show(message: str) -> None:
        if os.getpid() == owner:  # and not a process that shares the work
            spinner.update(text=Text(printable(message)))
            line.refresh()

    with Live(spinner, console=console(stderr=True), auto_refresh=False, transient=True) as line:
        yield show


def print_note(message: str) -> None:
    click.echo(f"refmap: {printable(message)}", err=True)
