"""The registry of IoU types. Each is a module here, whose record is called IOU_TYPE."""

from functools import cache
from importlib import import_module

from .record import IouType

# A module is imported when it is first used, so that scoring boxes never waits for pycocotools.
IOU_TYPES = {
    "bbox": ".boxes",
    "segm": ".masks",
    "keypoints": ".keypoints",
    "obb": ".quadrilaterals",
}
DEFAULT_IOU_TYPE = "bbox"
GIVEN = "given"  # chosen by passing overlaps, and not by name


@cache
def iou_type_named(name: str) -> IouType:
    record: IouType = import_module({**IOU_TYPES, GIVEN: ".given"}[name], __name__).IOU_TYPE
    return record
