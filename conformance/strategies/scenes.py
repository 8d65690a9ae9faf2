"""The scenes that the strategies start from."""

from hypothesis import strategies as st

from ..cases.case import CaseInput
from ..suite.generated.draft import Draft, Place, numbered
from ..suite.generated.figures import ARTISTS
from ..suite.generated.grid import mixtures
from ..suite.generated.realistic import LARGE, SHAPE_CHANGES
from ..suite.generated.scenes import Scenery, clutter
from ..suite.generated.small import small_input
from ..suite.generated.untidy import Style, untidy

COUNTS = st.sampled_from([1, 2, 3, 5, 11, 17, 40, 70, 140, 300, 520, 1100])
MOST_CELLS = 2200  # in one scene: the reference and most evaluators take under a second


def boxes(largest: int = 100) -> st.SearchStrategy[list[int]]:
    """x, y, width and height, each a whole number from 1 to `largest`."""
    return st.tuples(*[st.integers(1, largest)] * 4).map(list)


def drawn_scene(draw: st.DrawFn, draft: Draft, strict: bool) -> CaseInput:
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
    return draft.finished(is_loose=True, images=images, classes=classes)


def small_scene(draw: st.DrawFn, draft: Draft, strict: bool) -> CaseInput:
    return small_input(draft, "convention" if strict and draw(st.booleans()) else "required")


def cluttered_scene(draw: st.DrawFn, draft: Draft, strict: bool) -> CaseInput:
    scenery = Scenery(
        numbered(draw(st.integers(1, 6))),
        numbered(draw(st.integers(1, 4))),
        image_size=draw(st.sampled_from([(640, 480), (200, 300)])),
        ignored=draw(st.sampled_from([0, 0.2])),
        other_area=draw(st.sampled_from([0, 0.5])) * draft.has_area_ranges,
        strays=draw(st.sampled_from([0.4, 0, 12])),
    )
    return clutter(draft, scenery, clusters=draw(st.integers(1, 30)))


def large_scene(draw: st.DrawFn, draft: Draft, strict: bool) -> CaseInput:
    """Many images, many classes or many boxes in an image."""
    room = MOST_CELLS if draft.has_boxes else MOST_CELLS // 10
    cells = min(draw(COUNTS), 300, room)
    images = min(draw(COUNTS), max(room // cells**2 * min(cells, 9), 1))
    classes = min(draw(COUNTS), max(room // (8 * cells * images), 1))
    return mixtures(draft, numbered(images), numbered(classes), cells)


def untidy_scene(draw: st.DrawFn, draft: Draft, strict: bool) -> CaseInput:
    """Shapes between pixels, thin or large, at the border, and near a threshold."""
    if draft.iou_type not in ARTISTS:
        return cluttered_scene(draw, draft, strict)
    styles = st.builds(
        Style,
        objects=st.integers(1, 19),
        images=st.integers(1, 4),
        classes=st.sampled_from([1, 1, 3]),
        sides=st.sampled_from([(8, 150), (3, 12), (60, 190)]),
        is_thin=st.sampled_from([False, False, True]),
        border=st.sampled_from(["inside", "on", "past", "corner"]),
        ignored=st.sampled_from([0, 0, 0.3]),
        is_near_thresholds=st.booleans(),
    )
    case_input = untidy(draft, draw(styles | styles | styles | st.just(LARGE)))
    for change in SHAPE_CHANGES.get(draft.iou_type, ()):
        if draw(st.booleans()):
            case_input = change(case_input, draft.random)
    return case_input


SCENES = (*(drawn_scene, small_scene, untidy_scene) * 2, cluttered_scene, large_scene)
