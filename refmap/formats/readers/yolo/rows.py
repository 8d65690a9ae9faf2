"""What the numbers of a YOLO row are, when there are more than a box's.

Ultralytics writes a class; then a box, a polygon, a box and its keypoints, or the four corners of
a rotated box; then a confidence with save_conf=True; and then a track id when tracking.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....dataset import Flags, Floats, Integers
from ....errors import InputError
from ...options import Side, option
from ...table import Locate, Skeleton
from ..class_names import Description
from ..rotated import are_rotated_boxes, refuse_rotated

SAMPLE = 200  # rows that show what kind they all are
NO_CONFIDENCE = "with no confidence: save them with save_conf=True"
NAME_THE_YAML = f"give the data set's YAML with {option('class_names')}; for poses it has kpt_shape"


class Numbers(NamedTuple):
    """Those after each row's class, end to end."""

    values: Floats
    starts: Integers
    counts: Integers

    def table(self, count: int, rows: slice = slice(None)) -> Floats:
        """The first numbers of rows that have so many."""
        return self.values.take(self.starts[rows, None] + np.arange(count))

    def last(self) -> Floats:
        return self.values.take(self.starts + self.counts - 1)

    def shortened(self, by: Flags | int) -> "Numbers":
        return self._replace(counts=self.counts - by)

    def of_row(self, row: int) -> Floats:
        return self.values[self.starts[row] :][: self.counts[row]]


def is_whole(values: Floats) -> Flags:
    whole: Flags = (values >= 0) & (values == np.floor(values))
    return whole


def skeleton_in(
    numbers: Numbers, described: Description, side: Side, where: str
) -> Skeleton | None:
    """None unless the rows are poses. Rows that could as well be polygons are not guessed."""
    if side.iou_type.is_oriented:
        return None
    if described.skeleton:
        return described.skeleton
    width = int(numbers.counts[0])
    extra = width - 4 - side.is_detections
    if extra < 2 or (numbers.counts != width).any():
        return None
    sample = numbers.table(width, slice(None, None, len(numbers.counts) // SAMPLE + 1))
    if extra == 4 and are_rotated_boxes(sample[:, :8].reshape(-1, 4, 2)):
        return None
    could_be_polygons = extra % 2 == 0 and bool((sample[:, : 4 + extra] < 2).all())
    is_said = described.is_yaml or side.is_as_given or side.iou_type.takes_polygons
    fitting = list(skeletons_that_fit(sample))
    if could_be_polygons and is_said and not side.iou_type.has_skeleton:
        # A pose model may be scored on a data set of boxes, and its visibilities show it.
        may_differ = side.is_detections and not side.is_as_given
        fitting = [each for each in fitting if may_differ and min(each[0][:2]) >= 3]
    if not fitting:
        return None
    skeleton, rest = next((each for each in fitting if each[1] >= side.is_detections), fitting[0])
    if rest < side.is_detections:
        raise InputError(
            f"{where}: the rows are poses of {skeleton.points} points, {NO_CONFIDENCE}"
        )
    if could_be_polygons and not side.iou_type.has_skeleton and skeleton.numbers == 2:
        raise InputError(
            f"{where}: the rows could be polygons, or boxes followed by keypoints: {NAME_THE_YAML}"
        )
    return skeleton


def skeletons_that_fit(rows: Floats) -> Iterator[tuple[Skeleton, int]]:
    """A box, and points that nearly all lie about it or are unlabelled; and the numbers left."""
    centre, size = rows[:, None, :2], rows[:, None, 2:4]
    is_in_image = (np.abs(centre - 0.5) + size / 2 <= 0.55).all(axis=2)
    for numbers, rest in ((3, 0), (3, 1), (3, 2), (2, 0), (2, 1)):
        count, left_over = divmod(rows.shape[1] - 4 - rest, numbers)
        if count < 1 or left_over or (rest == 2 and not is_whole(rows[:, -1]).all()):
            continue
        points = rows[:, 4 : 4 + count * numbers].reshape(len(rows), count, numbers)
        is_near = (np.abs(points[..., :2] - centre) <= 0.6 * size).all(axis=2)
        fits = (is_near | (points[..., :2] <= 0).all(axis=2)) & is_in_image
        if fits.mean() >= 0.8 and (numbers == 2 or are_visibilities(points)):
            yield Skeleton(count, numbers), rest


def are_visibilities(points: Floats) -> bool:
    """Each point's third number. In a polygon it would be one more x or y, close to the others."""
    third, places = points[..., 2], points[..., :2].reshape(len(points), -1)
    lowest, highest = places.min(axis=1, keepdims=True), places.max(axis=1, keepdims=True)
    is_apart = (third < lowest - 0.05) | (third > highest + 0.05)
    return bool(is_whole(third).all() or is_apart.mean() >= 0.3)


def without_track_ids(
    numbers: Numbers, skeleton: Skeleton | None, side: Side, file: Integers, locate: Locate
) -> Numbers:
    """A track id is a whole number, one more than the row needs, and once in an image."""
    extra = numbers.counts - 4 - side.is_detections
    has_one_more = extra % 2 == 1 if skeleton is None else np.isin(extra, (1, skeleton.width + 1))
    last = numbers.last()
    has_id = has_one_more & (extra > 0) & is_whole(last)
    tracks = file[has_id] + 1j * last[has_id]
    if len(np.unique(tracks)) < len(tracks):
        has_id[:] = False
    numbers = numbers.shortened(has_id)
    if side.is_detections and side.confidence is None and not side.is_as_given:
        score = numbers.last()
        if is_whole(score).all() and score.max() > 1 and (extra >= 0).all():
            raise InputError(
                f"{locate(int((score > 1).argmax()))}: the rows end in whole numbers, as track ids "
                f"do {NO_CONFIDENCE}; if those are scores, set {option('confidence')} to last"
            )
    return numbers


def boxes_around(numbers: Numbers, is_polygon: Flags, side: Side, locate: Locate) -> Floats:
    """cx, cy, w, h for each polygon; NaN if a number is far from 0..1, as a visibility of 2 is."""
    starts, counts = numbers.starts[is_polygon], numbers.counts[is_polygon]
    firsts = counts.cumsum() - counts
    points = numbers.values[np.arange(counts.sum()) + (starts - firsts).repeat(counts)]
    points = np.where((points > -1) & (points < 2), points, np.nan).reshape(-1, 2)
    are_quadrilaterals = is_polygon.all() and (counts == 8).all()
    is_checked = side.iou_type.scores_boxes and not side.is_as_given
    if is_checked and are_quadrilaterals and are_rotated_boxes(points.reshape(-1, 4, 2)):
        if_not = f"; to score the upright boxes all the same, add {option('as_given')}"
        refuse_rotated(locate(0), "each row has four corners", if_not)
    least, most = (each.reduceat(points, firsts // 2) for each in (np.minimum, np.maximum))
    return np.hstack([(least + most) / 2, most - least])
