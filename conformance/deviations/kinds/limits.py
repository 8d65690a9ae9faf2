"""Mistakes in how many detections LVIS and Open Images score."""

from dataclasses import replace

from refmap.dataset import Dataset, Flags
from refmap.engine.ordering import by_class, by_image, places_within
from refmap.engine.protocol import Drop, Protocol
from refmap.protocols.lvis import limit_on

from ..parameters import beside_the_hit, in_another_class, in_other_images, most_detections
from ..record import Kind
from ..steps.edits import without_drops

limits = Kind("cap", replaces="limit")

FIX = {
    "L1": "Keep the best 300 of each image, over all its classes, before dropping anything else.",
    "L7": "Keep the best 10,000 of each class, over all the images, before dropping anything else.",
    "O5": "Keep the best 10,000 of each image and class.",
}


def limited_by(protocol: Protocol, limit: Drop) -> Protocol:
    unlimited = no_limit(protocol)
    return replace(unlimited, drops=(limit, *unlimited.drops))


@limits("No detection is dropped for being past the limit.", FIX, "L1 L7")
def no_limit(protocol: Protocol) -> Protocol:
    return without_drops(protocol, "limit")


@limits("An image and class may have any number of detections.", FIX, "O5", tier="convention")
def no_limit_for_an_image_and_class(protocol: Protocol) -> Protocol:
    return replace(protocol, cap=None)


@limits(
    "The limit is {} detections for each image and class.",
    FIX,
    "L1 L7 O5",
    parameter=most_detections(beside_the_hit, 300, 100, 1000),
)
def limit_for_each_image_and_class(protocol: Protocol, most: float) -> Protocol:
    return replace(no_limit(protocol), cap=int(most))


@limits(
    "The limit is {} detections for each image, over all its classes.",
    FIX,
    "L1 L7 O5",
    parameter=most_detections(in_another_class, 100, 300, 1000, 299, 301),
)
def limit_for_each_image(protocol: Protocol, most: float) -> Protocol:
    return limited_by(protocol, limit_on(by_image, int(most)))


@limits(
    "The limit is {} detections for each class, over all the images.",
    FIX,
    "L1 L7 O5",
    parameter=most_detections(in_other_images, 1000, 10000, 300),
)
def limit_for_each_class(protocol: Protocol, most: float) -> Protocol:
    return limited_by(protocol, limit_on(by_class, int(most)))


@limits("Detections that are dropped for other reasons use up no place.", FIX, "L1 L7")
def limit_applied_last(protocol: Protocol) -> Protocol:
    drops = sorted(protocol.drops, key=lambda drop: drop.reason == "limit")
    return replace(protocol, drops=tuple(drops))


@limits("An image keeps its first detections in the file, not its best.", FIX, "L1")
def limit_before_sorting(protocol: Protocol) -> Protocol:
    most = max(protocol.settings.max_detections or ())

    def is_late(dataset: Dataset) -> Flags:
        return places_within(dataset.detections.image) >= most

    return limited_by(protocol, Drop("limit", "detections", is_late))
