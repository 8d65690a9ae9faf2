"""Small inputs in which every rule can come into play."""

from collections.abc import Callable
from dataclasses import replace

from refmap.protocols import PROTOCOLS

from ...cases.case import CaseInput, Tier
from ...cases.edits import Box, moved_by, with_boxes, with_ids, with_scores, with_settings
from .draft import Draft, Place, numbered
from .random_source import RandomSource
from .scenes import SIDES, Scenery, add_cluster, any_place, box_anywhere

MOST_BOXES = 25
THRESHOLDS = ([0.25], [0.3], [0.75], [0.25, 0.5, 0.75], [0.1, 0.6])


def small_input(draft: Draft, tier: Tier) -> CaseInput:
    random = draft.random
    has_boxes = draft.has_boxes
    scenery = Scenery(
        images=numbered(random.pick((1, 1, 2, 2, 3, 4))),
        classes=numbered(random.pick((1, 1, 1, 2, 2, 3))),
        image_size=random.pick(((640, 480), (200, 200))),
        sides=random.pick((SIDES, SIDES, SIDES[:2], SIDES[1:])) if has_boxes else SIDES[1:],
        ignored=random.pick((0, 0, 0.3)),
        other_area=random.pick((0, 0, 0.5)) if draft.has_area_ranges else 0,
    )
    wanted = random.whole(6, 20)
    while len(draft.objects) + len(draft.detections) < wanted:
        place = any_place(random, scenery)
        if tier == "convention" and random.chance(0.6):
            random.pick((add_tied_overlaps, add_exact_overlap, add_five_objects))(draft, place)
        elif has_boxes and random.chance(0.18):
            random.pick(ON_A_BOUNDARY)(draft, place)
        else:
            add_cluster(draft, scenery, place)
    if random.chance(0.35):
        scenery = with_a_loner(draft, scenery)
    draft.objects = random.shuffled(draft.objects[-(MOST_BOXES // 2) :])
    draft.detections = random.shuffled(draft.detections)[: MOST_BOXES - len(draft.objects)]
    case_input = draft.finished(
        scenery.image_size,
        is_loose=True,
        images=random.shuffled(scenery.images),
        classes=scenery.classes,
    )
    if has_boxes:
        case_input = with_other_coordinates(case_input, random, tier)
    if random.chance(0.04):
        case_input = with_ids(case_input, "categories", range(len(scenery.classes)))
    if random.chance(0.08):
        case_input = with_settings(case_input, iou_thresholds=random.pick(THRESHOLDS))
    return with_other_scores(case_input, random, tier)


def with_a_loner(draft: Draft, scenery: Scenery) -> Scenery:
    """One more image or class, which holds a single box."""
    random = draft.random
    place, box = any_place(random, scenery), box_anywhere(random, scenery)
    if random.chance(0.5):
        scenery = replace(scenery, images=numbered(len(scenery.images) + 1))
        place = place._replace(image=scenery.images[-1])
    else:
        scenery = replace(scenery, classes=numbered(len(scenery.classes) + 1))
        place = place._replace(category=scenery.classes[-1])
    adders: list[Callable[[Place, Box], None]] = [draft.add_object, draft.add_detection]
    adders = [*adders * 3, draft.add_ignored]
    random.pick(adders)(place, box)
    return scenery


def with_other_coordinates(case_input: CaseInput, random: RandomSource, tier: Tier) -> CaseInput:
    if random.chance(0.2):
        parts = 10 if tier == "convention" else 4
        return with_boxes(case_input, lambda box: [each * 3 / parts for each in box])
    if random.chance(0.06):
        shift = random.pick((-100, 90))
        return moved_by(case_input, shift, shift)
    return case_input


def with_other_scores(case_input: CaseInput, random: RandomSource, tier: Tier) -> CaseInput:
    if tier == "convention" and random.chance(0.6):
        levels, step = random.whole(1, 4), random.pick((0, 0, 0, 2**-40))
        return with_scores(
            case_input, lambda place, count: (1 + place * levels // count) / 8 + place * step
        )
    scale = 10 ** random.whole(3, 6)
    if random.chance(0.15):  # close together
        return with_scores(case_input, lambda place, _: (scale // 2 + place) / scale)
    if random.chance(0.05):  # logits
        return with_scores(case_input, lambda place, count: (place - count // 2) * 0.75)
    if random.chance(0.15):  # low
        return with_scores(case_input, lambda place, _: (place + 1) ** 2 / scale)
    return case_input


def corner(random: RandomSource) -> Box:
    return [random.whole(1, 60), random.whole(1, 60)]


def add_sized(draft: Draft, place: Place, object_sides: Box, detection_sides: Box) -> None:
    """An object and a detection with one corner, and these sides as the protocol measures them."""
    start, extra = corner(draft.random), draft.extra_pixel
    draft.add_object(place, [*start, *(side - extra for side in object_sides)])
    draft.add_detection(place, [*start, *(side - extra for side in detection_sides)])


def add_half_overlap(draft: Draft, place: Place) -> None:
    width, height = draft.random.whole(2, 60), draft.random.whole(2, 60)
    add_sized(draft, place, *draft.random.shuffled([(width, height), (2 * width, height)]))


def add_half_ignored(draft: Draft, place: Place) -> None:
    """Exactly half of the detection is the ignored object, which is 0.5 by either measure."""
    add_sized(draft, place, (20, 30), (40, 30))
    draft.add_ignored(place, draft.objects.pop()["bbox"])


def add_size_bound(draft: Draft, place: Place) -> None:
    side = draft.random.pick((32, 96))
    add_sized(draft, place, *draft.random.shuffled([(side, side), (side, side + 3)]))


def add_empty(draft: Draft, place: Place) -> None:
    box = [*corner(draft.random), 0, draft.random.pick((0, 9))]
    draft.add_object(place, box)
    draft.add_detection(place, box)


def add_exact_overlap(draft: Draft, place: Place) -> None:
    unit, height = draft.random.whole(1, 6), draft.random.whole(5, 99)
    twentieths = draft.random.whole(10, 19) if PROTOCOLS[draft.protocol].follows("C2") else 10
    add_sized(draft, place, (20 * unit, height), (twentieths * unit, height))


def add_tied_overlaps(draft: Draft, place: Place) -> None:
    """A detection midway between two objects, and a later one that can take only one of them."""
    random = draft.random
    (x, y), step = corner(random), random.whole(1, 9)
    left, middle, right = ([x + each * step, y, 5 * step, 40] for each in range(3))
    draft.add_object(place, left)
    (draft.add_ignored if random.chance(0.2) else draft.add_object)(place, right)
    merit = random.fraction()
    draft.add_detection(place, middle, merit)
    draft.add_detection(place, random.pick((left, right)), merit * random.fraction())


def add_five_objects(draft: Draft, place: Place) -> None:
    """Brings the class to 5 or 10 objects, so that recall lands on the grid."""
    present = sum(row["category_id"] == place.category for row in draft.objects)
    for index in range(present, 5 if present < 5 and draft.random.chance(0.5) else 10):
        box = [1 + 19 * (index % 10), 170, 16, 16]
        draft.add_object(place, box)
        if draft.random.chance(0.7):
            draft.add_detection(place, box)


ON_A_BOUNDARY = (add_half_overlap, add_half_overlap, add_half_ignored, add_size_bound, add_empty)
