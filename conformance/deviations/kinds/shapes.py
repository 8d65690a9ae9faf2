"""Mistakes that are particular to masks and keypoints."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Flags, Floats, Objects
from refmap.engine.protocol import Protocol
from refmap.geometry import DEFAULT_IOU_TYPE
from refmap.geometry.keypoints.overlap import is_unlabelled, points_of
from refmap.protocols import build_protocol, coco
from refmap.protocols.coco import KEYPOINT_SETTINGS

from ..record import KEYPOINTS, MASKS, Kind, Parameter
from ..steps.edits import adjusting_overlaps, keeping_objects, selecting, with_detections

shape_geometry = Kind("geometry", iou_types=KEYPOINTS)
shape_ignore_rules = Kind("ignore-rules", iou_types=KEYPOINTS)

OKS = "Average exp(−d² / (2 · area · (2 · sigma)²)) over the keypoints whose visibility is above 0."
UNLABELLED = "Keep an object with no labelled keypoints for one match, and ignore it and its match."
DETECTION_SIZE = "Take a detection's size from its `bbox` if it has one, and else from its mask."


@shape_geometry(
    "The boxes' IoU is used for masks.",
    "Count the pixels in both masks, over the pixels in either.",
    "M1",
    iou_types=MASKS,
)
def box_iou_for_masks(protocol: Protocol) -> Protocol:
    boxes = replace(protocol.settings, iou_type=DEFAULT_IOU_TYPE, coordinates="continuous")
    return replace(protocol, overlap=build_protocol(boxes).overlap)


def oks_with(protocol: Protocol, **parts: Any) -> Protocol:
    return replace(protocol, overlap=partial(protocol.overlap, **parts))


@shape_geometry("The sigmas that the caller gives are not used.", OKS, "K4", replaces="sigmas")
def given_sigmas_ignored(protocol: Protocol) -> Protocol:
    own = KEYPOINT_SETTINGS.sigmas or ()
    return oks_with(protocol, sigmas=np.resize(own, len(protocol.settings.sigmas or ())))


@shape_geometry(
    "The sigmas are in effect multiplied by {}: a factor is missing from the exponent, or extra.",
    OKS,
    "K1",
    replaces="sigmas",
    parameter=Parameter((0.5, 0.5**0.5, 2**0.5, 2, 10), (0.1, 0.25, 0.125**0.5, 4)),
)
def sigmas_scaled(protocol: Protocol, factor: float) -> Protocol:
    return oks_with(protocol, sigmas=np.multiply(protocol.settings.sigmas or (), factor))


@shape_geometry(
    "OKS is scaled by {} times the box's area, not by the object's `area`.",
    OKS,
    "K1",
    replaces="scale",
    parameter=Parameter((1, 0.53)),
)
def oks_scaled_by_box(protocol: Protocol, factor: float) -> Protocol:
    def box_area(objects: Objects) -> Floats:
        return objects.box[:, 2] * objects.box[:, 3] * factor

    return oks_with(protocol, scale=box_area)


@shape_geometry("Keypoints that are not labelled enter OKS.", OKS, "K1", replaces="visibility")
def unlabelled_keypoints_compared(protocol: Protocol) -> Protocol:
    return oks_with(protocol, compared=lambda objects: points_of(objects)[..., 2] >= 0)


@shape_geometry(
    "Hidden keypoints (visibility 1) stay out of OKS.", OKS, "K1", replaces="visibility"
)
def hidden_keypoints_left_out(protocol: Protocol) -> Protocol:
    return oks_with(protocol, compared=lambda objects: points_of(objects)[..., 2] > 1)


@shape_ignore_rules(
    "Objects with no labelled keypoints count.", UNLABELLED, "K2", replaces="unlabelled"
)
def unlabelled_objects_counted(protocol: Protocol) -> Protocol:
    return replace(protocol, ignored=coco.ignored)


@shape_ignore_rules(
    "Objects with no labelled keypoints count, and their OKS of 0 lets nothing match them.",
    UNLABELLED,
    "K2",
    replaces="unlabelled",
)
def unlabelled_objects_always_missed(protocol: Protocol) -> Protocol:
    return adjusting_overlaps(
        unlabelled_objects_counted(protocol),
        lambda overlaps, data, objects: np.where(is_unlabelled(data)[objects], 0.0, overlaps),
    )


@shape_ignore_rules(
    "Objects with no labelled keypoints are dropped before matching.",
    UNLABELLED,
    "K2",
    replaces="unlabelled",
)
def unlabelled_objects_dropped(protocol: Protocol) -> Protocol:
    return keeping_objects(protocol, lambda data: ~is_unlabelled(data) | data.objects.is_crowd)


@shape_ignore_rules(
    "An object with no labelled keypoints absorbs any number of detections, as a crowd does.",
    UNLABELLED,
    "K2",
    replaces="unlabelled repeats",
)
def unlabelled_objects_reusable(protocol: Protocol) -> Protocol:
    def reusable(dataset: Dataset) -> Flags:
        return protocol.reusable(dataset) | is_unlabelled(dataset)

    return replace(protocol, reusable=reusable)


@shape_ignore_rules(
    "A detection's size is its mask's, even when it has a `bbox`.",
    DETECTION_SIZE,
    "M3",
    tier="convention",
    iou_types=MASKS,
    replaces="detection-area",
    only_under="C9",
)
def detection_size_from_mask(protocol: Protocol) -> Protocol:
    def measured(dataset: Dataset) -> Dataset:
        # The box path never imports pycocotools.
        from refmap.geometry.masks import with_pixel_areas

        return with_pixel_areas(dataset)

    return selecting(protocol, measured)


@shape_ignore_rules(
    "A detection's size is that of the box around its mask, even when it has no `bbox`.",
    DETECTION_SIZE,
    "M3",
    iou_types=MASKS,
    replaces="detection-area",
    only_under="C9",
)
def detection_size_from_box(protocol: Protocol) -> Protocol:
    return selecting(
        protocol, lambda data: with_detections(data, area=data.detections.box[:, 2:].prod(1))
    )
