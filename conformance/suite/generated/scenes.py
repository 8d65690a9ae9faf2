"""Clutter as a detector leaves it: objects that overlap, near misses, repeats and mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any

from ...cases.case import Question
from ...cases.edits import Box
from .dice import Dice
from .draft import Draft, Place, numbered

SIDES = ((3, 12), (14, 40), (36, 90), (80, 170))  # tiny, then about small, medium and large


@dataclass(frozen=True)
class Scenery:
    """Boxes have whole coordinates from 1 up, and lie inside the image."""

    images: Sequence[int]
    classes: Sequence[int]
    image_size: tuple[int, int] = (640, 480)
    sides: Sequence[tuple[int, int]] = SIDES
    ignored: float = 0  # the share of objects that are crowds, or difficult
    other_area: float = 0  # the share whose area is not their box's
    strays: float = 0.4  # detections of nothing, for each object


def clutter(draft: Draft, scenery: Scenery, clusters: int) -> Question:
    """With enough clusters, every image and class has some."""
    places = [Place(image, each) for image in scenery.images for each in scenery.classes]
    for place in islice(cycle(draft.dice.shuffled(places)), clusters):
        add_cluster(draft, scenery, place)
    return image_by_image(draft, scenery)


def image_by_image(draft: Draft, scenery: Scenery) -> Question:
    for rows in (draft.objects, draft.detections):
        rows.sort(key=lambda row: row["image_id"])
    return draft.question(scenery.image_size, images=scenery.images, classes=scenery.classes)


def plain(draft: Draft, **changes: Any) -> Question:
    """About 25 objects and 45 detections, with nothing unusual but the changes to the scenery."""
    sides = SIDES if draft.iou_type == "bbox" else SIDES[1:]
    scenery = Scenery(numbered(5), numbered(2), sides=sides)
    return clutter(draft, replace(scenery, **changes), clusters=14)


def plain_but(change: Callable[[Question, Dice], Question]) -> Callable[[Draft], Question]:
    return lambda draft: change(plain(draft), draft.dice)


def add_cluster(draft: Draft, scenery: Scenery, place: Place) -> None:
    """An object, sometimes with neighbours that compete for its detections."""
    dice = draft.dice
    box = box_anywhere(dice, scenery)
    for _ in range(dice.pick((1, 1, 1, 2, 2, 3))):
        add_object_and_detections(draft, scenery, place, box)
        box = box_near(dice, scenery, box, dice.pick((8, 15, 25)))


def add_object_and_detections(draft: Draft, scenery: Scenery, place: Place, box: Box) -> None:
    dice = draft.dice
    if dice.chance(scenery.ignored):
        draft.add_ignored(place, box)
        for _ in range(dice.whole(0, 2)):
            draft.add_detection(place, box_near(dice, scenery, part_of_box(dice, box), 20))
    elif dice.chance(scenery.other_area):
        draft.add_object(place, box, area=box[2] * box[3] * dice.whole(1, 7) / 8)
    else:
        draft.add_object(place, box)

    for _ in range(dice.pick((0, 1, 1, 1, 1, 2, 2, 3))):
        error = dice.pick((2, 5, 8, 12, 18, 28))
        merit = dice.fraction() + 0.3 - error / 100
        draft.add_detection(place, box_near(dice, scenery, box, error), merit)
    if dice.chance(0.2):
        confused = place._replace(category=dice.pick(scenery.classes))
        misplaced = place._replace(image=dice.pick(scenery.images))
        draft.add_detection(dice.pick((confused, misplaced)), box_near(dice, scenery, box, 5))
    for _ in range(int(scenery.strays + dice.fraction())):
        draft.add_detection(any_place(dice, scenery), box_anywhere(dice, scenery))


def any_place(dice: Dice, scenery: Scenery) -> Place:
    return Place(dice.pick(scenery.images), dice.pick(scenery.classes))


def box_anywhere(dice: Dice, scenery: Scenery) -> Box:
    sides = dice.pick(scenery.sides)
    width, height = dice.whole(*sides), dice.whole(*sides)
    across, down = scenery.image_size
    return [dice.whole(1, across - width - 1), dice.whole(1, down - height - 1), width, height]


def box_near(dice: Dice, scenery: Scenery, box: Box, percent: int) -> Box:
    """Each edge moves by up to this share of its side."""
    starts, lengths = [], []
    for start, length, limit in zip(box[:2], box[2:], scenery.image_size, strict=True):
        reach = int(length * percent / 100 + dice.fraction())
        low = min(max(start + dice.whole(-reach, reach), 1), limit - 3)
        high = min(max(start + length + dice.whole(-reach, reach), low + 2), limit - 1)
        starts.append(low)
        lengths.append(high - low)
    return starts + lengths


def part_of_box(dice: Dice, box: Box) -> Box:
    x, y, width, height = box
    left, top = width * dice.whole(0, 6) // 10, height * dice.whole(0, 6) // 10
    return [x + left, y + top, width - left, height - top]
