"""Printing to a terminal so that users' text stays text."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console

Step = TypeVar("Step")


def printable(text: object) -> str:
    """One line, with escapes and other control characters spelt out."""
    return "".join(
        character if character.isprintable() else ascii(character)[1:-1] for character in str(text)
    )


def console(*, stderr: bool = False) -> "Console":
    """A console that reads no markup or emoji codes in what it is given."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def with_progress(description: str, steps: Sequence[Step]) -> Iterable[Step]:
    """The steps, behind a progress bar if stderr is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        return steps
    from rich.progress import track

    # Refreshing by itself needs a thread, and a process with threads must not fork.
    bar = console(stderr=True)
    return track(steps, description, auto_refresh=False, console=bar, transient=True)
