"""Recipes with more of something than a narrow integer, a batch or a hidden cap can hold.

Most counts are prime, so that the last batch is partial whatever its size. Where the hits rank
last, precision peaks at the final one, and losing any row at all moves AP.
"""

from dataclasses import replace
from functools import partial

from ...cases.case import CaseInput
from .draft import Draft, Place, numbered
from .grid import ANY_FIT, GOOD_FIT, add_found, add_mixture, cell, mixtures, room_for
from .recipe import ANY_SHAPE, Make, Recipe

UNDER_THE_CAP = 97


def positions_to_fill(draft: Draft, count: int, wanted: int) -> list[int]:
    """Positions from 0: the first, the last, the powers of two, then any others."""
    powers = [2**power for power in reversed(range(count.bit_length())) if 2**power < count]
    others = [draft.random.whole(0, count - 1) for _ in range(wanted)]
    return sorted(list(dict.fromkeys([0, count - 1, *powers, *others]))[:wanted])


def many_images(count: int, draft: Draft) -> CaseInput:
    return mixtures(draft, numbered(count), [1])


def many_classes(count: int, draft: Draft) -> CaseInput:
    for category in numbered(count):
        add_mixture(draft, Place(1 + category // 30, category), 3)
    return draft.finished(room_for(3))


def full_batches(images: int, each: int, draft: Draft) -> CaseInput:
    draft.add_object(Place(images), cell(draft, each))  # so that 5 does not divide the objects
    for image in numbered(images):
        add_found(draft, Place(image), 0, ANY_FIT)
        for index in range(1, each):
            draft.add_detection(Place(image), cell(draft, index))
    return draft.finished(room_for(each + 1))


def mostly_empty_images(draft: Draft) -> CaseInput:
    images = numbered(10_007)
    for position in positions_to_fill(draft, len(images), 41):
        add_mixture(draft, Place(images[position]), 3)
    return draft.finished(room_for(3), images=images)


def mostly_empty_classes(draft: Draft) -> CaseInput:
    classes = numbered(1031)
    for position in positions_to_fill(draft, len(classes), 17):
        add_mixture(draft, Place(1, classes[position]), 3)
    return draft.finished(room_for(3), classes=classes)


def many_hits(images: int, each: int, draft: Draft) -> CaseInput:
    for image in numbered(images):
        for index in range(each):
            add_found(draft, Place(image), index, ANY_FIT[-19:] if image % 3 else GOOD_FIT)
        if image % 4 == 1:
            draft.add_detection(Place(image), cell(draft, each))
    return draft.finished(room_for(each + 1))


def flood_of_false_detections(images: int, draft: Draft) -> CaseInput:
    """Only the last images have objects, and their hits rank last."""
    cells = [cell(draft, index) for index in range(UNDER_THE_CAP)]
    for image in numbered(images):
        for box in cells:
            draft.add_detection(Place(image), box)
    for image in range(images + 1, images + 24):
        for index in range(7):
            add_found(draft, Place(image), index, GOOD_FIT, merit=-draft.random.fraction())
    return draft.finished(room_for(len(cells)))


def flood_of_missed_objects(draft: Draft) -> CaseInput:
    """So few are left past 65,536 that a count which wraps gives a high recall."""
    cells = [cell(draft, index) for index in range(257)]
    for image in numbered(255):
        for box in cells:
            draft.add_object(Place(image), box)
    for image in range(256, 279):
        add_mixture(draft, Place(image), 7)
    return draft.finished(room_for(len(cells)))


def many_detections_in_an_image(count: int, draft: Draft) -> CaseInput:
    """The best hits are listed last, and the worst ranks last."""
    add_found(draft, Place(), 0, GOOD_FIT, merit=-1)
    for index in range(7, count):
        draft.add_detection(Place(), cell(draft, index))
    for index in range(1, 7):
        add_found(draft, Place(), index, GOOD_FIT, merit=1 - index * 2 / count)
    return draft.finished(room_for(count))


def many_classes_in_an_image(classes: int, each: int, draft: Draft) -> CaseInput:
    """No class reaches its cap, but together they pass any cap on the image."""
    for category in numbered(classes):
        place = Place(1, category)
        for index in range(2, each):
            draft.add_detection(place, cell(draft, index))
        add_found(draft, place, 0, GOOD_FIT)
        add_found(draft, place, 1, GOOD_FIT, merit=-draft.random.fraction())
    return draft.finished(room_for(each))


def many_objects_in_an_image(count: int, found: int, draft: Draft) -> CaseInput:
    draft.add_detection(Place(), cell(draft, count), merit=2)
    for index in range(count):
        draft.add_object(Place(), cell(draft, index))
    for index in positions_to_fill(draft, count, found):
        draft.add_detection(Place(), cell(draft, index))
    return draft.finished(room_for(count + 1))


def many_repeats(count: int, draft: Draft) -> CaseInput:
    draft.add_object(Place(), cell(draft, 0))
    for _ in range(count):
        draft.add_detection(Place(), cell(draft, 0, draft.random.pick(ANY_FIT[-9:])))
    add_found(draft, Place(), 1, GOOD_FIT, merit=-1)
    return draft.finished()


def pile_of_objects(draft: Draft) -> CaseInput:
    """Under COCO each detection must go one object further down its list."""
    for index in draft.random.shuffled(range(67)):
        draft.add_object(Place(), [1, 1, 211 + 3 * index, 50])
        draft.add_detection(Place(), [1, 1, 211, 50])
    return draft.finished()


def recipe(name: str, title: str, make: Make, rules: str = "S2 S4 S6") -> Recipe:
    catches = "A narrow counter or index, a hidden cap, or a batch that is lost or scored alone."
    return Recipe(name, title, catches, rules, make)


def for_any_shape(*parts: Recipe) -> list[Recipe]:
    return [replace(each, iou_types=ANY_SHAPE) for each in parts]


def under_voc(*parts: Recipe) -> list[Recipe]:
    """COCO's cap would hide these, or its thresholds and sizes make them slow."""
    return [replace(each, only_under="V7") for each in parts]


CAPS = "V7 C5"
MATCHING = "S2 V4 C6"
RECIPES = (
    recipe("67-objects-in-a-pile", "67 objects that all overlap", pile_of_objects, MATCHING),
    *for_any_shape(
        recipe("37-images", "37 images", partial(many_images, 37)),
        recipe("23-classes", "23 classes", partial(many_classes, 23)),
        recipe("263-images", "263 images", partial(many_images, 263)),
        recipe("268-hits", "268 objects, each with a detection", partial(many_hits, 67, 4)),
        recipe(
            "131-in-an-image",
            "131 detections of one class in an image",
            partial(many_detections_in_an_image, 131),
            CAPS,
        ),
        recipe(
            "323-across-classes",
            "323 detections in an image, 19 of each class",
            partial(many_classes_in_an_image, 17, 19),
            CAPS,
        ),
        recipe(
            "263-objects-in-an-image",
            "263 objects in an image",
            partial(many_objects_in_an_image, 263, 17),
            MATCHING,
        ),
    ),
    recipe("100-images", "Exactly 100 images and 1,000 detections", partial(full_batches, 100, 10)),
    recipe("128-images", "Exactly 128 images and 1,024 detections", partial(full_batches, 128, 8)),
    recipe("263-classes", "263 classes", partial(many_classes, 263)),
    replace(
        recipe("1031-classes-listed", "1,031 classes, most without boxes", mostly_empty_classes),
        never_under="D3",
    ),
    *under_voc(
        recipe("1031-classes", "1,031 classes", partial(many_classes, 1031)),
        recipe("300-repeats", "300 detections of one object", partial(many_repeats, 300), MATCHING),
        recipe(
            "1031-hits-in-an-image", "1,031 hits in an image", partial(many_hits, 1, 1031), CAPS
        ),
    ),
    recipe(
        "4171-across-classes",
        "4,171 detections in an image, 97 of each class",
        partial(many_classes_in_an_image, 43, UNDER_THE_CAP),
        CAPS,
    ),
    recipe(
        "10007-objects-in-an-image",
        "10,007 objects in an image",
        partial(many_objects_in_an_image, 10_007, 3),
        MATCHING,
    ),
    recipe(
        "10007-in-an-image",
        "10,007 detections of one class in an image",
        partial(many_detections_in_an_image, 10_007),
        CAPS,
    ),
    recipe("10007-images", "10,007 images, most of them empty", mostly_empty_images),
    recipe("10000-hits", "Over 10,000 true positives in a class", partial(many_hits, 1451, 7)),
    recipe("65536-missed", "Over 65,536 objects of a class", flood_of_missed_objects),
    recipe(
        "65536-false",
        "Over 65,536 false positives, and then the hits",
        partial(flood_of_false_detections, 677),
    ),
)
