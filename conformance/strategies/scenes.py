"""The scenes that the strategies start from, and the changes that they make to them."""

from collections.abc import Callable
from functools import partial

from hypothesis import strategies as st

from ..cases.case import Question
from ..cases.edits import (
    ids_of,
    part_of,
    with_boxes,
    with_ids,
    with_image_size,
    with_scores,
    with_settings,
)
from ..suite.generated.dice import Dice
from ..suite.generated.draft import Draft, Place, numbered
from ..suite.generated.grid import mixtures
from ..suite.generated.invariants import shuffled
from ..suite.generated.scenes import Scenery, clutter
from ..suite.generated.small import small_question

Edit = Callable[[Question], Question]

SEEDS = st.integers(0, 2**32)
ID_STARTS = st.sampled_from([1, 0, 250, 65_530, 2**24, 2**31 - 3, 2**40])
ID_STEPS = st.sampled_from([1, 10, 256, 1000, 65_536, 2**32])
COUNTS = st.sampled_from([1, 2, 3, 5, 11, 17, 40, 70, 140, 300, 520, 1100])
MOST_CELLS = 2200  # in one scene: the reference and most evaluators take under a second


def boxes(largest: int = 100) -> st.SearchStrategy[list[int]]:
    """x, y, width and height, each a whole number from 1 to `largest`."""
    return st.tuples(*[st.integers(1, largest)] * 4).map(list)


def drawn_scene(draw: st.DrawFn, draft: Draft, strict: bool) -> Question:
    """Each box is drawn on its own, so that Hypothesis can shrink it."""
    images, classes = numbered(draw(st.integers(1, 3))), numbered(draw(st.integers(1, 3)))
    places = st.builds(Place, st.sampled_from(images), st.sampled_from(classes))
    unit = draw(st.sampled_from([1, 4, 8]))
    kinds = st.sampled_from(["detection", "object", "detection", "object", "ignored"])
    nudges = st.just([0] * 4) | st.lists(st.integers(-3, 3), min_size=4, max_size=4)
    for place, box in draw(st.lists(st.tuples(places, boxes(24)), min_size=1, max_size=4)):
        for kind, nudge in draw(st.lists(st.tuples(kinds, nudges), min_size=1, max_size=5)):
            near = [unit * max(each + by, 1) for each, by in zip(box, nudge, strict=True)]
            adders = {"object": draft.add_object, "ignored": draft.add_ignored}
            adders.get(kind, draft.add_detection)(place, near)
    if not draft.detections:
        draft.add_detection(place, [unit * each for each in box])
    return draft.question(images=images, classes=classes)


def small_scene(draw: st.DrawFn, draft: Draft, strict: bool) -> Question:
    return small_question(draft, "convention" if strict and draw(st.booleans()) else "required")


def cluttered_scene(draw: st.DrawFn, draft: Draft, strict: bool) -> Question:
    scenery = Scenery(
        numbered(draw(st.integers(1, 6))),
        numbered(draw(st.integers(1, 4))),
        image_size=draw(st.sampled_from([(640, 480), (200, 300)])),
        ignored=draw(st.sampled_from([0, 0.2])),
        other_area=draw(st.sampled_from([0, 0.5])) * draft.is_coco,
        strays=draw(st.sampled_from([0.4, 0, 12])),
    )
    return clutter(draft, scenery, clusters=draw(st.integers(1, 30)))


def large_scene(draw: st.DrawFn, draft: Draft, strict: bool) -> Question:
    """Many images, many classes or many boxes in an image."""
    room = MOST_CELLS if draft.iou_type == "bbox" else MOST_CELLS // 10
    cells = min(draw(COUNTS), 300, room)
    images = min(draw(COUNTS), max(room // cells**2 * min(cells, 9), 1))
    classes = min(draw(COUNTS), max(room // (8 * cells * images), 1))
    return mixtures(draft, numbered(images), numbered(classes), cells)


SCENES = (drawn_scene, drawn_scene, small_scene, small_scene, cluttered_scene, large_scene)


def id_changes() -> st.SearchStrategy[Edit]:
    def change(question: Question, part: str, start: int, step: int, seed: int) -> Question:
        first = max(start, 1) if part == "annotations" else start
        ids = [first + step * place for place in range(len(ids_of(question, part)))]
        return with_ids(question, part, Dice(seed).shuffled(ids) if seed else ids)

    # Class ids stay low, since many evaluators keep a list as long as the highest.
    high = {"part": st.sampled_from(["images", "annotations"]), "start": ID_STARTS}
    low = {"part": st.just("categories"), "start": st.sampled_from([1, 0, 120, 250])}
    return st.builds(partial, st.just(change), **high, step=ID_STEPS, seed=SEEDS) | st.builds(
        partial, st.just(change), **low, step=st.sampled_from([1, 10]), seed=SEEDS
    )


def score_changes(strict: bool) -> st.SearchStrategy[Edit]:
    maps: list[Callable[[int, int], float]] = [
        lambda place, count: place / max(count - 1, 1),
        lambda place, count: (place - count // 2) / 2,
        lambda place, count: 2.0 + place,
        lambda place, count: (place + 1) / 2**60,
        lambda place, count: 0.5 + place / 2**24,
    ]
    if strict:
        maps += [lambda place, count: 0.5, lambda place, count: (1 + 3 * place // count) / 4]
    return st.sampled_from([partial(with_scores, score_at=each) for each in maps])


def setting_changes(question: Question) -> st.SearchStrategy[Edit]:
    threshold = st.integers(1, 20).map(lambda each: each / 20)
    thresholds = st.lists(threshold, min_size=1, max_size=4, unique=True).map(sorted)
    changes = thresholds.map(lambda chosen: partial(with_settings, iou_thresholds=chosen))
    if question["protocol"] != "coco" or question["iou_type"] == "keypoints":
        return changes
    caps = st.tuples(st.integers(1, 3), st.integers(4, 99), st.just(100)).map(list)
    return changes | caps.map(lambda chosen: partial(with_settings, max_detections=chosen))


def order_changes() -> st.SearchStrategy[Edit]:
    return SEEDS.map(lambda seed: lambda question: shuffled(question, Dice(seed)))


def coordinate_changes() -> st.SearchStrategy[Edit]:
    def change(question: Question, factor: float, shift: int) -> Question:
        image = part_of(question, "images")[0]
        sides = (int(image[side] * factor) + max(shift, 0) + 1 for side in ("width", "height"))
        question = with_image_size(question, *sides)
        return with_boxes(
            question,
            lambda box: [each * factor + shift * (at < 2) for at, each in enumerate(box)],
        )

    factors = st.sampled_from([1, 0.25, 0.37, 2**-6, 3, 200])
    shifts = st.sampled_from([0, -1, -100, 2040, 32_700, 65_500])
    return st.builds(partial, st.just(change), factor=factors, shift=shifts)
