"""Mistakes in how many detections are scored."""

from collections.abc import Callable
from dataclasses import replace

from refmap.dataset import Dataset, Flags, Integers
from refmap.engine.ordering import Groups, by_class, by_image, by_image_and_class
from refmap.engine.protocol import Protocol
from refmap.engine.steps import is_within_cap

from ..parameters import beside_the_hit, in_another_class, in_other_images, most_detections
from ..record import BOXES, MASKS, Kind
from ..steps.edits import keeping_detections, order_across_classes, places_in_order
from .reporting import recall_caps_ignored

cap = Kind("cap")

COCO_CAP = "Keep the best 100 detections of each image and class (20 for keypoints), after sorting."
NO_OTHER = {
    "C5": "Apply no cap but the protocol's own, for each image and class.",
    "V7": "Score every detection: there is no cap.",
}


def places_in(groups: Groups, order: Integers) -> Integers:
    return places_in_order(groups.detections, order)


def keeping_the_best(
    protocol: Protocol, groups: Callable[[Dataset], Groups], most: float
) -> Protocol:
    def is_kept(dataset: Dataset) -> Flags:
        return places_in(groups(dataset), order_across_classes(protocol, dataset)) < most

    return keeping_detections(protocol, is_kept)


@cap("Detections are not capped.", COCO_CAP, "C5", replaces="cap cap-groups")
def no_cap(protocol: Protocol) -> Protocol:
    return replace(protocol, cap=None)


@cap(
    "Detections are not capped, even for recall at the smaller caps.",
    COCO_CAP,
    "C5",
    iou_types=BOXES | MASKS,
    replaces="cap cap-groups names",
    includes="no-cap",
)
def no_cap_for_any_metric(protocol: Protocol) -> Protocol:
    return recall_caps_ignored(no_cap(protocol))


@cap(
    "Detections are capped for recall, but not for AP.",
    COCO_CAP,
    "C5",
    replaces="cap cap-groups",
    includes="no-cap",
)
def no_cap_for_precision(protocol: Protocol) -> Protocol:
    metrics = (
        each._replace(cap=each.cap or protocol.cap) if each.kind == "recall" else each
        for each in protocol.metrics
    )
    return replace(no_cap(protocol), metrics=tuple(metrics))


@cap(
    "The cap is {} detections an image and class.",
    COCO_CAP,
    "C5",
    replaces="cap",
    parameter=most_detections(beside_the_hit, 50, 10, 99, 101, 300),
)
def another_cap(protocol: Protocol, most: float) -> Protocol:
    return replace(protocol, cap=int(most))


@cap(
    "The caps count all the classes of an image together.",
    COCO_CAP,
    "C5",
    replaces="cap-groups hidden-cap",
)
def cap_across_classes(protocol: Protocol) -> Protocol:
    def places(dataset: Dataset) -> Integers:
        return places_in(by_image(dataset), order_across_classes(protocol, dataset))

    return replace(protocol, places=places)


@cap(
    "The caps keep the first detections in the file, not the best.",
    COCO_CAP,
    "C5",
    latent_under="V7",
    replaces="cap-groups",
)
def cap_before_sorting(protocol: Protocol) -> Protocol:
    def places(dataset: Dataset) -> Integers:
        return places_in(by_image_and_class(dataset), dataset.detections.position.argsort())

    return replace(protocol, places=places)


@cap(
    "The largest cap keeps the first detections in the file, and they are sorted afterwards.",
    COCO_CAP,
    "C5",
    replaces="cap-groups",
)
def largest_cap_before_sorting(protocol: Protocol) -> Protocol:
    in_file = cap_before_sorting(protocol).places
    return keeping_detections(protocol, lambda data: is_within_cap(in_file(data), protocol.cap))


@cap(
    "Only the best {} detections of an image and class are scored.",
    NO_OTHER,
    "V7",
    replaces="cap hidden-cap",
    parameter=most_detections(beside_the_hit, 100, 10, 300, 1000),
)
def cap_under_voc(protocol: Protocol, most: float) -> Protocol:
    return replace(protocol, cap=int(most))


@cap(
    "Only the best {} detections of an image, over all its classes, are scored.",
    NO_OTHER,
    "C5 V7",
    replaces="hidden-cap",
    parameter=most_detections(in_another_class, 100, 10, 300, 1000),
)
def hidden_cap_for_each_image(protocol: Protocol, most: float) -> Protocol:
    return keeping_the_best(protocol, by_image, most)


@cap(
    "Only the best {} detections of a class, over all images, are scored.",
    NO_OTHER,
    "C5 V7",
    replaces="hidden-cap",
    parameter=most_detections(in_other_images, 100, 1000, 10000),
)
def hidden_cap_for_each_class(protocol: Protocol, most: float) -> Protocol:
    return keeping_the_best(protocol, by_class, most)
