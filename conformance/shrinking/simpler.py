"""Ways to make an input easier to read without removing a row."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from ..cases.case import CaseInput, Row, iou_type_of
from ..cases.edits import (
    Box,
    moved_by,
    part_of,
    short_score,
    with_box,
    with_boxes,
    with_each,
    with_ids,
    with_image_size,
    with_parts,
    with_scores,
    with_settings,
)
from ..cases.features import features_of
from ..cases.inputs import own_settings
from ..cases.labels import verifying_everything, with_frequencies, with_labels

Step = Callable[[CaseInput], CaseInput]
MOST_ROWS_ONE_BY_ONE = 40


def simplifying_steps(case_input: CaseInput) -> Iterator[Step]:
    """Each step, if taken again and again, ends at an input that it leaves as it is."""
    yield with_own_settings
    yield with_plain_labels
    yield from (partial(at_one_threshold, end=end) for end in (min, max))
    yield from (partial(in_one, part=part) for part in ("images", "categories"))
    for part in ("images", "categories", "annotations"):
        yield partial(renumbered, part=part)
        yield partial(listed_by_id, part=part)
    yield partial(with_scores, score_at=short_score)
    yield best_first
    yield partial(with_each, annotations=unflagged)
    if not iou_type_of(case_input).scores_boxes:
        return
    yield partial(with_each, annotations=with_own_area)
    yield from (partial(in_whole_numbers, factor=factor) for factor in (1, 4, 10, 100, 1024))
    yield with_exact_detections
    yield near_the_origin
    yield in_a_roomy_image
    for part in ("annotations", "detections"):
        if len(part_of(case_input, part)) <= MOST_ROWS_ONE_BY_ONE:
            for position in range(len(part_of(case_input, part))):
                for change in (unflagged, with_own_area, *map(rounding_to, (1, 10))):
                    yield partial(with_row, part=part, position=position, change=change)


def with_own_settings(case_input: CaseInput) -> CaseInput:
    """The protocol's thresholds and caps. A declared variant stays."""
    return with_settings(case_input, **own_settings(case_input["protocol"], case_input["iou_type"]))


def at_one_threshold(case_input: CaseInput, end: Callable[[list[float]], float]) -> CaseInput:
    if "custom-thresholds" not in features_of(case_input):
        return case_input
    return with_settings(case_input, iou_thresholds=[end(case_input["settings"]["iou_thresholds"])])


def in_one(case_input: CaseInput, part: str) -> CaseInput:
    """Every box in the first image, or of the first class."""
    first = part_of(case_input, part)[0]
    moved = {"image_id" if part == "images" else "category_id": first["id"]}
    merged = with_each(
        case_input, annotations=lambda row: row | moved, detections=lambda row: row | moved
    )
    return with_plain_labels(with_parts(merged, **{part: [first]}))


def with_plain_labels(case_input: CaseInput) -> CaseInput:
    """Every class is verified, exhaustive and frequent."""
    return with_frequencies(with_labels(case_input, verifying_everything(case_input)), {})


def renumbered(case_input: CaseInput, part: str) -> CaseInput:
    """1, 2, 3... The order of the ids is kept, since it can break ties."""
    rows = part_of(case_input, part)
    number = {old: new for new, old in enumerate(sorted(row["id"] for row in rows), start=1)}
    return with_ids(case_input, part, [number[row["id"]] for row in rows])


def listed_by_id(case_input: CaseInput, part: str) -> CaseInput:
    rows = sorted(part_of(case_input, part), key=lambda row: row["id"])
    return with_parts(case_input, **{part: rows})


def best_first(case_input: CaseInput) -> CaseInput:
    ranked = sorted(case_input["detections"], key=lambda row: -row["score"])
    return with_parts(case_input, detections=ranked)


def unflagged(row: Row) -> Row:
    return row | {flag: 0 for flag in ("iscrowd", "difficult", "ignore") if flag in row}


def with_own_area(row: Row) -> Row:
    return row | {"area": row["bbox"][2] * row["bbox"][3]} if "area" in row else row


def rounded(box: Box, step: int) -> Box:
    """To multiples of the step. A side grows to one step rather than vanish."""
    x, y, width, height = (round(each / step) * step for each in box)
    return [x, y, width or step, height or step]


def is_fractional(box: Box) -> bool:
    return any(each % 1 for each in box)


def in_whole_numbers(case_input: CaseInput, factor: int) -> CaseInput:
    """Enlarged before it is rounded, so that the overlaps hardly move."""
    if not any(map(is_fractional, boxes_of(case_input))):
        return case_input
    whole = with_boxes(case_input, lambda box: rounded([each * factor for each in box], step=1))
    return whole if factor == 1 else in_a_roomy_image(whole)


def with_exact_detections(case_input: CaseInput) -> CaseInput:
    """Each fractional detection takes the box of the nearest whole object."""
    whole = [row["bbox"] for row in part_of(case_input, "annotations")[:MOST_ROWS_ONE_BY_ONE]]
    whole = [box for box in whole if not is_fractional(box)]

    def change(row: Row) -> Row:
        if not (whole and is_fractional(row["bbox"])):
            return row
        return with_box(row, min(whole, key=lambda box: math.dist(box, row["bbox"])))

    return with_each(case_input, detections=change)


def rounding_to(step: int) -> Callable[[Row], Row]:
    return lambda row: with_box(row, rounded(row["bbox"], step))


def with_row(
    case_input: CaseInput, part: str, position: int, change: Callable[[Row], Row]
) -> CaseInput:
    rows = enumerate(part_of(case_input, part))
    return with_parts(case_input, **{part: [change(r) if at == position else r for at, r in rows]})


def boxes_of(case_input: CaseInput) -> list[Box]:
    return [row["bbox"] for row in (*part_of(case_input, "annotations"), *case_input["detections"])]


def near_the_origin(case_input: CaseInput) -> CaseInput:
    """Moved by whole pixels, so that the first boxes start at 10."""
    left, top = (int(min(box[axis] for box in boxes_of(case_input)) // 1) - 10 for axis in (0, 1))
    return moved_by(case_input, -left, -top)


def in_a_roomy_image(case_input: CaseInput) -> CaseInput:
    ends = (max(box[axis] + box[axis + 2] for box in boxes_of(case_input)) for axis in (0, 1))
    right, bottom = (int(end) + 1 for end in ends)
    return with_image_size(case_input, max(right, 640), max(bottom, 480))
