"""Printing lines, JSON, notes and progress, so that users' text stays text."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from refmap.terminal import console, printable

from ..documents import json_bytes
from ..progress import Progress, quietly


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line))


def print_json(document: object) -> None:
    click.echo(json_bytes(document), nl=False)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """One line of progress on stderr, on a terminal only."""
    if not sys.stderr.isatty():
        yield quietly
        return
    from rich.text import Text

    with console(stderr=True).status("starting") as status:
        yield lambda message: status.update(Text(printable(message)))


def print_note(message: str) -> None:
    click.echo(f"refmap: {printable(message)}", err=True)
