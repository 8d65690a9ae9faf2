"""Numbers, names and tables as plain text."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from ..terminal import printable

GAP = "  "
SHORTEST_NAME = 9


def screen_width() -> int:
    """A pipe or a file has no edge, so names stay whole there."""
    return shutil.get_terminal_size(fallback=(sys.maxsize, 24)).columns


def prose(text: str, indent: str = "") -> list[str]:
    width = min(screen_width(), 80)
    return textwrap.wrap(
        printable(text),
        width,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def decimal(value: float | None, places: int = 6) -> str:
    return "n/a" if value is None else f"{value:.{places}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def where(iou: float, size: str, confidence: float | None = None) -> str:
    parts = [f"IoU {iou:g}"]
    if size != "all":
        parts.append(f"size {size}")
    if confidence is not None:
        parts.append(f"scores from {confidence}")
    return ", ".join(parts)


def shortened(name: str, width: int) -> str:
    """Cut in the middle, and mostly keeping the end, where file names differ."""
    text = shown = printable(name)
    kept = min(len(text), width)
    while cell_len(shown) > width:
        kept -= 1
        shown = f"{text[: kept // 3]}…{text[len(text) - (kept - kept // 3) :]}"
    return shown


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """A heading led by < aligns left. One led by ~ does too, and its names give way to fit."""
    titles = [title.lstrip("<~") for title in header]
    cells = [titles, *([printable("-" if cell is None else cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    excess = sum(widths) + len(GAP) * (len(widths) - 1) - screen_width()
    for index, title in enumerate(header):
        if title.startswith("~") and excess > 0:
            widths[index] = min(widths[index], max(widths[index] - excess, SHORTEST_NAME))

    def aligned(cell: str, title: str, width: int) -> str:
        cell = shortened(cell, width) if title.startswith("~") else cell
        padding = " " * (width - cell_len(cell))
        return cell + padding if title.startswith(("<", "~")) else padding + cell

    return [GAP.join(map(aligned, row, header, widths)).rstrip() for row in cells]


def left_out(total: int, limit: int | None, noun: str = "row") -> list[str]:
    if limit is None or total <= limit:
        return []
    return [f"... {counted(total - limit, 'more ' + noun)}: use --rows N, or --csv FOLDER for all"]
