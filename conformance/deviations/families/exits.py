"""A loop over classes, images or detections ends where it should skip one turn."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from refmap.dataset import Dataset, Flags, Integers
from refmap.engine.curves import FALSE_POSITIVE, IGNORED, TRUE_POSITIVE, Outcomes
from refmap.engine.ordering import by_class, by_image_and_class
from refmap.engine.protocol import Matching, Protocol
from refmap.engine.steps import is_within_cap

from ..record import Kind
from ..steps.edits import IMAGE_ORDERS, Records, amending_outcomes, editing, inverse
from .means import by_id, listed
from .records import Grouping

exits = Kind(
    "ignore-rules",
    family="A loop over classes, images or detections has `break` for `continue`.",
)

GO_ON = "Skip that one turn of the loop, and go on with the next."

# Each is told whether there are objects, and whether there are detections.
LACKS: dict[str, Callable[[Flags, Flags], Flags]] = {
    "objects": lambda objects, _: ~objects,
    "detections": lambda _, detections: ~detections,
    "any record": lambda objects, detections: ~(objects | detections),
}


def ending_classes(lack: str, order: Callable[[Dataset], Integers], protocol: Protocol) -> Protocol:
    def to_find(done: Matching) -> Flags:
        data, counted = done.dataset, protocol.to_find(done)
        classes = order(data)
        has = (data.objects.category[counted], data.detections.category)
        has_ended = LACKS[lack](*(np.isin(classes, each) for each in has)).cumsum() > 0
        return counted & np.isin(data.objects.category, classes[~has_ended])

    return replace(protocol, to_find=to_find)


for lack, (how, order) in product(LACKS, {"by id": by_id, "as listed": listed}.items()):
    exits.add(
        f"classes {how} end at one without {lack}",
        f"The loop over the classes, {how}, ends at the first without {lack}.",
        GO_ON,
        "S6",
        partial(ending_classes, lack, order),
        kind="averaging",
        replaces="exit",
    )


def ending_images(lack: str, order: str, by_class: bool, side: str, protocol: Protocol) -> Protocol:
    def kept(data: Dataset, rows: Records) -> Records:
        place = inverse(IMAGE_ORDERS[order](data))
        has = np.zeros((2, len(data.classes.ids) if by_class else 1, len(place)), dtype=bool)
        sides: list[Records] = [data.objects, data.detections]
        for table, each in zip(has, sides, strict=True):
            table[each.category * by_class, place[each.image]] = True
        has_ended = LACKS[lack](has[0], has[1]).cumsum(axis=1) > 0
        return rows.where(~has_ended[rows.category * by_class, place[rows.image]])

    return editing(protocol, side, kept)


for lack, how, of_class, side in product(
    LACKS, IMAGE_ORDERS, (True, False), ("records", "detections")
):
    loop = "images" if side == "records" else "images' detections"
    end = f"without {lack}" + " of the class" * of_class
    exits.add(
        f"{loop} {how} end at one {end}",
        f"The loop over the {loop}, {how}, ends at the first image {end}.",
        GO_ON,
        "S2",
        partial(ending_images, lack, how, of_class, side),
        replaces="exit",
    )


def ending_detections(at: int, rest: int, grouping: Grouping, protocol: Protocol) -> Protocol:
    """After the first outcome `at` in a group, each detection has the outcome `rest`."""

    def amend(outcomes: Outcomes, done: Matching) -> None:
        groups = grouping(done.dataset)
        rank, is_scored = np.arange(outcomes.shape[1]), is_within_cap(done.places, protocol.cap)
        is_excused = protocol.excused(done.dataset, done.size)
        for row in outcomes:
            end = np.full(groups.count, len(rank))
            np.minimum.at(end, groups.detections[row == at], rank[row == at])
            is_later = (rank > end[groups.detections]) & is_scored
            row[is_later] = np.where(is_excused, IGNORED, rest)[is_later]

    return amending_outcomes(protocol, amend)


OUTCOMES = {"false": FALSE_POSITIVE, "true": TRUE_POSITIVE, "ignored": IGNORED}
for at, (fate, rest), (group, grouping) in product(
    OUTCOMES,
    {"lost": IGNORED, "false": FALSE_POSITIVE}.items(),
    {"an image and class": by_image_and_class, "a class": by_class}.items(),
):
    exits.add(
        f"detections of {group} {fate} after one {at}",
        f"The loop over the detections of {group} ends at the first that is {at}, and the rest "
        f"are {fate}.",
        GO_ON,
        "S4",
        partial(ending_detections, OUTCOMES[at], rest, grouping),
        kind="matching",
        replaces="exit",
    )
