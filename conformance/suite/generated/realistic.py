"""Recipes for untidy scenes. Most have one class and nothing ignored, which all can take."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ...cases.case import CaseInput, Row
from ...cases.edits import part_of, with_each
from .draft import Draft
from .figures import as_runs, drawn
from .random_source import RandomSource
from .recipe import ANY_SHAPE, Make, Recipe
from .untidy import Style, untidy

RULES = "V1 C1 M1 M2 K1"
NEAR = Style(objects=31, sides=(10, 120), is_near_thresholds=True)
LARGE = Style(objects=6, images=2, image_sizes=[(1333, 800), (750, 1333)], sides=(400, 700))
MIXED = Style(objects=37, images=7, classes=3, border="on", ignored=0.15)


def coded(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """Objects take every coding of a mask. A crowd is a list of runs, as in COCO."""
    images = {row["id"]: (row["width"], row["height"]) for row in part_of(case_input, "images")}

    def change(row: Row) -> Row:
        mask = drawn(row["segmentation"], images[row["image_id"]])
        codings = (row["segmentation"], mask, as_runs(mask))
        return row | {"segmentation": as_runs(mask) if row["iscrowd"] else random.pick(codings)}

    return with_each(case_input, annotations=change)


def with_loose_boxes(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """A detected mask gets the box that a detector would give: near its extent, and not on it."""
    from pycocotools.mask import toBbox

    def change(row: Row) -> Row:
        x, y, width, height = toBbox(row["segmentation"]).tolist()
        box = [x + width * random.between(0, 0.2), y + height * random.between(0, 0.2)]
        box += [side * random.between(0.6, 1.2) for side in (width, height)]
        return row | {"bbox": [round(each, 2) for each in box]}

    return with_each(case_input, detections=change)


def with_whole_keypoints(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """As in COCO: whole keypoints, and some people with none."""

    def change(row: Row) -> Row:
        if random.chance(0.25):
            return row | {"keypoints": [0] * len(row["keypoints"]), "num_keypoints": 0}
        return row | {"keypoints": list(map(round, row["keypoints"]))}

    return with_each(case_input, annotations=change)


SHAPE_CHANGES = {"segm": (coded, with_loose_boxes), "keypoints": (with_whole_keypoints,)}


def styled(
    style: Style, change: Callable[[CaseInput, RandomSource], CaseInput] | None = None
) -> Make:
    def make(draft: Draft) -> CaseInput:
        case_input = untidy(draft, style)
        return change(case_input, draft.random) if change else case_input

    return make


def several(
    count: int,
    name: str,
    title: str,
    catches: str,
    make: Make,
    iou_types: tuple[str, ...] = ANY_SHAPE,
) -> Iterator[Recipe]:
    for number in range(1, count + 1):
        yield Recipe(f"untidy-{name}-{number}", title, catches, RULES, make, iou_types)


once, thrice = partial(several, 1), partial(several, 3)

RECIPES = (
    *thrice(
        "near-thresholds",
        "Shapes between pixels, each overlap just above or below a threshold",
        "An error of a fraction of a pixel: coordinates rounded, or polygons drawn another way.",
        styled(NEAR),
    ),
    *thrice(
        "on-the-border",
        "Shapes cut off by the border, with points exactly on it",
        "A coordinate of 0 read as no point, or the last row or column lost.",
        styled(replace(NEAR, objects=17, sides=(8, 60), border="on")),
    ),
    *once(
        "in-the-corner",
        "Shapes cut off by the first corner, with points at (0, 0)",
        "The origin read as no point.",
        styled(replace(NEAR, objects=7, images=3, border="corner")),
    ),
    *thrice(
        "past-the-border",
        "Objects and detections that reach past the border",
        "Shapes clipped, wrapped round or dropped, or a crash.",
        styled(Style(objects=17, border="past")),
    ),
    *thrice(
        "crowded",
        "Objects that compete for detections, a third of them crowds or difficult",
        "Faults of matching that need several things at once.",
        styled(Style(objects=19, images=2, sides=(25, 190), ignored=0.3)),
    ),
    *once(
        "small",
        "Shapes a few pixels across",
        "A least size, or an extra pixel.",
        styled(Style(sides=(3, 12))),
    ),
    *once(
        "thin",
        "Long shapes a few pixels thick",
        "Masks scaled or smoothed, or an outline added.",
        styled(Style(sides=(40, 190), is_thin=True)),
    ),
    *once(
        "large",
        "Shapes hundreds of pixels across, each overlap near a threshold",
        "Masks or images scaled down, or counts in a narrow type.",
        styled(replace(LARGE, is_near_thresholds=True)),
    ),
    *once("mixed", "Several classes, with ignored objects", "Any mistake.", styled(MIXED)),
    *thrice(
        "codings",
        "Objects as polygons, strings and lists of runs, in one file",
        "One coding misread, or taken for another.",
        styled(replace(MIXED, objects=19, classes=1, ignored=0), coded),
        ("segm",),
    ),
    *once(
        "crowds-as-runs",
        "Crowds as lists of runs, among other codings",
        "A coding inferred from `iscrowd`.",
        styled(MIXED, coded),
        ("segm",),
    ),
    *thrice(
        "masks-with-boxes",
        "Detected masks with boxes that do not fit them",
        "Masks cropped to the box, or pairs pruned by it.",
        styled(Style(), with_loose_boxes),
        ("segm",),
    ),
    *thrice(
        "people",
        "Whole keypoints, and people with none",
        "Detections cast to the objects' type, or unlabelled people mishandled.",
        styled(Style(images=3, sides=(20, 190)), with_whole_keypoints),
        ("keypoints",),
    ),
)
