"""The other readings of each side's numbers: its layout, its scale, and its score column."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...dataset import Floats, Integers
from ..joining.boxes import as_corner_and_size
from ..options import CONFIDENCE_COLUMNS, PLAIN_LAYOUTS, Side, option, plain_layout
from ..readers.text_rows import box_and_score
from ..table import Table
from .sample import LEAST_DETECTIONS, Doubt, Reading, Sample, evidence, gain_of
from .structure import NEARLY_ALL, are_fractions, share_out_of_place

LAYOUT_WORDS = {
    "xyxy": "corners (x1, y1, x2, y2)",
    "xywh": "x, y, width and height",
    "cxcywh": "centres and sizes",
    "yxyx": "corners with y first",
    "xyhw": "x, y, height and width",
    "yxhw": "y, x, height and width",
    "xxyy": "x1, x2, y1, y2",
}
# Mistakes that no option names: the order that mends each, and the layout that it then has.
MIXED_UP = {
    "xyhw": ((0, 1, 3, 2), "xywh"),
    "yxhw": ((1, 0, 3, 2), "xywh"),
    "xxyy": ((0, 2, 1, 3), "xyxy"),
}


class Other(NamedTuple):
    """Another reading of one side."""

    side: int
    layout: str
    confidence: str | None
    sample: Sample


def doubt(reading: Reading, given: Sample) -> Doubt | None:
    is_few = len(reading.dataset.detections) < LEAST_DETECTIONS
    if is_few and 2 * given.met >= given.most_met:
        return None
    gains = [
        (gain, other)
        for other in (*of_the_detections(reading, given), *of_the_objects(reading, given))
        if (gain := gain_of(other.sample, given))
    ]
    if not gains:
        return None
    gains.sort(key=lambda each: -each[1].sample.fit.sum())
    gain, best = gains[0]
    # With y first on one side, the data cannot say on which.
    rival = next((each for _, each in gains if each.side != best.side), None)
    message = (
        f"{reading.tables[best.side].source}: the boxes look like {described(best, reading)}: "
        f"{evidence(gain, given)} that way; if so, {remedy(best, reading)}"
    )
    if rival:
        message += f"; or for {reading.tables[rival.side].source}, {remedy(rival, reading)}"
    is_certain = gain.is_beyond_chance and not is_few
    return Doubt(message, is_certain or is_out_of_place(reading, given, best))


def is_out_of_place(reading: Reading, given: Sample, other: Other) -> bool:
    """Many boxes cannot be as they are read, and all can in the other reading."""

    def share(sample: Sample) -> float:
        if other.side:
            return share_out_of_place(sample.detection_box, scales(reading)[sample.detection_image])
        return share_out_of_place(sample.object_box, scales(reading)[sample.object_image])

    return share(given) >= 1 / 3 and share(other.sample) == 0


def scales(reading: Reading) -> Floats:
    sizes = reading.dataset.images.sizes
    return sizes if reading.dataset.is_in_pixels else np.ones_like(sizes)


def of_the_objects(reading: Reading, given: Sample) -> Iterator[Other]:
    table, rows = reading.tables[0], reading.dataset.objects.position[given.objects]
    for layout, box in readings(
        reading, 0, table.box[rows], given.object_image, given.detection_box, PLAIN_LAYOUTS
    ):
        if layout != own_layout(table):
            yield Other(0, layout, None, replace(given, object_box=box))


def of_the_detections(reading: Reading, given: Sample) -> Iterator[Other]:
    table, detections = reading.tables[1], reading.dataset.detections
    written = {table.confidence: (given, table.box[detections.position[given.detections]])}
    if table.confidence and reading.sides[1].confidence is None and not has_more_numbers(table):
        [end] = set(CONFIDENCE_COLUMNS) - {table.confidence}
        [rows] = (given.quota[detections.image] > 0).nonzero()
        columns = [detections.score[rows], table.box[detections.position[rows]]]
        box, score = box_and_score(np.column_stack(columns[:: 1 if end == "last" else -1]), end)
        sample = given.with_detections(detections.image[rows], score, box)
        written[end] = sample, sample.detection_box
    layouts = PLAIN_LAYOUTS if given.fits_well else tuple(LAYOUT_WORDS)
    for confidence, (sample, numbers) in written.items():
        for layout, box in readings(
            reading, 1, numbers, sample.detection_image, given.object_box, layouts
        ):
            if (layout, confidence) != (own_layout(table), table.confidence):
                yield Other(1, layout, confidence, replace(sample, detection_box=box))


def has_more_numbers(table: Table) -> bool:
    return table.has_polygons or table.skeleton is not None


def own_layout(table: Table) -> str:
    return "normalised-" * table.is_normalised + plain_layout(table.layout)


def readings(
    reading: Reading,
    side: int,
    numbers: Floats,
    image: Integers,
    other_boxes: Floats,
    layouts: tuple[str, ...],
) -> Iterator[tuple[str, Floats]]:
    """Each layout that no option rules out, and that gives nearly every box a size."""
    table = reading.tables[side]
    if not len(numbers) or table.has_polygons:
        return
    is_settled = reading.sides[side].layout is not None
    is_normalised = table.is_normalised or (
        not is_settled and are_fractions(numbers) and not are_fractions(other_boxes)
    )
    for layout in [plain_layout(table.layout)] if is_settled else layouts:
        order, plain = MIXED_UP.get(layout, (slice(None), layout))
        box = as_corner_and_size(numbers[:, order], plain)
        if np.count_nonzero(np.minimum(box[:, 2], box[:, 3]) >= 0) >= NEARLY_ALL * len(box):
            if is_normalised:
                box = box * np.tile(scales(reading)[image], 2)
            yield "normalised-" * is_normalised + layout, box


def described(other: Other, reading: Reading) -> str:
    table = reading.tables[other.side]
    words = LAYOUT_WORDS[plain_layout(other.layout)]
    if other.layout.startswith("normalised-"):
        words = f"normalised {words}"
    if other.confidence != table.confidence:
        return f"{words} with the confidence {other.confidence}, but it is read {table.confidence}"
    return f"{words}, but are read as {table.layout}"


def remedy(other: Other, reading: Reading) -> str:
    table: Table = reading.tables[other.side]
    side: Side = reading.sides[other.side]
    if table.layout_from == "names" and plain_layout(other.layout) != plain_layout(table.layout):
        return f"correct the file, which names its numbers as {table.layout}"
    if plain_layout(other.layout) in MIXED_UP:
        return f"write each box's numbers in the order of {table.layout}"
    settings = []
    if other.layout != own_layout(table):
        settings.append(f"{side.layout_option} to {other.layout}")
    if other.confidence != table.confidence or (other.confidence and table.format == "YOLO"):
        settings.append(f"{option('confidence')} to {other.confidence}")
    return f"set {' and '.join(settings)}"
