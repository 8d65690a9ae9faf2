"""Recipes for what only masks and keypoints have."""

from functools import partial

from ...cases.case import CaseInput, Row
from ...cases.edits import part_of, with_each, with_parts, with_settings
from .draft import Draft, Place
from .random_source import RandomSource
from .recipe import Make, Recipe
from .scenes import Scenery, box_near, plain, plain_but
from .shapes import POSE, mask_in


def with_run_lengths(case_input: CaseInput, random: RandomSource) -> CaseInput:
    return with_each(case_input, annotations=lambda row: row | mask_in(row, random, (640, 480)))


def with_polygons(case_input: CaseInput, random: RandomSource) -> CaseInput:
    """An L in two parts that overlap. Its edges run between pixels, so none is in doubt."""

    def change(row: Row) -> Row:
        x, y, width, height = row["bbox"]
        stem, foot = width * random.whole(5, 9) // 10, height * random.whole(5, 9) // 10
        parts = [(x, y, x + stem, y + height), (x, y + height - foot, x + width, y + height)]
        polygons = [[x0, y0, x1, y0, x1, y1, x0, y1] for x0, y0, x1, y1 in parts]
        return row | {"segmentation": polygons, "area": stem * height + (width - stem) * foot}

    return with_each(case_input, annotations=change)


def at_the_edges(draft: Draft) -> CaseInput:
    width, height = 90, 50
    boxes = ([0, 0, 40, 30], [50, 20, 40, 30], [0, 0, width, height], [30, 0, 25, height])
    for image, box in enumerate(boxes * 2, start=1):
        draft.add_object(Place(image), box)
        draft.add_detection(Place(image), box)
        near = box_near(draft.random, Scenery([], [], (width, height)), box, 10)
        draft.add_detection(Place(image), near)
    return draft.finished((width, height))


def images_of_two_sizes(draft: Draft) -> CaseInput:
    """The two have the same number of pixels, so a mask read with the wrong size still decodes."""
    wide = plain(draft, images=[1, 2], image_size=(300, 200))
    tall = plain(Draft(draft.protocol, "segm", draft.random), images=[3, 4], image_size=(200, 300))
    objects = [*part_of(wide, "annotations"), *part_of(tall, "annotations")]
    return with_parts(
        wide,
        images=[*part_of(wide, "images"), *part_of(tall, "images")],
        annotations=[row | {"id": number} for number, row in enumerate(objects, start=1)],
        detections=[
            *wide["detections"],
            *(row | {"score": row["score"] + 2**-12} for row in tall["detections"]),
        ],
    )


def with_unlabelled(case_input: CaseInput, random: RandomSource) -> CaseInput:
    unlabelled = {"keypoints": [0] * 3 * len(POSE), "num_keypoints": 0}
    return with_each(
        case_input, annotations=lambda row: row | unlabelled if random.chance(0.3) else row
    )


def with_one_labelled(case_input: CaseInput, random: RandomSource) -> CaseInput:
    def change(row: Row) -> Row:
        labelled = [at for at in range(len(POSE)) if row["keypoints"][3 * at + 2]]
        kept = random.pick(labelled)
        keypoints = [value * (at // 3 == kept) for at, value in enumerate(row["keypoints"])]
        return row | {"keypoints": keypoints, "num_keypoints": 1}

    return with_each(case_input, annotations=change)


def with_fractions_and_confidences(case_input: CaseInput, random: RandomSource) -> CaseInput:
    def change(row: Row) -> Row:
        keypoints = [
            random.pick((0, 0.125, 1)) if at % 3 == 2 else value + random.whole(0, 7) / 8
            for at, value in enumerate(row["keypoints"])
        ]
        return row | {"keypoints": keypoints}

    return with_each(case_input, detections=change)


def with_sigmas(case_input: CaseInput, random: RandomSource) -> CaseInput:
    return with_settings(case_input, sigmas=[random.whole(2, 15) / 100 for _ in POSE])


def masks(name: str, title: str, catches: str, make: Make) -> Recipe:
    return Recipe(f"masks-{name}", title, catches, "M1 M2 M3", make, ("segm",))


def keypoints(name: str, title: str, catches: str, rules: str, make: Make) -> Recipe:
    return Recipe(f"keypoints-{name}", title, catches, rules, make, ("keypoints",))


RECIPES = (
    masks("as-runs", "Objects as lists of runs", "Runs misread.", plain_but(with_run_lengths)),
    masks(
        "as-polygons",
        "Objects as two polygons that overlap",
        "Only the first polygon, or the overlap counted twice or not at all.",
        plain_but(with_polygons),
    ),
    masks(
        "at-the-edges",
        "Masks that hold the first pixel, the last, or whole columns",
        "A first or last run lost, or a run that passes from one column to the next.",
        at_the_edges,
    ),
    masks(
        "large",
        "Masks of over 65,536 pixels",
        "Pixels or runs counted in 16 bits, or masks scaled down.",
        partial(plain, images=[1, 2], image_size=(700, 500), sides=[(280, 450)]),
    ),
    masks(
        "small",
        "Masks of a few pixels",
        "Masks scaled, smoothed, or dropped as specks.",
        partial(plain, sides=[(2, 6)]),
    ),
    masks(
        "in-wide-and-tall-images",
        "Images of 300 by 200 and of 200 by 300",
        "One image's size applied to another.",
        images_of_two_sizes,
    ),
    keypoints(
        "unlabelled",
        "A third of the objects have no labelled keypoint",
        "Such objects counted, dropped, or reused like crowds.",
        "K2",
        plain_but(with_unlabelled),
    ),
    keypoints(
        "one-labelled",
        "Each object has one labelled keypoint",
        "A wrong sigma, or a mean over all 17.",
        "K1",
        plain_but(with_one_labelled),
    ),
    keypoints(
        "fractional",
        "Detected keypoints between pixels, some with a confidence of 0",
        "Keypoints rounded, or filtered by the detection's own flag.",
        "K1",
        plain_but(with_fractions_and_confidences),
    ),
    keypoints("sigmas", "Other sigmas", "COCO's sigmas kept.", "K4", plain_but(with_sigmas)),
    keypoints(
        "areas",
        "Objects whose area is not their box's",
        "The scale taken from the box.",
        "K1 K3",
        partial(plain, other_area=1),
    ),
)
