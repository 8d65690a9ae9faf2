"""--class-map: which of the ground truth's classes each of the detections' means."""

from collections.abc import Mapping
from typing import Any

from ...dataset import Identifier
from ...errors import InputError
from ..names import canonical
from ..options import items, option
from ..table import brief, identifier

# Of the 91 ids in COCO's paper, the data set uses 80. Most models count those from 0.
COCO_IDS = sorted(set(range(1, 91)) - {12, 26, 29, 30, 45, 66, 68, 69, 71, 83})
NAMED_MAPS: dict[str, dict[Identifier, Identifier]] = {
    "coco80-to-91": dict(enumerate(COCO_IDS)),
    "coco91-to-80": {key: index for index, key in enumerate(COCO_IDS)},
}


def class_map_of(given: Any) -> dict[Identifier, Identifier]:
    """From the name of a map, from text such as 0=cat,1=dog, or from a mapping."""
    if isinstance(given, str) and given.lower() in NAMED_MAPS:
        return NAMED_MAPS[given.lower()]
    pairs: list[Any] = []
    if isinstance(given, Mapping | str):
        pairs = (
            [*given.items()] if isinstance(given, Mapping) else [e.split("=") for e in items(given)]
        )
    keys = [[key for key in map(identifier, pair) if key is not None] for pair in pairs]
    if not keys or set(map(len, keys)) != {2}:
        raise InputError(
            f"{option('class_map')} must be {', '.join(NAMED_MAPS)}, or pairs as in 0=cat,1=dog, "
            f"not {brief(given)}"
        )
    mapping: dict[Identifier, Identifier] = {}
    for written, meant in keys:
        if mapping.setdefault(canonical(written), meant) != meant:
            raise InputError(f"{option('class_map')} names {brief(written)} twice: keep one pair")
    return mapping
