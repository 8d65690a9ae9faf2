"""What `refmap identify` prints: the gap, the likeliest way to it, and then the others."""

from collections.abc import Iterator, Sequence

from refmap.plain_text import aligned, counted, decimal

from ..identification.record import Identification, Way
from .layout import paragraph, styled

MOST_OTHERS, MOST_STEPS = 3, 4
LEAST_STEP = 0.005  # points
DOUBTS = {
    "mistake": "That is a rare way, so it may fit by chance.",
    "tuned": "That value was chosen because it fits, as some value often does.",
}


def identification_lines(found: Identification, is_verbose: bool = False) -> Iterator[str]:
    yield from gap_lines(found)
    yield ""
    if not found.fits:
        yield from styled(paragraph(f"Nothing fits: none of {found.tried:,} ways."), bold=True)
        yield from ways_under("The nearest:", found.nearest)
        yield ""
        yield from paragraph(
            "The numbers may come from other files, such as detections saved after another "
            "cut-off or with fewer digits, or from several mistakes at once."
        )
    else:
        yield from likeliest_lines(found)
        yield from ways_under("A far commoner way only just misses:", found.nearest)
        yield from other_lines(found, is_verbose)
        yield from ("", *paragraph(caution(found)))
    if is_verbose:
        yield from names("move the likeliest by less than the digits show", found.within_the_digits)
        yield from names("this data cannot expose", found.not_exposed)
        if found.not_tried:
            yield from paragraph(f"Too slow to try on this data: {'; '.join(found.not_tried)}.")


def gap_lines(found: Identification) -> list[str]:
    rows = [
        [
            each.metric,
            decimal(each.official, 4),
            each.reported or "",
            "" if each.points is None else f"{signed(each.points)} points",
        ]
        for each in found.gaps
    ]
    heading, *lines = aligned(
        [["", f"official {found.protocol}", "reported", "gap"], *rows], "<>>>"
    )
    return [*styled([heading], bold=True), *lines]


def signed(points: float) -> str:
    return f"{round(points, 2) + 0.0:+.2f}"  # adding 0.0 turns −0.0 into 0.0


def likeliest_lines(found: Identification) -> Iterator[str]:
    best = found.fits[0]
    is_official = best.kind == "official" and best.protocol == found.protocol
    name = short_name(best, found.protocol)
    name = f"the official rules ({name})" if best.kind == "official" else name
    colour = "green" if is_official else "yellow"
    yield from styled(paragraph(name, "Likeliest: "), colour, bold=True)
    values = ", ".join(f"{metric} {value:.6f}" for metric, value in best.values.items())
    steps = [step for step in found.steps[:MOST_STEPS] if abs(step.points) >= LEAST_STEP]
    why = f" The gap in {best.metric}, in points:" if steps else ""
    yield from paragraph(
        f"It gives {values}{proviso(best)}. {DOUBTS.get(best.kind, '')}".strip() + why
    )
    for step in steps:
        yield from paragraph(step.what, f"{signed(step.points):>8}  ")


def other_lines(found: Identification, is_verbose: bool) -> Iterator[str]:
    best, *others = found.fits
    if is_verbose:
        yield from ways_under("Also consistent with, likeliest first:", others)
        return
    alike = [way for way in others if is_named(way) and way.values.keys() == best.values.keys()]
    rivals = [way for way in others if way not in alike and way.values != best.values]
    if alike:
        titles = dict.fromkeys(short_name(way, best.protocol) for way in alike)
        yield from ("", *paragraph(f"These fit too: {'; '.join(titles)}."))
    yield from ways_under("Less likely, but consistent with the numbers:", rivals[:MOST_OTHERS])
    if len(rivals) > MOST_OTHERS:
        yield f"  and {len(rivals) - MOST_OTHERS:,} more"


def proviso(way: Way) -> str:
    if way.needs_tie_order:
        return " (it fits with tied scores in another order, as its sort allows)"
    return " (it fits if cut short, not rounded)" * way.is_cut


def is_named(way: Way) -> bool:
    """It is a known evaluator as it comes, with no setting changed."""
    return bool(way.title) and way.kind not in ("usual-choice", "setting")


def short_name(way: Way, protocol: str) -> str:
    if not (way.title and is_named(way)):
        return way.description
    return way.title if way.protocol == protocol else f"{way.title} ({way.protocol})"


def ways_under(heading: str, ways: Sequence[Way]) -> Iterator[str]:
    if ways:
        yield from ("", heading)
    for way in ways:
        values = " ".join(f"{value:.6f}" for value in list(way.values.values())[:2])
        yield from paragraph(way.description + proviso(way), f"  {values}  ")


def caution(found: Identification) -> str:
    text = f'A fit means "consistent with", and certifies nothing: {found.tried:,} ways were tried'
    text += "." if found.is_exhaustive else ", and --verbose tries the rarer ones too."
    if found.conclusion == "too-few-digits":
        text += " The digits are too few to rule the others out: give more, or another number."
    return text


def names(what: str, mistakes: Sequence[str]) -> Iterator[str]:
    if mistakes:
        yield from ("", *paragraph(f"{counted(len(mistakes), 'known mistake')} that {what}:"))
        yield from paragraph(", ".join(mistakes), "  ")
