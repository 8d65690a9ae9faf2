"""Images that are passed over for lack of objects or detections. These are ignore rules too."""

import numpy as np

from refmap.dataset import Dataset, Flags
from refmap.engine.ordering import by_image_and_class
from refmap.engine.protocol import Protocol

from ..record import Kind
from ..steps.edits import keeping_detections, keeping_objects

skipping = Kind("ignore-rules")

EVERY_IMAGE = "Score every listed image, with or without objects or detections."


@skipping(
    "Detections in images without objects are skipped.",
    EVERY_IMAGE,
    "S2",
    replaces="skipped-detections",
)
def images_without_objects_skipped(protocol: Protocol) -> Protocol:
    return keeping_detections(
        protocol, lambda data: np.isin(data.detections.image, data.objects.image)
    )


@skipping(
    "Detections are skipped in images without an object of their class.",
    EVERY_IMAGE,
    "S2",
    replaces="skipped-detections",
)
def detections_without_objects_skipped(protocol: Protocol) -> Protocol:
    def has_object(dataset: Dataset) -> Flags:
        groups = by_image_and_class(dataset)
        return np.isin(groups.detections, groups.objects)

    return keeping_detections(protocol, has_object)


@skipping(
    "Objects in images without detections are not counted.",
    EVERY_IMAGE,
    "S2",
    replaces="skipped-objects",
)
def images_without_detections_skipped(protocol: Protocol) -> Protocol:
    return keeping_objects(
        protocol, lambda data: np.isin(data.objects.image, data.detections.image)
    )


@skipping(
    "Objects are not counted in images without a detection of their class.",
    EVERY_IMAGE,
    "S2",
    replaces="skipped-objects",
)
def objects_without_detections_skipped(protocol: Protocol) -> Protocol:
    def has_detection(dataset: Dataset) -> Flags:
        groups = by_image_and_class(dataset)
        return np.isin(groups.objects, groups.detections)

    return keeping_objects(protocol, has_detection)
