"""Keypoints that one side writes with y before x, as MoveNet and PoseNet do."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...dataset import Floats, Integers
from ...geometry.keypoints.overlap import points_of
from .sample import LEAST_DETECTIONS, Doubt, Reading, Sample, evidence, gain_of

SIGMA = 0.08  # for every keypoint: about that of COCO's shoulders


@dataclass(frozen=True, eq=False)
class PoseSample(Sample):
    """It fits by OKS, where other samples fit by IoU."""

    object_area: Floats
    object_points: Floats  # object × keypoint × (x, y, visibility)
    detection_points: Floats  # detection × keypoint × (x, y)

    @cached_property
    def pairs(self) -> tuple[Integers, Integers, Floats]:
        objects, detections = self.all_pairs()
        truth, area = self.object_points[objects], self.object_area[objects, None]
        squared = np.square(truth[..., :2] - self.detection_points[detections]).sum(axis=2)
        is_labelled = truth[..., 2] > 0
        similarity = np.exp(-squared / (8 * SIGMA**2 * np.maximum(area, 1e-9))) * is_labelled
        return objects, detections, similarity.sum(axis=1) / np.maximum(is_labelled.sum(axis=1), 1)


def doubt(reading: Reading, sample: Sample) -> Doubt | None:
    objects, detections = reading.dataset.objects, reading.dataset.detections
    truth, found = points_of(objects)[sample.objects], points_of(detections)[sample.detections]
    if truth.shape[1] != found.shape[1]:  # refused later
        return None
    given = PoseSample(
        sample.quota,
        sample.objects,
        sample.object_image,
        sample.object_box,
        sample.detections,
        sample.detection_image,
        sample.detection_box,
        objects.area[sample.objects],
        truth,
        found[..., :2],
    )
    if given.fits_well:
        return None
    if not (gain := gain_of(replace(given, detection_points=found[..., 1::-1]), given)):
        return None
    return Doubt(
        f"{reading.tables[1].source}: the keypoints look written with y first, here or in "
        f"{reading.tables[0].source}: {evidence(gain, given)} that way; if so, write x first",
        gain.is_beyond_chance and len(detections) >= LEAST_DETECTIONS,
    )
