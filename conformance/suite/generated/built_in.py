"""A validation set as a trained detector leaves it, on which to measure what a fault costs.

It is no case of the suite, and never bears on a verdict.
"""

from dataclasses import replace
from functools import lru_cache

from refmap.geometry import iou_type_named
from refmap.protocols import PROTOCOLS

from ...cases.case import CaseInput, Row
from ...cases.edits import part_of, with_boxes, with_each, with_parts, with_scores
from ...cases.features import leaves
from .draft import Draft, numbered
from .figures import ARTISTS, Size, drawn
from .random_source import RandomSource
from .untidy import Frame, Style, add_object, any_frame, beside, detector, finished

BOXES = Style(images=100, classes=10, image_sizes=[(640, 480)], sides=(8, 330))
# Evaluators often hold every mask as an array of pixels.
SHAPES = Style(images=30, classes=3, image_sizes=[(320, 240)], sides=(12, 170))
OBJECTS_IN_AN_IMAGE = (1, 1, 2, 2, 3, 4, 5, 7, 10, 22)
IGNORED_SHARES = {"difficult": 0.12}
OTHER_IGNORED_SHARE = 0.02
FEATURE_OF_FLAG = {"iscrowd": "crowd"}
ONE_IN = 33  # images has no objects, another no detections, and another over 100 of them


@lru_cache(maxsize=4)
def built_in_data(protocol: str, iou_type: str, avoided: frozenset[str]) -> CaseInput:
    """The same on every run. It has the features to be avoided only if it must."""
    draft = Draft(protocol, iou_type, RandomSource("built-in data"))
    has_boxes = iou_type_named(iou_type).scores_boxes
    style = BOXES if has_boxes else SHAPES
    classes = 1 if "several-classes" in avoided else style.classes
    flag = PROTOCOLS[protocol].ignore_flag
    is_ignoring = FEATURE_OF_FLAG.get(flag, flag) not in avoided
    ignored = IGNORED_SHARES.get(flag, OTHER_IGNORED_SHARE) * is_ignoring
    style = replace(style, classes=classes, ignored=ignored)
    for image in numbered(style.images):
        add_image(draft, style, image, avoided)

    data = with_scores(finished(draft, sizes_of(style), numbered(classes)), confidence)
    if has_boxes:
        if "fractional-coordinates" in avoided:
            data = with_boxes(data, lambda box: list(map(round, box)))
        data = with_only_sound_boxes(data)
    if "polygons" in avoided and iou_type_named(iou_type).counts_pixels:
        data = with_each(data, annotations=with_its_mask_drawn)
    return data


def with_its_mask_drawn(row: Row) -> Row:
    return row | {"segmentation": drawn(row["segmentation"], SHAPES.image_sizes[0])}


def sizes_of(style: Style) -> dict[int, Size]:
    return dict.fromkeys(numbered(style.images), style.image_sizes[0])


def add_image(draft: Draft, style: Style, image: int, avoided: frozenset[str]) -> None:
    random, start = draft.random, len(draft.detections)
    oddities = ("image-without-objects", "image-without-detections", "over-100-detections")
    is_empty, is_missed, is_crowded = (
        image % ONE_IN == turn and feature not in avoided
        for turn, feature in enumerate(oddities, start=5)
    )
    subject, sizes = any_class(random, style), sizes_of(style)

    def somewhere() -> Frame:
        frame = any_frame(random, style, sizes)
        category = subject if random.chance(0.6) else any_class(random, style)
        return frame._replace(image=image, category=category)

    frame, count = somewhere(), 0 if is_empty else random.pick(OBJECTS_IN_AN_IMAGE)
    for _ in range(count + 30 * is_crowded):
        frame = beside(random, frame) if random.chance(0.1) else somewhere()
        add_object_and_detections(draft, style, frame)
    for _ in range(random.whole(2, 16) + 60 * is_crowded):
        stray = detector(draft, style, somewhere(), ARTISTS[draft.iou_type].sketch(random))
        merit = 0.85 * random.fraction() * random.fraction()
        draft.detections.append(stray(0) | {"score": merit})
    if is_missed:
        del draft.detections[start:]


def any_class(random: RandomSource, style: Style) -> int:
    """Early classes are common, and late ones rare."""
    return 1 + int(style.classes * random.fraction() * random.between(0.4, 1))


def add_object_and_detections(draft: Draft, style: Style, frame: Frame) -> None:
    """A hard object is missed, or found badly and with little confidence. Small ones are harder."""
    random, sketch = draft.random, ARTISTS[draft.iou_type].sketch(draft.random)
    add_object(draft, style, frame, sketch)
    smallness = 1 - min(frame.across[0] / style.sides[1] * 3, 1)
    hardness = random.fraction() * (0.7 + 0.5 * smallness)

    def add(seen: Frame, error: float, merit: float) -> None:
        draft.detections.append(detector(draft, style, seen, sketch)(error) | {"score": merit})

    if hardness < 0.8:
        add(frame, 0.03 + 0.3 * hardness * random.fraction(), random.near(1 - hardness, 0.2))
    for _ in range(random.pick((0, 0, 1, 1, 2))):  # what suppression left
        add(frame, random.between(0.25, 0.6), random.between(0, 0.7))
    if random.chance(0.25):
        add(frame._replace(category=any_class(random, style)), 0.1, random.between(0.1, 0.9))


def confidence(place: int, count: int) -> float:
    """From 0.001 up, all different, and most of them low."""
    share = place / count
    return round(0.001 + 0.05 * share + 0.94 * share**6, 6)


def with_only_sound_boxes(data: CaseInput) -> CaseInput:
    """Clipping and rounding leave a few with no area, or just past the border."""
    image = part_of(data, "images")[0]

    def sound(part: str) -> list[Row]:
        rows = part_of(data, part)
        return [row for row in rows if min(row["bbox"][2:]) > 1 and not leaves(row["bbox"], image)]

    return with_parts(data, annotations=sound("annotations"), detections=sound("detections"))
