"""What `refmap identify` prints."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from refmap.plain_text import aligned, counted

from ..deviations import CATALOGUE
from ..identification.findings import Identification, Way
from .text import indented

MOST_FITS = 12


def identification_lines(found: Identification) -> Iterator[str]:
    if not found.fits:
        yield f"Nothing fits: none of {found.tried} ways gives {found.reported}. The nearest:"
        yield from way_lines(found.nearest)
        yield "It may come from other files, from several mistakes at once, or from an unknown one."
    else:
        yield f"{found.reported} is consistent with, simplest first:"
        yield from way_lines(found.fits[:MOST_FITS])
        if len(found.fits) > MOST_FITS:
            yield f"  and {len(found.fits) - MOST_FITS} more (--json lists them)"
        if found.conclusion == "too-few-digits":
            yield "The digits are too few to tell these apart: ask for more."
        yield from paragraph(
            f"That certifies nothing: {found.tried} ways were tried, and one can fit by chance. "
            "To test the code itself, use refmap certify."
        )
    yield from names(
        "move the first of these by less than the digits show", found.within_the_digits
    )
    yield from names("this data cannot expose in the first of these", found.not_exposed)
    if found.not_tried:
        yield from paragraph(f"Not tried, as too slow on this data: {'; '.join(found.not_tried)}.")


def way_lines(ways: Sequence[Way]) -> Iterator[str]:
    rows = [
        [f"{way.value:.7f}", way.description + " (if cut, not rounded)" * way.is_cut]
        for way in ways
    ]
    for way, line in zip(ways, aligned(rows, "><"), strict=True):
        yield f"  {line}"
        if len(way.deviations) == 1 and not way.evaluator:
            name, _, value = way.deviations[0].partition("=")
            yield from indented(wrap(CATALOGUE[name].mistake.format(value), 86), 13)


def names(what: str, mistakes: Sequence[str]) -> Iterator[str]:
    if mistakes:
        yield ""
        yield f"{counted(len(mistakes), 'known mistake')} that {what}:"
        yield from indented(paragraph(", ".join(mistakes)))


def paragraph(text: str) -> list[str]:
    return wrap(text, 96, break_on_hyphens=False)
