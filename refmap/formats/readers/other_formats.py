"""Formats that are not read. A refusal names the tool, and the export to ask it for."""

import re
from collections.abc import Mapping
from typing import Any

from ...errors import InputError
from ..table import brief

READ_FORMATS = (
    "refmap reads COCO JSON (a data set, or a list of results), records or a CSV file with an "
    "image, a class and a box in each row, and folders of VOC XML, YOLO or text files"
)
EXPORTS = {
    "CVAT XML": "export the task as COCO 1.0",
    "LabelMe XML": "convert it to COCO JSON or VOC XML",
    "LabelMe JSON": "convert it to COCO JSON, as with labelme2coco",
    "Label Studio JSON": "export the project as COCO or YOLO",
    "VGG Image Annotator JSON": "export the annotations as COCO",
    "Datumaro JSON": "export it as COCO",
    "Create ML JSON": "export it as COCO",
    "Supervisely JSON": "export it as COCO",
    "KITTI text": "convert it to COCO JSON, and note that KITTI's own metric has other rules",
    "MOT text": "give it a header, as in frame,track,left,top,width,height,score,class",
}
# Keys that a file of each format has, at its top or in its first record.
JSON_KEYS = [
    ("LabelMe JSON", {"shapes", "imagePath"}),
    ("LabelMe JSON", {"shapes", "version"}),
    ("Label Studio JSON", {"data", "annotations"}),
    ("Label Studio JSON", {"data", "predictions"}),
    ("Label Studio JSON", {"annotation_id", "annotator"}),
    ("VGG Image Annotator JSON", {"_via_img_metadata"}),
    ("VGG Image Annotator JSON", {"filename", "regions"}),
    ("Datumaro JSON", {"items", "categories"}),
    ("Create ML JSON", {"image", "annotations"}),
    ("Supervisely JSON", {"objects", "size", "tags"}),
]

NUMBER = r"-?[0-9.]{1,30}(?:e[-+]?[0-9]{1,3})?"
# The first line of a file of each format.
FIRST_LINES = {
    # For tracking, a frame and a track come before the class. A result ends in a score.
    "KITTI text": rf"(?:\d+ -?\d+ )?[a-z_]+(?: +{NUMBER}){{14,15}}",
    "MOT text": rf"\d+, ?-?\d+(?:, ?{NUMBER}){{7,8}}",
}


def refuse_other_text(source: object, first_line: str) -> None:
    for format, pattern in FIRST_LINES.items():
        if re.fullmatch(pattern, first_line[:1000].strip(), re.IGNORECASE):
            raise not_read(source, format)


def not_read(source: object, format: str) -> InputError:
    return InputError(f"{source} is {format}, which refmap does not read: {EXPORTS[format]}")


def unknown_json(source: object, record: Mapping[Any, Any]) -> InputError:
    first_value = next(iter(record.values()), None)  # VIA keeps a record under each image's name
    for each in (record, first_value):
        for format, keys in JSON_KEYS:
            if isinstance(each, Mapping) and keys <= each.keys():
                return not_read(source, format)
    return InputError(
        f"{source} has the keys {brief(list(record))}, and is in no known format: {READ_FORMATS}"
    )
