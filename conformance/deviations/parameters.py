"""Parameters that can be bisected, each with inputs that tell two neighbouring values apart."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ..cases.case import Row
from .record import Parameter


def row(x: float, y: float, **more: Any) -> Row:
    return {"image_id": 1, "category_id": 1, "bbox": [x, y, 40, 40], **more}


def one_hit_scored_between(low: float, high: float) -> tuple[list[Row], list[Row]]:
    score = low if high == just_above(low) else (low + high) / 2
    return [row(8, 8)], [row(8, 8, score=score)]


def one_hit_after_misses(
    place: Callable[[int], dict[str, int]], low: float, high: float
) -> tuple[list[Row], list[Row]]:
    """The hit is the first detection that the lower cap cuts."""
    misses = [
        row(100 + index % 480, 100 + index // 480, score=0.96875 - index / 2**17, **place(index))
        for index in range(int(low))
    ]
    return [row(8, 8)], [*misses, row(8, 8, score=0.75)]


def beside_the_hit(index: int) -> dict[str, int]:
    return {}


def in_another_class(index: int) -> dict[str, int]:
    return {"category_id": 2}


def in_other_images(index: int) -> dict[str, int]:
    return {"image_id": 2 + index // 10}


def just_above(score: float) -> float:
    return math.nextafter(score, math.inf)


def just_below(bound: float) -> float:
    return math.nextafter(bound, -math.inf)


def spell_score(score: float) -> str:
    rounded = round(score, 12)
    return f"{rounded:g}" if rounded == score else f"or at {rounded:g}"


SCORES = (0.0, 1e-8, 1e-6, 1e-5, 1e-4, 5e-4, *(step / 1000 for step in range(1, 1000)))
LEAST_SCORE = Parameter(
    common=(0.5, 0.05, 0.25, 0.001, 0.01, 0.1, 0.7, just_above(0), 0.0),
    others=(*SCORES, *map(just_above, SCORES)),
    separate=one_hit_scored_between,
    spell=spell_score,
)


def most_detections(place: Callable[[int], dict[str, int]], *common: int) -> Parameter:
    others = (*range(1, 1101), 1500, 2000, 2047, 2048, 3000, 4095, 4096, 5000, 8192, 10000)
    return Parameter(common, others, separate=partial(one_hit_after_misses, place))
