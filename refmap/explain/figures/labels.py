"""Labels for boxes, each in the nearest place where it covers no other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

MOST_ROWS, MOST_COLUMNS = 30, 4  # that a label may move, each way
GAP = 3  # pixels


class Label(NamedTuple):
    text: str
    box: tuple[float, float, float, float]  # x, y, width, height
    colour: str
    is_above: bool  # its box, if there is room


def write_labels(axes: Axes, labels: Sequence[Label]) -> None:
    """A label that had to move gets a line to its box's corner."""
    taken: list[Bbox] = []
    to_data = axes.transData.inverted()
    for text, (x, y, _, height), colour, is_above in labels:
        corner = x, y if is_above else y + height
        backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0.5}
        written = axes.text(
            *corner, text, va="bottom", color=colour, fontsize=7, zorder=4, bbox=backing
        )
        own = written.get_window_extent()
        own = own.translated(0, GAP if is_above else -GAP - own.height)
        free = (
            each
            for each in places(own, axes.bbox.padded(own.height + GAP))
            if not each.padded(GAP / 2).count_overlaps(taken)
        )
        place = next(free, own)
        taken.append(place)
        written.set_position(to_data.transform(place.p0).tolist())
        if place.bounds != own.bounds:
            end = to_data.transform((place.x0, (place.y0 + place.y1) / 2))
            line = zip(corner, end, strict=True)
            axes.plot(*line, color=colour, lw=0.5, zorder=3, scalex=False, scaley=False)


def places(own: Bbox, room: Bbox) -> Iterator[Bbox]:
    """Nearest first, and all within the room."""
    moves = [
        (column * own.width / 2, row * (own.height + GAP))
        for column in range(-MOST_COLUMNS, MOST_COLUMNS + 1)
        for row in range(-MOST_ROWS, MOST_ROWS + 1)
    ]
    for across, up in sorted(moves, key=lambda move: move[0] ** 2 + move[1] ** 2):
        place = own.translated(across, up)
        if room.contains(*place.p0) and room.contains(*place.p1):
            yield place
