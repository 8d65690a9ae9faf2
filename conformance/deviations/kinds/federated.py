"""Mistakes about the image labels of LVIS and Open Images, and about LVIS's flags."""

from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset, Flags, Label
from refmap.engine.ordering import by_image_and_class
from refmap.engine.protocol import Drop, Protocol, SizeRange
from refmap.geometry import iou_type_named
from refmap.geometry.boxes import coco_overlap
from refmap.protocols.coco import is_crowd
from refmap.protocols.federated import labelled
from refmap.protocols.lvis import is_not_exhaustive

from ..record import Kind
from ..steps.edits import selecting, with_objects, without_drops

federated = Kind("ignore-rules")

VERIFY = {
    "L3": "Score a detection only if its image has an object of its class or lists it as negative.",
    "O2": "Score a detection only if its image has an object of its class or any label for it.",
}
EXCUSE = "Where a class is not exhaustive, ignore the detections that take nothing, and only those."
FLAGS = "Ignore an object with the ignore key, and let it be taken once. Do not read iscrowd."
EMPTY = {
    "L2": "Drop objects and detections of no area.",
    "O4": "Drop detections of no width or height, and count such objects.",
}


def without_label(protocol: Protocol, label: Label) -> Protocol:
    def edit(dataset: Dataset) -> Dataset:
        assert dataset.labels is not None
        return replace(dataset, labels=dataset.labels.where(dataset.labels.label != label))

    return selecting(protocol, edit)


def dropping_too(protocol: Protocol, *drops: Drop) -> Protocol:
    return replace(protocol, drops=(*protocol.drops, *drops))


def has_ignore_key(dataset: Dataset) -> Flags:
    has_key = dataset.objects.has_ignore_key
    return np.zeros(len(dataset.objects), dtype=bool) if has_key is None else has_key


@federated(
    "Detections of classes that are not verified in their image count as false.",
    VERIFY,
    "L3 O2",
    replaces="verified negative positive",
)
def unverified_detections_scored(protocol: Protocol) -> Protocol:
    return without_drops(protocol, "unverified")


@federated("A negative label does not verify its class.", VERIFY, "L3 O2", replaces="negative")
def negative_labels_unread(protocol: Protocol) -> Protocol:
    return without_label(protocol, Label.NEGATIVE)


@federated("A positive label does not verify its class.", VERIFY, "O2", replaces="positive")
def positive_labels_unread(protocol: Protocol) -> Protocol:
    return without_label(protocol, Label.POSITIVE)


@federated("An object with no label does not verify its class.", VERIFY, "O2", replaces="verified")
def only_labels_verify(protocol: Protocol) -> Protocol:
    def has_no_label(dataset: Dataset) -> Flags:
        return ~np.isin(by_image_and_class(dataset).detections, labelled(dataset, *Label))

    return dropping_too(protocol, Drop("unverified", "detections", has_no_label))


@federated(
    "A miss counts as false even where its class is not exhaustive.",
    EXCUSE,
    "L4",
    replaces="exhaustive",
)
def not_exhaustive_unread(protocol: Protocol) -> Protocol:
    return without_label(protocol, Label.NOT_EXHAUSTIVE)


@federated(
    "Every detection is dropped where its class is not exhaustive, hits included.",
    EXCUSE,
    "L4",
    replaces="exhaustive",
)
def not_exhaustive_detections_dropped(protocol: Protocol) -> Protocol:
    return dropping_too(protocol, Drop("unverified", "detections", is_not_exhaustive))


@federated("Objects with the ignore key count as ordinary.", FLAGS, "L5", replaces="ignore-key")
def ignore_key_unread(protocol: Protocol) -> Protocol:
    return selecting(protocol, lambda dataset: with_objects(dataset, has_ignore_key=None))


@federated(
    "Objects with the ignore key are dropped, so their detections are false.",
    FLAGS,
    "L5",
    replaces="ignore-key",
)
def ignore_key_objects_dropped(protocol: Protocol) -> Protocol:
    return dropping_too(protocol, Drop("empty", "objects", has_ignore_key))


@federated(
    "An object with the ignore key absorbs any number of detections.",
    FLAGS,
    "L5",
    replaces="ignore-key",
)
def ignore_key_objects_reusable(protocol: Protocol) -> Protocol:
    return replace(protocol, reusable=lambda data: protocol.reusable(data) | has_ignore_key(data))


def ignoring_crowds(protocol: Protocol) -> Protocol:
    def ignored(dataset: Dataset, size: SizeRange) -> Flags:
        return protocol.ignored(dataset, size) | is_crowd(dataset)

    return replace(protocol, ignored=ignored)


@federated(
    "Objects marked iscrowd are crowds, as under COCO.",
    FLAGS,
    "L5",
    tier="convention",
    replaces="iscrowd",
)
def iscrowd_read_as_in_coco(protocol: Protocol) -> Protocol:
    boxes = replace(
        ignoring_crowds(protocol),
        overlap=coco_overlap,
        reusable=lambda dataset: protocol.reusable(dataset) | is_crowd(dataset),
    )
    return iou_type_named(protocol.settings.iou_type).measure(boxes, True)


@federated(
    "Detections of no area count as false.",
    EMPTY,
    "L2 O4",
    tier="convention",
    may_be_required=True,  # under Open Images
)
def empty_detections_scored(protocol: Protocol) -> Protocol:
    return without_drops(protocol, "empty", of="detections")


@federated("Objects of no area count, and are missed.", EMPTY, "L2", tier="convention")
def empty_objects_counted(protocol: Protocol) -> Protocol:
    return without_drops(protocol, "empty", of="objects")
