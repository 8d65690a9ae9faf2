"""Lines that keep to the terminal's width, and that may carry a colour."""

import shutil
from collections.abc import Iterable, Iterator
from textwrap import wrap

from refmap.terminal import printable

NARROWEST, WIDEST = 40, 120
ELSEWHERE = 100  # in a pipe or a file


class Styled(str):
    """A line that is bold or coloured on a terminal, and plain text anywhere else."""

    colour: str | None = None
    is_bold = False


def styled(lines: Iterable[str], colour: str | None = None, *, bold: bool = False) -> list[str]:
    made = list(map(Styled, lines))
    for line in made:
        line.colour, line.is_bold = colour, bold
    return list(made)


def width() -> int:
    return min(max(shutil.get_terminal_size((ELSEWHERE, 0)).columns, NARROWEST), WIDEST)


def paragraph(text: str, lead: str = "", hang: int | None = None) -> list[str]:
    """`lead` starts the first line, and the others start where it ends, or at `hang`."""
    rest = " " * (len(lead) if hang is None else hang)
    lines = wrap(
        printable(text),
        width(),
        initial_indent=lead,
        subsequent_indent=rest,
        break_on_hyphens=False,
        break_long_words=False,  # a path or a hash must stay whole
    )
    return lines or [lead.rstrip()]


def headline(text: str) -> list[str]:
    """In a pipe or a file it stays on one line, for scripts to search and people to quote."""
    return paragraph(text) if shutil.get_terminal_size((0, 0)).columns else [printable(text)]


def fitted(lines: Iterable[str]) -> Iterator[str]:
    """Any line that is too long goes on below, a little further in."""
    for line in lines:
        if len(printable(line)) <= width():
            yield line
        else:
            depth = len(line) - len(line.lstrip())
            yield from paragraph(line.lstrip(), " " * depth, depth + 2 if depth else 0)
