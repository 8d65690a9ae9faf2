"""How well a reading fits: the IoU of some objects with the best detections of their images.

Classes play no part here, so that a wrong layout and wrong classes are each found apart.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...dataset import Dataset, Flags, Floats, Integers
from ...engine.ordering import places_within
from ..joining import Joins
from ..options import ReadOptions, Side
from ..table import Table

MOST_OBJECTS = 256
MOST_PAIRS = 60_000  # so a dense scene gives fewer objects
LEAST_DETECTIONS = 10  # with fewer, the fit alone refuses nothing
MEETS = 0.5  # the IoU at which a detection meets an object
CLOSE = 0.65  # boxes that meet by chance barely do; a fair detector's median IoU is above this
TIGHT = 0.75


class Reading(NamedTuple):
    dataset: Dataset
    tables: tuple[Table, Table]  # the ground truth's, and the detections'
    sides: tuple[Side, Side]
    joins: Joins
    options: ReadOptions


class Doubt(NamedTuple):
    message: str  # with the option for the other reading
    is_certain: bool  # then it is a refusal, and else a warning


@dataclass(frozen=True, eq=False)
class Sample:
    """Some objects, and the detections that may meet them: image by image, and best first."""

    quota: Integers  # how many detections each image of the data set gives
    objects: Integers
    object_image: Integers
    object_box: Floats
    detections: Integers
    detection_image: Integers
    detection_box: Floats

    def all_pairs(self) -> tuple[Integers, Integers]:
        """Each object, with each detection of its image."""
        firsts = self.detection_image.searchsorted(self.object_image)
        counts = self.detection_image.searchsorted(self.object_image, side="right") - firsts
        objects = np.arange(len(counts)).repeat(counts)
        return objects, np.arange(len(objects)) + (firsts - counts.cumsum() + counts).repeat(counts)

    @cached_property
    def pairs(self) -> tuple[Integers, Integers, Floats]:
        """Those that meet at all: the object, the detection and their IoU."""
        objects, detections = self.all_pairs()
        first, second = self.object_box.T.take(objects, 1), self.detection_box.T.take(detections, 1)
        ends = np.minimum(first[:2] + first[2:], second[:2] + second[2:])
        width, height = np.maximum(ends - np.maximum(first[:2], second[:2]), 0)
        shared = width * height
        [rows] = (shared > 0).nonzero()
        union = first[2, rows] * first[3, rows] + second[2, rows] * second[3, rows] - shared[rows]
        return objects[rows], detections[rows], shared[rows] / np.maximum(union, shared[rows])

    @cached_property
    def fit(self) -> Floats:
        """Each object's highest IoU."""
        objects, _, iou = self.pairs
        highest = np.zeros(len(self.objects))
        np.maximum.at(highest, objects, iou)
        return highest

    @property
    def met(self) -> int:
        return int(np.count_nonzero(self.fit >= MEETS))

    @property
    def most_met(self) -> int:
        return min(len(self.objects), len(self.detections))

    @property
    def fits_well(self) -> bool:
        return bool(3 * np.count_nonzero(self.fit >= TIGHT) >= self.most_met)

    def with_detections(self, image: Integers, score: Floats, box: Floats) -> "Sample":
        """The same objects, and the best detections by these columns. An image may be negative."""
        rows = best_rows(self.quota, image, score)
        return replace(self, detections=rows, detection_image=image[rows], detection_box=box[rows])


def sample_of(dataset: Dataset) -> Sample | None:
    objects, detections, image_count = dataset.objects, dataset.detections, len(dataset.images.ids)
    if len(objects) < 2 or len(detections) < 2:
        return None
    detected = np.bincount(detections.image, minlength=image_count)
    # An image's best detections: enough for a fair detector, and too few to meet much by chance.
    quota = 2 * np.bincount(objects.image, minlength=image_count) + 2
    [rows] = (~objects.is_crowd & (detected[objects.image] > 0)).nonzero()
    if not len(rows):
        rows = np.arange(len(objects))
    pairs_of_one = np.minimum(quota, detected)[objects.image[rows]].mean()
    rows = rows[spread(len(rows), int(np.clip(MOST_PAIRS / (pairs_of_one + 1), 24, MOST_OBJECTS)))]
    image = objects.image[rows]
    quota *= np.bincount(image, minlength=image_count) > 0
    found = best_rows(quota, detections.image, detections.score)
    return Sample(
        quota, rows, image, objects.box[rows], found, detections.image[found], detections.box[found]
    )


def spread(count: int, most: int) -> Integers:
    """Rows from all over a table. Steps of the golden ratio fall in with no period of the data."""
    if count <= most:
        return np.arange(count)
    return np.array(sorted(set((np.arange(most) * 0.6180339887 % 1 * count).astype(int).tolist())))


def best_rows(quota: Integers, image: Integers, score: Floats) -> Integers:
    [rows] = np.append(quota > 0, False)[image].nonzero()
    rows = rows[np.lexsort((-score[rows], image[rows]))]
    best: Integers = rows[places_within(image[rows]) < quota[image[rows]]]
    return best


class Gain(NamedTuple):
    """What another reading has over the given one."""

    votes: int  # objects that it fits far better
    is_beyond_chance: bool  # whatever the count of detections


def gain_of(other: Sample, given: Sample) -> Gain | None:
    """None unless nearly all the objects that are met agree on the other reading."""
    is_for = fits_far_better(other.fit, given.fit)
    votes = int(np.count_nonzero(is_for))
    against = np.count_nonzero((given.fit >= MEETS) & (given.fit > other.fit))
    if votes < 2 or against > max(votes - 3, 0) / 4 or 2 * votes < other.met:
        return None
    voters = zip(
        given.object_image[is_for].tolist(), *given.object_box[is_for].T.tolist(), strict=True
    )
    votes = len(set(voters))  # one box under several classes is one piece of evidence
    usual_iou = np.sort(other.fit[is_for])[np.count_nonzero(is_for) // 2]
    if usual_iou >= TIGHT and 3 * votes >= other.most_met:
        return Gain(votes, votes >= 5)
    if usual_iou < CLOSE or votes < 5:
        return None
    # A count's square root varies by about 1/2, so 2 is four standard deviations.
    is_beyond_chance = votes**0.5 - by_chance(other, given) ** 0.5 >= 2
    return Gain(votes, True) if is_beyond_chance else None


def fits_far_better(other: Floats, given: Floats) -> Flags:
    """It meets the object, and halves what the given IoU lacks of 1."""
    return (other >= MEETS) & (1 - other < (1 - given) / 2)


def by_chance(other: Sample, given: Sample) -> float:
    """The votes that the other reading gets from objects that are moved to other images."""
    images, image = np.unique(other.object_image, return_inverse=True)
    steps = {1, len(images) // 2 or 1, len(images) - 1 or 1}
    moved = (replace(other, object_image=np.roll(images, step)[image]) for step in steps)
    return float(np.mean([fits_far_better(each.fit, given.fit).sum() for each in moved]))


def evidence(gain: Gain, given: Sample) -> str:
    return (
        f"of {len(given.objects)} objects tried, detections meet {given.met} as read, and fit "
        f"{gain.votes} far better"
    )
