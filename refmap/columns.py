"""Text in columns, for a terminal."""

import unicodedata
from collections.abc import Iterator


def width_on_screen(text: str) -> int:
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )


def aligned(rows: list[list[str]], sides: str) -> Iterator[str]:
    """Plain columns: importing a library to draw them would take longer than most evaluations."""
    widths = [max(map(width_on_screen, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            f"{cell:{side}{width + len(cell) - width_on_screen(cell)}}"
            for cell, side, width in zip(row, sides, widths, strict=True)
        )
        yield "  ".join(cells).rstrip()
