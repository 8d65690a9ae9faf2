"""Recipes for data as it usually comes, and for the settings that callers choose."""

from dataclasses import replace
from functools import partial

from ...cases.case import CaseInput
from ...cases.edits import with_boxes, with_scores, with_settings
from .coordinates import near_thresholds
from .draft import Draft, Place, numbered
from .grid import GOOD_FIT, add_found, cell
from .invariants import shuffled
from .recipe import ANY_SHAPE, Make, Recipe
from .scenes import SIDES, Scenery, add_cluster, box_anywhere, image_by_image, plain

EVERY_RULE = "S2 S3 S4 S5 S6 V4 V8 V10 C6 C10 C12"


def dense(draft: Draft) -> CaseInput:
    return plain(draft, images=[1], image_size=(150, 150), sides=[(50, 110)])


def data_set(draft: Draft, scenery: Scenery) -> CaseInput:
    """Early classes are common and late ones rare. A few images have nothing to find."""
    random = draft.random
    if not draft.has_boxes:
        scenery = replace(scenery, sides=SIDES[1:])
    for image in scenery.images:
        rarity = int(len(scenery.classes) * random.fraction() * random.fraction())
        common = scenery.classes[: rarity + 1]
        for _ in range(random.pick((0, 1, 1, 2, 3, 7))):
            add_cluster(
                draft, scenery, Place(image, random.pick((common[-1], random.pick(common))))
            )
        for _ in range(random.whole(0, 9)):
            place = Place(image, random.pick(common))
            draft.add_detection(place, box_anywhere(random, scenery), merit=random.fraction() / 3)
    return image_by_image(draft, scenery)


def like_a_benchmark(draft: Draft) -> CaseInput:
    images = sorted({draft.random.whole(1, 580_000) for _ in range(41)})
    classes = (1, 3, 17, 18, 44, 62, 84, 90)
    scenery = Scenery(images, classes, ignored=0.06, other_area=0.9 * draft.has_area_ranges)
    case_input = data_set(draft, scenery)
    if not draft.has_boxes:
        return case_input
    return with_boxes(
        case_input, lambda box: [(100 * n + draft.random.whole(0, 49)) / 100 for n in box]
    )


def with_coarse_scores(draft: Draft) -> CaseInput:
    case_input = data_set(draft, Scenery(draft.random.shuffled(numbered(23)), numbered(2)))
    case_input = with_scores(case_input, lambda place, count: (1 + 9 * place // count) / 10)
    return shuffled(case_input, draft.random)


def hundred_objects(draft: Draft) -> CaseInput:
    """Precision falls at every hit, so each point of the grid shows which side it is on."""
    for index in range(100):
        place = Place(image=1 + index // 4)
        add_found(draft, place, index % 4, GOOD_FIT, merit=-index)
        draft.add_detection(place, cell(draft, 4), merit=-index - 0.5)
    return draft.finished()


def all_found(draft: Draft) -> CaseInput:
    scenery = Scenery(numbered(7), numbered(3))
    for image in scenery.images:
        for category in scenery.classes:
            place, box = Place(image, category), box_anywhere(draft.random, scenery)
            draft.add_object(place, box)
            draft.add_detection(place, box)
    return image_by_image(draft, scenery)


def thresholds_recipe(name: str, title: str, catches: str, thresholds: list[float]) -> Recipe:
    def make(draft: Draft) -> CaseInput:
        if draft.has_boxes:
            return near_thresholds(draft, chosen=thresholds)
        return with_settings(plain(draft), iou_thresholds=thresholds)

    return Recipe(f"thresholds-{name}", title, catches, "S10", make, ANY_SHAPE)


def ordinary(name: str, title: str, make: Make, rules: str = EVERY_RULE) -> Recipe:
    return Recipe(name, title, "Faults that need several things at once.", rules, make, ANY_SHAPE)


RECIPES = (
    *(ordinary(f"plain-{number}", "Five cluttered images", plain) for number in (1, 2, 3)),
    *(
        ordinary(f"dense-{number}", "Many objects that overlap one another", dense)
        for number in (1, 2, 3)
    ),
    *(
        ordinary(
            f"ignored-{number}",
            "Objects that overlap, a third of them crowds or difficult",
            partial(plain, images=[1, 2], image_size=(250, 250), ignored=0.3),
            "V6 C8",
        )
        for number in (1, 2, 3)
    ),
    Recipe(
        "areas",
        "Objects whose area is not their box's",
        "Sizes taken from the box, or areas used in the overlap.",
        "C9",
        partial(plain, other_area=1),
        only_under="C9",
    ),
    Recipe("all-found", "Exactly the objects", "An AP that cannot reach 1.", "S5", all_found),
    thresholds_recipe("low", "Thresholds of 0.05 and 0.2", "Pairs pruned at 0.5.", [0.05, 0.2]),
    thresholds_recipe("single", "A threshold of 0.625", "Thresholds rounded.", [0.625]),
    thresholds_recipe(
        "falling", "Thresholds from high to low", "Thresholds taken to rise.", [0.75, 0.5, 0.25]
    ),
    thresholds_recipe(
        "uneven",
        "Unevenly spaced thresholds",
        "Thresholds rebuilt from their ends.",
        [0.3, 0.4, 0.9],
    ),
    thresholds_recipe(
        "many", "19 thresholds", "Room for ten thresholds only.", [n / 20 for n in range(1, 20)]
    ),
    ordinary(
        "dense-at-low-thresholds",
        "Many objects that overlap one another, at thresholds of 0.1 and 0.3",
        lambda draft: with_settings(dense(draft), iou_thresholds=[0.1, 0.3]),
    ),
    Recipe(
        "caps",
        "Caps of 2, 5 and 100",
        "Caps fixed at 1, 10 and 100.",
        "C5 C12",
        lambda draft: with_settings(plain(draft, images=[1]), max_detections=[2, 5, 100]),
        ("bbox", "segm"),
        only_under="C5",
    ),
    Recipe(
        "coarse-scores",
        "Hundreds of detections share nine scores",
        "A sort that keeps the order of ties only in short lists.",
        "V3 C4",
        with_coarse_scores,
        ANY_SHAPE,
        only_under="V3 C4",
        tier="convention",
    ),
    Recipe(
        "hundred-objects",
        "Recall lands on every point of the grid",
        "Other doubles for the recall points.",
        "V9 C11",
        hundred_objects,
        only_under="V9 C11",
        tier="convention",
    ),
    ordinary(
        "realistic-plain",
        "53 images with common and rare classes",
        partial(data_set, scenery=Scenery(numbered(53), numbered(6))),
    ),
    ordinary(
        "realistic",
        "Like a public benchmark: sparse ids, decimals and ignored objects together",
        like_a_benchmark,
    ),
)
