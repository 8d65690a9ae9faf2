"""DOTA, task 1: VOC 2007 on quadrilaterals, with rules D1 to D3 of the specification."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ..dataset import Dataset
from ..engine.protocol import Protocol
from ..geometry import GIVEN
from ..settings import Settings
from . import voc
from .record import Definition, ProtocolRecord, for_each, numbered_rules

SETTINGS = Settings(
    "dota", iou_thresholds=(0.5,), interpolation="11-point", coordinates="continuous"
)
LATER_CLASSES = {"container-crane", "airport", "helipad"}  # of versions 1.5 and 2.0


def just_above(threshold: float) -> float:
    """D1: an IoU that equals the threshold fails."""
    return math.nextafter(threshold, math.inf)


def protocol(settings: Settings) -> Protocol:
    return replace(voc.protocol(settings), passing_overlap=just_above)


def review(dataset: Dataset) -> Iterator[str]:
    if count := dataset.objects.is_crowd.sum():
        yield f"DOTA has no crowds, so those marked iscrowd ({count}) are treated as difficult"
    if later := LATER_CLASSES.intersection(dataset.classes.names):
        yield (
            f"{min(later)} is a class of DOTA v1.5 or later, whose own scripts count difficult "
            "objects: these are the rules of v1.0, which ignore them"
        )


DOTA = ProtocolRecord(
    name="dota",
    family="DOTA",
    rules=numbered_rules(S=10, Q=2, D=3) | {"V4", "V5", "V6", "V7", "V8", "V9"},
    defaults=for_each(SETTINGS, "obb"),
    build=protocol,
    ignore_flag="difficult",
    review=review,
    definition=Definition("dota.evaluate", dict.fromkeys(("obb", GIVEN), "dota.DOTA")),
)
