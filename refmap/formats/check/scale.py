"""Detections that were never scaled back from the network's input, or are in 0..100 or 0..1000."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...dataset import Floats
from ..options import PLAIN_LAYOUTS, option
from .boxes import LAYOUT_WORDS, own_layout, readings
from .sample import LEAST_DETECTIONS, TIGHT, Doubt, Reading, Sample, evidence, gain_of, spread
from .structure import are_fractions

LEAST_PLACES = 8  # a scale can be found that takes any one box to any other
MOST_PAIRS = 2000  # from which a scale is estimated
ALIKE = 0.15  # the logarithm of a ratio of sizes
STEP = 0.04  # the same, of scales


def doubt(reading: Reading, given: Sample) -> Doubt | None:
    detections, table = reading.dataset.detections, reading.tables[1]
    if (
        len(detections) < LEAST_DETECTIONS
        or len(given.objects) < LEAST_PLACES
        or given.fits_well  # as it does with no detection to try
        or are_fractions(given.detection_box) != are_fractions(given.object_box)  # a layout's job
    ):
        return None
    written = table.box[detections.position[given.detections]]
    gains = [
        (other.fit.sum(), gain, layout, scale)
        for layout, box in readings(
            reading, 1, written, given.detection_image, given.object_box, PLAIN_LAYOUTS
        )
        for other, scale in scaled_back(reading, replace(given, detection_box=box))
        if (gain := gain_of(other, given)) and places(other) >= LEAST_PLACES
    ]
    if not gains:
        return None
    _, gain, layout, (across, down) = max(gains, key=lambda each: each[0])
    remedy = "take the boxes back to the ground truth's pixels, without any padding"
    if layout != own_layout(table):
        remedy += f", and note that they are {LAYOUT_WORDS[layout.removeprefix('normalised-')]}"
    if any(each.is_normalised for each in reading.tables):
        remedy += f", or correct {option('image_sizes')}"
    return Doubt(
        f"{table.source}: the boxes look like those of resized images, in "
        f"{reading.dataset.images.names[given.detection_image[0]]!r} by {across:.3g} across and "
        f"{down:.3g} down: {evidence(gain, given)} at that scale; if so, {remedy}",
        gain.is_beyond_chance,
    )


def ways_to_resize(sizes: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The lengths of each image that become the same in all, and the padding before it."""
    none = np.zeros_like(sizes)
    yield none + 1, none
    if not np.isnan(sizes).any():
        longer, shorter = (none + pick(sizes, axis=1, keepdims=True) for pick in (np.max, np.min))
        yield sizes, none
        yield shorter, none
        yield longer, none
        yield longer, (longer - sizes) / 2  # a square letterbox
        yield longer, -sizes % (longer / 20) / 2  # one of 640 pixels, padded to a stride of 32


def scaled_back(reading: Reading, given: Sample) -> Iterator[tuple[Sample, list[float]]]:
    """By each way for which many pairs agree on a scale; and that scale, in the first image."""
    objects, detections = given.all_pairs()
    some = spread(len(given.objects), max(24, MOST_PAIRS * len(given.objects) // len(objects)))
    [rows] = np.isin(objects, some).nonzero()
    objects, detections = objects[rows], detections[rows]
    sizes = reading.dataset.images.sizes[given.detection_image]
    truth, found = given.object_box[objects], given.detection_box[detections]
    for lengths, padding in ways_to_resize(sizes):
        unit, before = lengths.take(detections, 0), padding.take(detections, 0)
        expected = np.hstack([(truth[:, :2] + before) / unit, truth[:, 2:] / unit])
        factor = usual_factor(expected, found, max(3, len(some) / 12))
        if factor is None:
            continue
        box = given.detection_box / np.tile(factor / lengths, 2)
        box[:, :2] -= padding
        other = replace(given, detection_box=box)
        is_only_padded = np.median(np.abs(np.log(factor / lengths)), axis=0).max() < STEP / 4
        if is_only_padded or gain_of(other, shifted_alike(given, other)):
            yield other, (factor / lengths[0]).tolist()


def shifted_alike(given: Sample, other: Sample) -> Sample:
    """A poor detector may be off by the same amount everywhere. A scale must explain more."""
    change = other.detection_box - given.detection_box
    shift = np.median(change[:, :2] + change[:, 2:] / 2, axis=0)
    return replace(given, detection_box=given.detection_box + np.append(shift, (0, 0)))


def usual_factor(first: Floats, second: Floats, least: float) -> Floats | None:
    """For x and for y. A pair votes for the ratio of its centres, if its sizes have that too."""
    with np.errstate(all="ignore"):
        ratio = np.log((2 * second[:, :2] + second[:, 2:]) / (2 * first[:, :2] + first[:, 2:]))
        error = np.abs(np.log(second[:, 2:] / first[:, 2:]) - ratio)
    is_vote = np.maximum(error[:, 0], error[:, 1]) < ALIKE
    if len(votes := ratio[is_vote]) < least:
        return None
    across, down = (np.abs(each - each[spread(len(each), 60), None]) < STEP for each in votes.T)
    is_near = across & down
    votes = votes[is_near[is_near.sum(axis=1).argmax()]]
    return np.exp(np.median(votes, axis=0)) if len(votes) >= least else None


def places(sample: Sample) -> int:
    """Of the objects that are met tightly. A fixed camera shows a few again and again."""
    box = sample.object_box[sample.fit >= TIGHT]
    if not len(box):
        return 0
    centres = (box[:, :2] + box[:, 2:] / 2) / (np.median(box[:, 2:]) / 8)
    return len(np.unique(centres.round(), axis=0))
