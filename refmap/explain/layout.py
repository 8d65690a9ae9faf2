"""Numbers, names and tables as plain text."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

from ..plain_text import aligned, counted, width_on_screen
from ..terminal import printable

GAP = 2  # between columns
SHORTEST_NAME = 9


def screen_width() -> int:
    """A pipe or a file has no edge, so names stay whole there."""
    return shutil.get_terminal_size(fallback=(sys.maxsize, 24)).columns


def prose(text: str, indent: str = "") -> list[str]:
    text, width = printable(text), min(screen_width(), 80)
    # textwrap takes wide characters for narrow ones.
    wide_characters = max(width_on_screen(text) - len(text), 0)
    return textwrap.wrap(
        text,
        width - min(wide_characters, width // 2),
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def where(iou: float, size: str, confidence: float | None = None) -> str:
    parts = [f"IoU {iou:g}"]
    if size != "all":
        parts.append(f"size {size}")
    if confidence is not None:
        parts.append(f"scores from {confidence}")
    return ", ".join(parts)


def over(thresholds: Sequence[float], size: str) -> str:
    """Which AP a mean over these thresholds is."""
    if len(thresholds) == 1:
        return f"at {where(thresholds[0], size)}"
    span = f"{len(thresholds)} IoU thresholds from {min(thresholds):g} to {max(thresholds):g}"
    return f"averaged over {span}" + (f", size {size}" if size != "all" else "")


def shortened(name: str, width: int) -> str:
    """Cut in the middle, and mostly keeping the end, where file names differ."""
    text = shown = printable(name)
    kept = min(len(text), width)
    while width_on_screen(shown) > width:
        kept -= 1
        shown = f"{text[: kept // 3]}…{text[len(text) - (kept - kept // 3) :]}"
    return shown


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """A heading led by < aligns left. One led by ~ does too, and its names give way to fit."""
    titles = [title.lstrip("<~") for title in header]
    cells = [titles, *([printable("-" if cell is None else cell) for cell in row] for row in rows)]
    widths = [max(map(width_on_screen, column)) for column in zip(*cells, strict=True)]
    excess = sum(widths) + GAP * (len(widths) - 1) - screen_width()
    for index, title in enumerate(header):
        if title.startswith("~") and excess > 0:
            for row in cells:
                row[index] = shortened(row[index], max(widths[index] - excess, SHORTEST_NAME))
    return list(aligned(cells, "".join("<" if title[0] in "<~" else ">" for title in header)))


def left_out(total: int, limit: int | None, noun: str = "row") -> list[str]:
    if limit is None or total <= limit:
        return []
    return [f"... {counted(total - limit, 'more ' + noun)}: use --rows N, or --csv FOLDER for all"]
