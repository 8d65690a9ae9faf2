"""Clutter as a detector leaves it: objects that overlap, near misses, repeats and mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Any

from ...cases.case import CaseInput
from ...cases.edits import Box
from .draft import Draft, Place, numbered
from .random_source import RandomSource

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


def clutter(draft: Draft, scenery: Scenery, clusters: int) -> CaseInput:
    """With enough clusters, every image and class has some."""
    places = [Place(image, each) for image in scenery.images for each in scenery.classes]
    for place in islice(cycle(draft.random.shuffled(places)), clusters):
        add_cluster(draft, scenery, place)
    return image_by_image(draft, scenery)


def image_by_image(draft: Draft, scenery: Scenery) -> CaseInput:
    for rows in (draft.objects, draft.detections):
        rows.sort(key=lambda row: row["image_id"])
    return draft.finished(
        scenery.image_size, is_loose=True, images=scenery.images, classes=scenery.classes
    )


def plain(draft: Draft, **changes: Any) -> CaseInput:
    """About 25 objects and 45 detections, with nothing unusual but the changes to the scenery."""
    sides = SIDES if draft.has_boxes else SIDES[1:]
    scenery = Scenery(numbered(5), numbered(2), sides=sides)
    return clutter(draft, replace(scenery, **changes), clusters=14)


def plain_but(
    change: Callable[[CaseInput, RandomSource], CaseInput],
) -> Callable[[Draft], CaseInput]:
    return lambda draft: change(plain(draft), draft.random)


def add_cluster(draft: Draft, scenery: Scenery, place: Place) -> None:
    """An object, sometimes with neighbours that compete for its detections."""
    random = draft.random
    box = box_anywhere(random, scenery)
    for _ in range(random.pick((1, 1, 1, 2, 2, 3))):
        add_object_and_detections(draft, scenery, place, box)
        box = box_near(random, scenery, box, random.pick((8, 15, 25)))


def add_object_and_detections(draft: Draft, scenery: Scenery, place: Place, box: Box) -> None:
    random = draft.random
    if random.chance(scenery.ignored):
        draft.add_ignored(place, box)
        for _ in range(random.whole(0, 2)):
            draft.add_detection(place, box_near(random, scenery, part_of_box(random, box), 20))
    elif random.chance(scenery.other_area):
        draft.add_object(place, box, area=box[2] * box[3] * random.whole(1, 7) / 8)
    else:
        draft.add_object(place, box)

    for _ in range(random.pick((0, 1, 1, 1, 1, 2, 2, 3))):
        error = random.pick((2, 5, 8, 12, 18, 28))
        merit = random.fraction() + 0.3 - error / 100
        draft.add_detection(place, box_near(random, scenery, box, error), merit)
    if random.chance(0.2):
        confused = place._replace(category=random.pick(scenery.classes))
        misplaced = place._replace(image=random.pick(scenery.images))
        draft.add_detection(random.pick((confused, misplaced)), box_near(random, scenery, box, 5))
    for _ in range(int(scenery.strays + random.fraction())):
        draft.add_detection(any_place(random, scenery), box_anywhere(random, scenery))


def any_place(random: RandomSource, scenery: Scenery) -> Place:
    return Place(random.pick(scenery.images), random.pick(scenery.classes))


def box_anywhere(random: RandomSource, scenery: Scenery) -> Box:
    sides = random.pick(scenery.sides)
    width, height = random.whole(*sides), random.whole(*sides)
    across, down = scenery.image_size
    return [random.whole(1, across - width - 1), random.whole(1, down - height - 1), width, height]


def box_near(random: RandomSource, scenery: Scenery, box: Box, percent: int) -> Box:
    """Each edge moves by up to this share of its side."""
    starts, lengths = [], []
    for start, length, limit in zip(box[:2], box[2:], scenery.image_size, strict=True):
        reach = int(length * percent / 100 + random.fraction())
        low = min(max(start + random.whole(-reach, reach), 1), limit - 3)
        high = min(max(start + length + random.whole(-reach, reach), low + 2), limit - 1)
        starts.append(low)
        lengths.append(high - low)
    return starts + lengths


def part_of_box(random: RandomSource, box: Box) -> Box:
    x, y, width, height = box
    left, top = width * random.whole(0, 6) // 10, height * random.whole(0, 6) // 10
    return [x + left, y + top, width - left, height - top]
