"""Recipes that vary where boxes lie, and how large and how precise they are."""

from collections.abc import Callable
from functools import partial
from itertools import cycle, islice

from refmap.protocols import default_settings

from ...cases.case import CaseInput, Row
from ...cases.edits import (
    Box,
    moved_by,
    part_of,
    with_box,
    with_boxes,
    with_each,
    with_image_size,
    with_parts,
)
from .draft import Draft, Place, numbered
from .grid import ANY_FIT, add_found, cell
from .recipe import Make, Recipe
from .scenes import plain

RULES = "S1 V1 C1"


def moved(move: Callable[[Box], Box], image_size: tuple[int, int] = (640, 480)) -> Make:
    return lambda draft: with_image_size(with_boxes(plain(draft), move), *image_size)


def shifted(across: int, down: int) -> Make:
    size = (640 + max(across, 0), 480 + max(down, 0))
    return lambda draft: with_image_size(moved_by(plain(draft), across, down), *size)


def normalised(draft: Draft) -> CaseInput:
    """Nine boxes at most, since refmap's own readers take ten such for a misread file."""
    scene = plain(draft, images=numbered(1), classes=numbered(1), strays=0)
    objects, detections = part_of(scene, "annotations"), part_of(scene, "detections")
    few = with_parts(scene, annotations=objects[:4], detections=detections[:5])
    return with_boxes(few, lambda box: [each / 1024 for each in box])


def far_from_the_origin(draft: Draft) -> CaseInput:
    """Six digits move an edge by up to 5 pixels. Float32 moves it by a tenth of one."""
    case_input = moved_by(plain(draft, sides=[(150, 300)]), 1_000_000, 1_000_000)
    return with_image_size(case_input, 1_000_640, 1_000_480)


def straddling(limit: int, draft: Draft) -> CaseInput:
    """Every box lies near the limit on both axes, and many cross it."""
    case_input = plain(draft, image_size=(120, 120), sides=[(14, 90)])
    shift = limit - 60
    return with_image_size(moved_by(case_input, shift, shift), limit + 60, limit + 60)


def with_decimals(draft: Draft, part: str, is_whole: Callable[[int], bool]) -> CaseInput:
    def blurred(row: Row) -> Row:
        return with_box(
            row, [(100 * each + draft.random.whole(0, 49)) / 100 for each in row["bbox"]]
        )

    case_input = plain(draft, sides=[(4, 9)], image_size=(100, 100))
    rows = enumerate(part_of(case_input, part))
    return with_parts(
        case_input, **{part: [row if is_whole(at) else blurred(row) for at, row in rows]}
    )


def near_thresholds(draft: Draft, unit: float = 1, chosen: list[float] | None = None) -> CaseInput:
    """Overlaps 1/9000 above and below each threshold: just outside what counts as a convention."""
    thresholds = chosen or default_settings(draft.protocol).iou_thresholds or ()
    length, extra = 9000, draft.extra_pixel
    widths = [round(each * length) + offset for each in thresholds for offset in (-1, 1)]
    for row, width in enumerate(islice(cycle(widths), max(22, len(widths)))):
        place, start = (
            Place(image=1 + row % 2),
            [1 + draft.random.whole(0, 999) * unit, 1 + 12 * row],
        )
        draft.add_object(place, [*start, length * unit - extra, 7])
        draft.add_detection(place, [*start, width * unit - extra, 7])
    return draft.finished((int(10_000 * unit) + 2, 480), iou_thresholds=chosen)


def thin(draft: Draft) -> CaseInput:
    for index in range(12):
        length, part = 401, draft.random.whole(150, 401)
        boxes = [[10 + 5 * index, 70, 1, each] for each in (length, part)]
        whole, found = ([y, x, h, w] if index % 2 else [x, y, w, h] for x, y, w, h in boxes)
        draft.add_object(Place(), whole)
        draft.add_detection(Place(), found)
    return draft.finished()


def far_copies(draft: Draft) -> CaseInput:
    """False detections that land on a missed object if shifted by a common offset."""
    offsets = (256, 1000, 1024, 2048, 4096, 7680, 10_000, 65_536)
    for index, offset in enumerate(offsets):
        x, y, *sides = cell(draft, index)
        draft.add_object(Place(2, 2), [x, y, *sides])
        for place in (Place(2, 2), Place(1, 2), Place(2, 1)):
            draft.add_detection(place, [x + offset, y + offset, *sides])
            add_found(draft, place, len(offsets) + index, ANY_FIT)
    return draft.finished((66_000, 66_000))


def images_of_many_sizes(draft: Draft) -> CaseInput:
    factors = (1, 5, 2, 7, 3)

    def box(row: Row) -> Row:
        x, y, width, height = (each * factors[row["image_id"] - 1] for each in row["bbox"])
        return with_box(
            row, [y, x, height, width] if row["image_id"] % 2 else [x, y, width, height]
        )

    def image(row: Row) -> Row:
        sides = [each * factors[row["id"] - 1] for each in (640, 480)]
        width, height = sides[::-1] if row["id"] % 2 else sides
        return row | {"width": width, "height": height}

    return with_each(
        plain(draft, images=numbered(5)), images=image, annotations=box, detections=box
    )


def recipe(name: str, title: str, catches: str, make: Make, only_under: str = "S1") -> Recipe:
    return Recipe(name, title, catches, RULES, make, only_under=only_under)


RECIPES = (
    recipe(
        "negative-coordinates",
        "Boxes on both sides of the origin",
        "Coordinates clipped at 0, unsigned, or dropped as padding.",
        shifted(-320, -240),
    ),
    recipe(
        "outside-the-image",
        "Boxes past the right and bottom edges",
        "Boxes clipped to the image, or dropped.",
        moved(list, (300, 220)),
    ),
    recipe(
        "past-float16",
        "Small boxes about 4,096 pixels from the origin",
        "Coordinates in half precision, or clipped to a fixed size.",
        partial(straddling, 4096),
    ),
    recipe(
        "across-int16", "Boxes across 32,768", "Coordinates in int16.", partial(straddling, 2**15)
    ),
    recipe(
        "across-uint16",
        "Boxes across 65,536",
        "Coordinates in 16 bits.",
        partial(straddling, 2**16),
    ),
    recipe(
        "far-from-the-origin",
        "Boxes a million pixels from the origin",
        "Coordinates written with six significant digits, or compared loosely.",
        far_from_the_origin,
    ),
    recipe(
        "huge-boxes",
        "Boxes tens of thousands of pixels across",
        "Areas in 32-bit integers, or a low limit on size.",
        lambda draft: plain(draft, image_size=(200_000, 150_000), sides=[(45_000, 80_000)]),
    ),
    recipe(
        "tiny-boxes",
        "Boxes a few pixels across, down to a tenth of one",
        "A least size, or coordinates kept to one or two decimals.",
        moved(lambda box: [1 + box[0] / 32, 1 + box[1] / 32, box[2] / 32, box[3] / 32]),
    ),
    recipe(
        "normalised-boxes",
        "Every coordinate is between 0 and 1",
        "An epsilon or a least area that is large beside the boxes.",
        normalised,
        "C1 O3",
    ),
    recipe(
        "decimal-detections",
        "Whole objects, and detections with two decimals",
        "Detections rounded, or cast to the objects' type.",
        partial(with_decimals, part="detections", is_whole=lambda at: False),
    ),
    recipe(
        "decimal-objects",
        "Objects with two decimals, and whole detections",
        "Ground truth read as integers.",
        partial(with_decimals, part="annotations", is_whole=lambda at: False),
    ),
    recipe(
        "decimals-after-whole-numbers",
        "Only the first detection is whole",
        "A type inferred from the first row.",
        partial(with_decimals, part="detections", is_whole=lambda at: at == 0),
    ),
    recipe(
        "near-thresholds",
        "Overlaps a little above and below each threshold",
        "Overlaps rounded, in half precision, or compared loosely.",
        near_thresholds,
    ),
    recipe(
        "near-thresholds-in-small-boxes",
        "Overlaps near each threshold, decided by thousandths of a pixel",
        "Coordinates kept to a few decimals.",
        partial(near_thresholds, unit=2**-11),
    ),
    recipe("thin-boxes", "Boxes 1 by 400", "A least side, or a limit on aspect ratio.", thin),
    recipe(
        "far-copies",
        "False detections 256, 4,096, 65,536 and so on from a missed object",
        "Classes or images kept apart by shifting their boxes.",
        far_copies,
    ),
    recipe(
        "images-of-many-sizes",
        "Wide and tall images of different sizes",
        "One image's size applied to another, or width and height swapped.",
        images_of_many_sizes,
    ),
)
