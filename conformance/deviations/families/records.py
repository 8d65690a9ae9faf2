"""Records are lost or repeated when some condition holds."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Flags, Integers
from refmap.engine.ordering import Groups, by_class, by_image, by_image_and_class
from refmap.engine.protocol import Protocol

from ..record import BOXES, Kind, Parameter
from ..steps.edits import SIDES, Records, editing, inverse, places_in_order, side_of

records = Kind(
    "ignore-rules",
    family="Objects or detections are lost or repeated: by their place in a list, by their box or "
    "score, or by what else is in their image.",
)

Condition = Callable[..., Flags]  # takes the data set, one side's records, and any parameter

EVERY_RECORD = "Score every object and every detection, once each."
EVERY_IMAGE = "Score every listed image, with or without objects or detections."
ONE_SIDE = ("objects", "detections")


def lose(name: str, mistake: str, side: str, is_lost: Condition, **more: Any) -> None:
    def change(protocol: Protocol, *value: float) -> Protocol:
        return editing(protocol, side, lambda data, rows: rows.where(~is_lost(data, rows, *value)))

    records.add(name, mistake, more.pop("fix", EVERY_RECORD), "S2", change, **more)


def repeat(name: str, mistake: str, side: str, is_repeated: Condition) -> None:
    def repeated(dataset: Dataset, rows: Records) -> Records:
        return rows.take(np.arange(len(rows)).repeat(1 + is_repeated(dataset, rows)))

    records.add(name, mistake, EVERY_RECORD, "S2", partial(editing, side=side, edit=repeated))


Grouping = Callable[[Dataset], Groups]


def all_together(dataset: Dataset) -> Groups:
    return Groups(dataset.objects.image * 0, dataset.detections.image * 0, 1)


def is_alone(grouping: Grouping, dataset: Dataset, rows: Records) -> Flags:
    """The other side has no record in its group."""
    groups = grouping(dataset)
    own, other = groups.objects, groups.detections
    return np.isin(*((own, other) if rows is dataset.objects else (other, own)), invert=True)


for name, mistake, side, grouping in (
    ("images-without-objects", "Detections in images without objects", "detections", by_image),
    ("images-without-detections", "Objects in images without detections", "objects", by_image),
    (
        "detections-without-objects",
        "Detections in images without an object of their class",
        "detections",
        by_image_and_class,
    ),
    (
        "objects-without-detections",
        "Objects in images without a detection of their class",
        "objects",
        by_image_and_class,
    ),
):
    lose(
        f"{name}-skipped",
        f"{mistake} are skipped.",
        side,
        partial(is_alone, grouping),
        fix=EVERY_IMAGE,
        replaces=f"skipped-{side}",
        is_rare=False,
    )

LISTS: dict[str, Grouping] = {
    "the file": all_together,
    "each image": by_image,
    "each class": by_class,
    "each image and class": by_image_and_class,
}
ENDS: dict[str, Callable[[Any], Any]] = {
    "first": lambda rows: rows.position,
    "last": lambda rows: -rows.position,
    "best": lambda rows: -rows.score,
    "worst": lambda rows: rows.score,
}
MOST = Parameter((100, 50, 10, 20, 32, 64, 128, 200, 255, 256, 300, 500, 1000), tuple(range(2, 10)))


def places(end: str, within: str, dataset: Dataset, rows: Records) -> Integers:
    group = side_of(LISTS[within](dataset), dataset, rows)
    return places_in_order(group, np.argsort(ENDS[end](rows), kind="stable"))


def is_at(end: str, within: str, dataset: Dataset, rows: Records) -> Flags:
    is_at_end: Flags = places(end, within, dataset, rows) == 0
    return is_at_end


def is_beyond(end: str, within: str, dataset: Dataset, rows: Records, most: float = 1) -> Flags:
    return places(end, within, dataset, rows) >= most


for side, end, within in product(ONE_SIDE, ENDS, LISTS):
    if side == "objects" and end in ("best", "worst"):
        continue
    one = f"{end} {side[:-1]} of {within}"
    at_end, beyond = partial(is_at, end, within), partial(is_beyond, end, within)
    lose(f"{one} lost", f"The {one} is lost.", side, at_end)
    if end != "worst":
        lose(f"only {one}", f"Only the {one} is scored.", side, beyond)
    if end in ("first", "last"):
        repeat(f"{one} repeated", f"The {one} is scored twice.", side, at_end)
    if end == "first":
        many = f"first {{}} {side} of {within}"
        lose(f"only {many}", f"Only the {many} are scored.", side, beyond, parameter=MOST)

for side in ONE_SIDE:
    repeat(
        f"{side} repeated",
        f"All {side} are scored twice.",
        side,
        lambda _, rows: rows.position >= 0,
    )


def is_before_last_run(grouping: Grouping, dataset: Dataset, rows: Records) -> Flags:
    """As when itertools.groupby fills a dictionary from a list that is not sorted."""
    in_file = rows.position.argsort()
    group = side_of(grouping(dataset), dataset, rows)[in_file]
    run = (np.diff(group, prepend=-1) != 0).cumsum()
    last = np.zeros(grouping(dataset).count, dtype=run.dtype)
    np.maximum.at(last, group, run)
    return np.asarray((run < last[group])[inverse(in_file)])


for side, within in product(ONE_SIDE, list(LISTS)[1:]):
    lose(
        f"only last run of {side} of {within}",
        f"Of the {side} of {within}, only the last unbroken run in the file is scored.",
        side,
        partial(is_before_last_run, LISTS[within]),
    )


def is_outside_image(dataset: Dataset, rows: Records) -> Flags:
    start, end = rows.box[:, :2], rows.box[:, :2] + rows.box[:, 2:]
    return np.asarray(((start < 0) | (end > dataset.images.sizes[rows.image])).any(axis=1))


def repeats_earlier(*fields: str) -> Condition:
    def is_repeat(dataset: Dataset, rows: Records) -> Flags:
        table = np.column_stack([getattr(rows, field) for field in fields])
        firsts = np.unique(table, axis=0, return_index=True)[1]
        return np.isin(np.arange(len(rows)), firsts, invert=True)

    return is_repeat


def shares_image_with(is_marked: Callable[[Dataset], Flags]) -> Condition:
    return lambda data, rows: np.isin(rows.image, data.objects.image[is_marked(data)])


def is_first_class(dataset: Dataset, rows: Records) -> Flags:
    ids = np.array(dataset.classes.ids)
    return np.asarray(ids[rows.category] == min(dataset.classes.ids, default=0))


LEAST_SIDE = Parameter((1, 2, 3, 4, 5, 8, 10, 16, 32))
LEAST_AREA = Parameter((1, 2, 4, 10, 16, 25, 32, 50, 64, 100, 256, 1024))
ON_BOXES: dict[str, Any] = {"iou_types": BOXES}
CONDITIONS: list[tuple[str, Condition, dict[str, Any]]] = [
    ("with no width or height", lambda _, rows: rows.box[:, 2:].min(1) <= 0, ON_BOXES),
    (
        "with a side below {}",
        lambda _, rows, least: rows.box[:, 2:].min(1) < least,
        {"parameter": LEAST_SIDE},
    ),
    (
        "with a side of at most {}",
        lambda _, rows, least: rows.box[:, 2:].min(1) <= least,
        {"parameter": LEAST_SIDE},
    ),
    ("with an area below {}", lambda _, rows, least: rows.area < least, {"parameter": LEAST_AREA}),
    ("with an area of 0", lambda _, rows: rows.area <= 0, {}),
    ("with a negative coordinate", lambda _, rows: rows.box[:, :2].min(1) < 0, {}),
    ("with x or y at most 0", lambda _, rows: rows.box[:, :2].min(1) <= 0, {}),
    ("with x or y equal to 0", lambda _, rows: (rows.box[:, :2] == 0).any(1), {}),
    ("with x and y equal to 0", lambda _, rows: (rows.box[:, :2] == 0).all(1), {}),
    ("that leave their image", is_outside_image, {}),
    ("that repeat an earlier box", repeats_earlier("image", "category", "box"), {}),
    ("that repeat a box of any class", repeats_earlier("image", "box"), {}),
    ("of image 0", lambda data, rows: np.array(data.images.ids)[rows.image] == 0, {}),
    ("of images with a crowd", shares_image_with(lambda data: data.objects.is_crowd), {}),
]
for side, (condition, is_lost, more) in product(SIDES, CONDITIONS):
    mistake = f"{SIDES[side].capitalize()} {condition} are lost."
    lose(f"{side} {condition} lost", mistake, side, is_lost, **more)

for side in ONE_SIDE:
    mistake = f"The {side} of the class of lowest id are lost."
    lose(f"{side} of lowest class lost", mistake, side, is_first_class)

for condition, is_lost in {
    "that repeat an earlier one exactly": repeats_earlier("image", "category", "box", "score"),
    "that repeat a score in their class": repeats_earlier("category", "score"),
    "that score 1 or more": lambda _, rows: rows.score >= 1,
    "that score above 1": lambda _, rows: rows.score > 1,
    "that score exactly 0": lambda _, rows: rows.score == 0,
}.items():
    tier = "convention" if "repeat" in condition else "required"  # only ties show a repeat
    mistake = f"Detections {condition} are lost."
    lose(f"detections {condition} lost", mistake, "detections", is_lost, tier=tier)


def is_taken_for_padding(dataset: Dataset, rows: Records) -> Flags:
    counts = np.bincount(rows.image, ~is_first_class(dataset, rows), len(dataset.images.ids))
    return np.asarray(places("first", "each image", dataset, rows) >= counts[rows.image])


for side in ONE_SIDE:
    lose(
        f"{side} cut by their labels",
        f"Each image's {side} are cut to as many as have a class above the lowest, as if that "
        "class were padding.",
        side,
        is_taken_for_padding,
    )
