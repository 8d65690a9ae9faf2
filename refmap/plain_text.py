"""Numbers, nouns and columns as plain text."""

import unicodedata
from collections.abc import Iterator


def decimal(value: float | None, places: int = 6) -> str:
    return "n/a" if value is None else f"{value:.{places}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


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
