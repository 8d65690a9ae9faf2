"""A record's size, score, flag, image or class is changed or narrowed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Floats, Integers
from refmap.engine.ordering import Groups, order_by
from refmap.engine.protocol import Protocol

from ..kinds.cap import cap_before_sorting
from ..kinds.matching import matched_in_file_order
from ..record import Change, Kind
from ..steps.edits import SIDES, Records, editing, held_in, inverse
from .records import LISTS

fields = Kind(
    "ignore-rules",
    family="A record's size, score or flag is worked out wrongly, or its size or an id is held in "
    "a smaller type.",
)

NewValue = Callable[[Any], Any]  # takes one side's records


def setting(field: str, value: NewValue, side: str) -> Callable[[Protocol], Protocol]:
    return partial(editing, side=side, edit=lambda _, rows: replace(rows, **{field: value(rows)}))


def far_corner(rows: Records) -> Floats:
    return rows.box[:, :2] + rows.box[:, 2:]


def narrowed_area(number_type: str, rows: Records) -> Floats:
    return held_in(number_type, rows.area)


SIZES: dict[str, NewValue] = {
    "0": lambda rows: rows.area * 0,
    "the square root of the area": lambda rows: np.sqrt(rows.area),
    "the width": lambda rows: rows.box[:, 2],
    "the height": lambda rows: rows.box[:, 3],
    "the square of the area": lambda rows: rows.area**2,
    "width plus height": lambda rows: rows.box[:, 2:].sum(1),
    "the width squared": lambda rows: rows.box[:, 2] ** 2,
    "the height squared": lambda rows: rows.box[:, 3] ** 2,
    "the longer side squared": lambda rows: rows.box[:, 2:].max(1) ** 2,
    "the shorter side squared": lambda rows: rows.box[:, 2:].min(1) ** 2,
    "x times y": lambda rows: rows.box[:, :2].prod(1),
    "the product of the far corner": lambda rows: far_corner(rows).prod(1),
    "the right edge times the height": lambda rows: far_corner(rows)[:, 0] * rows.box[:, 3],
    "the width times the bottom edge": lambda rows: far_corner(rows)[:, 1] * rows.box[:, 2],
    "the area with sides read as corners": lambda rows: (rows.box[:, 2:] - rows.box[:, :2]).prod(1),
    "the box's area with an extra pixel": lambda rows: (rows.box[:, 2:] + 1).prod(1),
    "the area cut to a whole number": lambda rows: np.trunc(rows.area),
    **{
        f"the area in {each}": partial(narrowed_area, each)
        for each in ("uint8", "int16", "uint16", "float16")
    },
}
for side, (size, value) in product(SIDES, SIZES.items()):
    fields.add(
        f"{side} sized as {size}",
        f"The size of {SIDES[side]} is taken as {size}.",
        "Size an object by its `area`, and a detection by its own width × height, as doubles.",
        "C9",
        setting("area", value, side),
        replaces={"objects": "area", "detections": "detection-area"}.get(
            side, "area detection-area"
        ),
    )

SCORES: dict[str, NewValue] = {
    "lose their sign": lambda rows: np.abs(rows.score),
    "are raised to 0 if negative": lambda rows: np.maximum(rows.score, 0),
    "are replaced by the size": lambda rows: rows.area,
    "are replaced by x": lambda rows: rows.box[:, 0],
    "are replaced by y": lambda rows: rows.box[:, 1],
    "are replaced by the height": lambda rows: rows.box[:, 3],
    "are replaced by the right edge": lambda rows: far_corner(rows)[:, 0],
    "are replaced by the bottom edge": lambda rows: far_corner(rows)[:, 1],
}
for how, value in SCORES.items():
    fields.add(
        f"scores {how}",
        f"Scores {how}.",
        "Rank by the scores as they are given, as doubles.",
        "S3",
        setting("score", value, "detections"),
        kind="ranking",
    )

FLAGS: dict[str, tuple[str, NewValue]] = {
    "always-set": ("is set on every object", np.ones_like),
    "inverted": ("is inverted", np.logical_not),
}


def changed_flags(column: str, change: NewValue, rows: Records) -> Any:
    return change(getattr(rows, column))


for (flag, rule), (name, (how, value)) in product(
    (("crowd", "C8"), ("difficult", "V6")), FLAGS.items()
):
    fields.add(
        f"{flag}-flag-{name}",
        f"The {flag} flag {how}.",
        'Read the flag as a number: 0 and "0" are false.',
        rule,
        setting(f"is_{flag}", partial(changed_flags, f"is_{flag}", value), "objects"),
        replaces="flag",
    )


def misaligning(grouping: Callable[[Dataset], Groups], is_matched_first: bool) -> Change:
    """Within each group, one column is sorted by score and the others are not."""

    def edited(dataset: Dataset, rows: Records) -> Records:
        found, group = dataset.detections, grouping(dataset).detections
        in_file, by_score = order_by([group]), order_by([group, -found.score])
        sorted_rows = found.take(by_score[inverse(in_file)])
        if is_matched_first:
            return replace(sorted_rows, score=found.score, position=found.position)
        return replace(found, score=sorted_rows.score)

    def change(protocol: Protocol) -> Protocol:
        mistaken = editing(protocol, "detections", edited)
        return cap_before_sorting(matched_in_file_order(mistaken)) if is_matched_first else mistaken

    return change


for (within, grouping), (name, mistake) in product(
    list(LISTS.items())[1:],
    {
        "outcomes": "sorted outcomes are paired with unsorted scores",
        "scores": "the scores are sorted and the detections are not",
    }.items(),
):
    fields.add(
        f"{name} sorted alone in {within}",
        f"In {within}, {mistake}.",
        "Apply one order to the scores and to all that goes with them.",
        "S3",
        misaligning(grouping, name == "outcomes"),
        kind="ranking",
        replaces="turns cap-groups",
    )


def with_ids(field: str, change: Callable[[Floats], Floats], side: str) -> Callable[..., Protocol]:
    """A record whose new id is on no list is lost. On both sides, the list changes too."""

    def edited(dataset: Dataset, rows: Records) -> Records:
        ids = np.array((dataset.images if field == "image" else dataset.classes).ids, dtype=float)
        listed = change(ids) if side == "records" else ids
        index = {each: at for at, each in reversed(list(enumerate(listed.tolist())))}
        new: Integers = np.array([index.get(each, -1) for each in change(ids).tolist()], np.intp)
        moved: dict[str, Any] = {field: new[getattr(rows, field)]}
        return replace(rows, **moved).where(moved[field] >= 0)

    return partial(editing, side=side, edit=edited)


IDS: dict[str, Callable[[Floats], Floats]] = {
    **{
        f"held in {each}": partial(held_in, each)
        for each in ("float32", "float16", "int32", "int16", "uint16", "int8", "uint8")
    },
    "too high by 1": lambda ids: ids + 1,
    "too low by 1": lambda ids: ids - 1,
}
for (field, thing), side, (how, change) in product(
    (("image", "image"), ("category", "class")), SIDES, IDS.items()
):
    if side != "records" or how.startswith("held"):
        fields.add(
            f"{thing} ids of {side} {how}",
            f"The {thing} ids of {SIDES[side]} are {how}.",
            "Keep ids as they are given, and use them only as keys.",
            "S9",
            with_ids(field, change, side),
            kind="matching",
            replaces=f"{thing}-ids",
        )
