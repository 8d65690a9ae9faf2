"""The rows of an oriented case. Each has `poly`, which is scored, and the `bbox` around it."""

from collections.abc import Sequence
from typing import Any

Json = dict[str, Any]
Numbers = Sequence[float]


def corners_of(poly: Numbers) -> list[tuple[float, float]]:
    return list(zip(poly[::2], poly[1::2], strict=True))


def upright(box: Numbers) -> list[float]:
    x, y, width, height = box
    return [x, y, x + width, y, x + width, y + height, x, y + height]


def extent(poly: Numbers) -> list[float]:
    left, top = min(poly[::2]), min(poly[1::2])
    return [left, top, max(poly[::2]) - left, max(poly[1::2]) - top]


def area_of(poly: Numbers) -> float:
    x1, y1, x2, y2, x3, y3, x4, y4 = poly
    return abs((x3 - x1) * (y4 - y2) - (x4 - x2) * (y3 - y1)) / 2


def is_rectangle(poly: Numbers) -> bool:
    """Its diagonals share their middle and their length, up to rounding."""
    x1, y1, x2, y2, x3, y3, x4, y4 = poly
    first, second = abs(complex(x3 - x1, y3 - y1)), abs(complex(x4 - x2, y4 - y2))
    apart = abs(complex(x1 + x3 - x2 - x4, y1 + y3 - y2 - y4))
    return apart + abs(first - second) <= 1e-9 * first


def oriented(row: Json) -> Json:
    """With whichever of the two keys it lacks."""
    if "poly" in row:
        return {"bbox": extent(row["poly"])} | row
    return row | {"poly": upright(row["bbox"])}


def with_poly(row: Json, poly: Numbers) -> Json:
    """An area that was the quadrilateral's own follows it."""
    follows = row.get("area") == area_of(row["poly"])
    changed = row | {"bbox": extent(poly), "poly": list(poly)}
    return changed | {"area": area_of(poly)} if follows else changed


def stretched_to(row: Json, box: Numbers) -> Json:
    """Moved and scaled, so that this becomes the box around it."""
    old = row["bbox"]
    scales = [box[2 + axis] / old[2 + axis] if old[2 + axis] else 1 for axis in (0, 1)]
    scales = [1 if each == 1 else each for each in scales]  # whole numbers stay whole
    poly = [box[at % 2] + (v - old[at % 2]) * scales[at % 2] for at, v in enumerate(row["poly"])]
    return with_poly(row, poly)
