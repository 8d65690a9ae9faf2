"""Recipes that vary the ids, and the order of the lists.

A table as long as a case's highest id either has about 2^24 rows at most, or is so long that the
system refuses it at once.
"""

from collections.abc import Callable, Sequence
from functools import partial

from ...cases.case import CaseInput, Row
from ...cases.edits import ids_of, part_of, with_ids, with_parts
from .draft import Draft, numbered
from .grid import mixtures, signatures
from .invariants import shuffled
from .recipe import ANY_SHAPE, Recipe
from .scenes import plain, plain_but

# Each is 1 more than a number by which code multiplies one id before it adds another.
ONE_PAST_A_STRIDE = (1, 11, 21, 81, 82, 91, 92, 101, 129, 257, 1001, 1025, 10_001, 65_537)
ANY_MISTAKE = "An id used as a position, or a position as an id."


def ids_recipe(
    name: str, title: str, catches: str, images: Sequence[int], classes: Sequence[int] = (1, 2)
) -> Recipe:
    make = partial(signatures, images=images, classes=classes)
    return Recipe(name, title, catches, "S2 S9", make, ANY_SHAPE)


def negative_classes(name: str, title: str, catches: str, start: int, step: int = 1) -> Recipe:
    """Sound code may keep a list as long as the highest class id, so large ones are negative."""
    classes = [-start - 5 + step * place for place in range(4)]
    return ids_recipe(f"class-ids-{name}", title, catches, (1, 2), (*classes, 1))


def annotation_ids(id_at: Callable[[int], int], draft: Draft) -> CaseInput:
    case_input = mixtures(draft, numbered(3), numbered(2), cells=5)
    ids = map(id_at, ids_of(case_input, "annotations"))
    return with_ids(case_input, "annotations", draft.random.shuffled(ids))


def annotation_recipe(name: str, title: str, catches: str, id_at: Callable[[int], int]) -> Recipe:
    return Recipe(name, title, catches, "S9", partial(annotation_ids, id_at), ANY_SHAPE)


def shuffled_recipe(part: str, catches: str) -> Recipe:
    make = plain_but(partial(shuffled, parts=[part]))
    title = f"The {part} are listed in no order"
    return Recipe(f"{part}-shuffled", title, catches, "S2 S3", make, ANY_SHAPE)


def sorted_by(key: Callable[[Row], float], parts: Sequence[str], draft: Draft) -> CaseInput:
    case_input = plain(draft)
    return with_parts(
        case_input, **{each: sorted(part_of(case_input, each), key=key) for each in parts}
    )


RECIPES = (
    shuffled_recipe("annotations", "Objects taken to be grouped by image."),
    shuffled_recipe("detections", "Detections taken to be grouped by image."),
    shuffled_recipe("images", "Images paired with their boxes by position."),
    Recipe(
        "worst-first",
        "The detections are listed from the lowest score up",
        "Matching or capping in the order of the list.",
        "S3",
        partial(sorted_by, lambda row: row["score"], ["detections"]),
        ANY_SHAPE,
    ),
    Recipe(
        "class-by-class",
        "Rows are listed class by class, the last class first",
        "A later run of an image's rows replacing an earlier one.",
        "S2",
        partial(sorted_by, lambda row: -row["category_id"], ["annotations", "detections"]),
    ),
    ids_recipe("image-zero", "Images are numbered from 0", "Id 0 read as no id.", range(4)),
    ids_recipe(
        "class-zero", "Classes are numbered from 0", "Class 0 read as background.", (1, 2), range(3)
    ),
    ids_recipe(
        "image-ids-unsorted", "Sparse image ids in no order", ANY_MISTAKE, (900, 7, 85, 10, 412, 9)
    ),
    ids_recipe(
        "class-ids-unsorted",
        "Sparse class ids in no order",
        ANY_MISTAKE,
        (1, 2),
        (90, 3, 17, 255, 2),
    ),
    ids_recipe(
        "ids-joined-as-text",
        "Image 1 with class 11, and image 11 with class 1",
        "A key made by joining two ids with nothing between.",
        (1, 11, 12),
        (1, 11, 21),
    ),
    ids_recipe(
        "image-ids-a-stride-apart",
        "Image ids that differ by 100, 256, 1,000, 65,536 and the like",
        "Image ids in 8 or 16 bits, or a key of class × stride + image.",
        (*ONE_PAST_A_STRIDE, 100_001, 1_000_001, 2**20 + 1, 10_000_001),
    ),
    ids_recipe(
        "class-ids-a-stride-apart",
        "Class ids that differ by 80, 100, 256, 1,000, 65,536 and the like",
        "Class ids in 8 or 16 bits, or a key of image × stride + class.",
        (1, 2),
        ONE_PAST_A_STRIDE,
    ),
    ids_recipe(
        "image-ids-past-float32",
        "Consecutive image ids past 2^24",
        "Image ids kept in a float32 column beside the boxes.",
        range(2**24 + 1, 2**24 + 6),
    ),
    ids_recipe(
        "image-ids-past-32-bits",
        "Image ids up to 2^53, some equal in their low 32 bits",
        "Image ids in 32 bits, or printed with too few digits.",
        (1, 2**31, 2**31 + 1, 2**32 + 1, 2**33 + 1, 2**53 - 2, 2**53 - 1),
    ),
    negative_classes("below-zero", "Class ids near −70,000", "Class ids in 16 bits.", 70_000),
    negative_classes(
        "past-float32", "Consecutive class ids below −2^24", "Class ids in float32.", 2**24
    ),
    negative_classes(
        "past-32-bits",
        "Class ids near −2^52, equal in their low 32 bits",
        "Class ids in 32 bits.",
        2**52,
        step=2**50,
    ),
    annotation_recipe(
        "annotation-ids-unsorted", "Sparse annotation ids", ANY_MISTAKE, lambda n: 7 * n
    ),
    annotation_recipe(
        "annotation-ids-past-16-bits",
        "Annotation ids that are multiples of 65,536",
        "Matches recorded by an id in 8 or 16 bits.",
        lambda number: number * 2**16,
    ),
    annotation_recipe(
        "annotation-ids-past-float32",
        "Consecutive annotation ids past 2^24",
        "Matches recorded by an id in float32.",
        lambda number: 2**24 + number,
    ),
    annotation_recipe(
        "annotation-ids-past-32-bits",
        "Annotation ids that are multiples of 2^32",
        "Matches recorded by an id in 32 bits.",
        lambda number: number * 2**32,
    ),
)
