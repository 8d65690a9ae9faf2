"""What a scene of plain boxes gains under LVIS, under Open Images, and as oriented boxes."""

from math import ceil

from refmap.columns import whole_if_so

from ...cases.case import CaseInput, Row
from ...cases.edits import ids_of, keeping, part_of, with_each
from ...cases.labels import (
    NEGATIVE,
    NOT_EXHAUSTIVE,
    POSITIVE,
    label_keys,
    places_of,
    with_frequencies,
    with_labels,
)
from ...cases.quadrilaterals import corners_of, with_poly
from .random_source import RandomSource

# Each turns by its angle and enlarges by a little, in eighths, so that no coordinate is rounded.
TURNS = (1 + 0.75j, 0.75 + 1j, 1 + 0.25j, 0.375 + 1j, 0.75 + 0.75j, -0.5 + 1j, 1 + 0j)
TWISTS = (1 + 0j, 1 + 0j, 1 + 0.0625j, 1 - 0.0625j, 1 + 0.125j, 1 - 0.25j)


def with_drawn_labels(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """Some classes are unverified or not exhaustive, and the classes' frequencies differ."""
    if not label_keys(case_input["protocol"]):
        return case_input
    present = places_of(part_of(case_input, "annotations"))
    absent = sorted(places_of(case_input["detections"]) - present)
    kinds = {place: random.pick((NEGATIVE, NEGATIVE, NEGATIVE, POSITIVE, "")) for place in absent}
    labels = {key: [each for each in absent if kinds[each] == key] for key in (NEGATIVE, POSITIVE)}
    labels[POSITIVE] += present
    labels[NOT_EXHAUSTIVE] = [each for each in sorted(present) if random.chance(0.25)]
    frequencies = {each: random.pick("rcf") for each in ids_of(case_input, "categories")}
    return with_frequencies(with_labels(case_input, labels), frequencies)


def with_only_counted_classes(case_input: CaseInput) -> CaseInput:
    """DOTA's kit has no answer for a class with no counted object."""
    objects = part_of(case_input, "annotations")
    counted = {row["category_id"] for row in objects if not row["difficult"]}
    kept = [row for row in part_of(case_input, "categories") if row["id"] in counted]
    return keeping(case_input, "categories", kept) if kept else case_input


def points_of(row: Row) -> list[complex]:
    return [complex(*corner) for corner in corners_of(row["poly"])]


def with_points(row: Row, points: list[complex]) -> Row:
    return with_poly(row, whole_if_so([part for each in points for part in (each.real, each.imag)]))


def turned(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """The whole scene is turned, which keeps every IoU. Its images grow to hold it."""
    turn, image = random.pick(TURNS), part_of(case_input, "images")[0]
    frame = [turn * complex(x, y) for x in (0, image["width"]) for y in (0, image["height"])]
    across, down = [each.real for each in frame], [each.imag for each in frame]
    shift = complex(ceil(-min(across)), ceil(-min(down)))
    size = {"width": ceil(max(across) + shift.real), "height": ceil(max(down) + shift.imag)}

    def change(row: Row) -> Row:
        return with_points(row, [turn * each + shift for each in points_of(row)])

    return with_each(
        case_input, images=lambda row: row | size, annotations=change, detections=change
    )


def twisted(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """Each shape turns a little about its centre, and starts from any corner in either direction.

    In some scenes one corner of each moves towards the centre or past it, so that it is concave.
    """
    dents = random.pick(((1,), (1,), (1, 0.75, 0.5), (1, 1, 0.5, -0.25)))

    def change(row: Row) -> Row:
        points, twist, first = points_of(row), random.pick(TWISTS), random.whole(0, 3)
        centre = sum(points) / 4
        offsets = [(each - centre) * twist for each in points[first:] + points[:first]]
        offsets[0] *= (dent := random.pick(dents))
        if dent < 0:  # a right triangle has two smallest rectangles, which no diagnosis could tell
            offsets[2] *= 0.75
        return with_points(row, [centre + each for each in offsets[:: random.pick((1, -1))]])

    return with_each(case_input, annotations=change, detections=change)
