"""Writes an input in full from its rows, so that every case is a complete COCO data set."""

from collections.abc import Sequence
from typing import Any

from refmap.geometry import iou_type_named
from refmap.protocols import PROTOCOLS, default_settings

from .case import CaseInput, Row
from .labels import Labels, label_keys, verifying_everything, with_frequencies, with_labels
from .quadrilaterals import area_of, oriented


def make_input(
    protocol: str,
    iou_type: str,
    objects: Sequence[Row],
    detections: Sequence[Row],
    *,
    images: Sequence[int] | None = None,
    classes: Sequence[int] | None = None,
    image_size: tuple[int, int] = (640, 480),
    labels: Labels | None = None,
    **settings: Any,
) -> CaseInput:
    """Rows are in COCO's terms. Images and classes default to the ids in use, ascending.

    Where the protocol has image labels, they default to verifying every class that is detected.
    """
    if iou_type_named(iou_type).is_oriented:
        objects, detections = list(map(oriented, objects)), list(map(oriented, detections))
    rows = [*objects, *detections]
    if images is None:
        images = sorted({row["image_id"] for row in rows}) or [1]
    if classes is None:
        classes = sorted({row["category_id"] for row in rows}) or [1]
    width, height = image_size
    case_input = {
        "protocol": protocol,
        "iou_type": iou_type,
        "settings": {
            **own_settings(protocol, iou_type),
            **{name: value for name, value in settings.items() if value is not None},
        },
        "ground_truth": {
            "info": {},
            "images": [
                {"id": image, "file_name": f"{image:06d}.jpg", "width": width, "height": height}
                for image in images
            ],
            "categories": [{"id": each, "name": f"class{each}"} for each in classes],
            "annotations": [
                annotation(row, number, protocol) for number, row in enumerate(objects, start=1)
            ],
        },
        "detections": list(detections),
    }
    if not label_keys(protocol):
        return case_input
    labels = verifying_everything(case_input) if labels is None else labels
    return with_frequencies(with_labels(case_input, labels), {})


def own_settings(protocol: str, iou_type: str) -> dict[str, Any]:
    """The protocol's thresholds and caps, as an input holds them."""
    defaults = default_settings(protocol, iou_type)
    return {
        "iou_thresholds": list(defaults.iou_thresholds or ()),
        "max_detections": defaults.max_detections and list(defaults.max_detections),
    }


def annotation(row: Row, number: int, protocol: str) -> Row:
    area = area_of(row["poly"]) if "poly" in row else row["bbox"][2] * row["bbox"][3]
    filled = {"id": number, "area": area, "iscrowd": 0}
    filled[PROTOCOLS[protocol].ignore_flag] = 0
    if "keypoints" in row:
        filled["num_keypoints"] = sum(visibility > 0 for visibility in row["keypoints"][2::3])
    return filled | row
