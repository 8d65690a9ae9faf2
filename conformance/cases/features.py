"""Feature tags: what an input asks of an evaluator. They are read off the input itself."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from refmap.geometry import iou_type_named
from refmap.geometry.record import IouType
from refmap.protocols import PROTOCOLS, default_settings

from .labels import NOT_EXHAUSTIVE, has_unverified, labels_of
from .quadrilaterals import is_rectangle

FEATURES = {
    "crowd": "a crowd region",
    "difficult": "a difficult object",
    "ignore": "an object with LVIS's ignore key",
    "unverified": "a detection of a class that is not verified in its image",
    "not-exhaustive": "a class that is not exhaustive in an image",
    "non-rectangles": "a quadrilateral that is not a rectangle",
    "area": "an object whose area is not its box's",
    "unlabelled-keypoints": "an object with no labelled keypoints",
    "polygons": "a mask given as polygons",
    "uncompressed-rle": "a mask given as a list of run lengths",
    "compressed-rle": "a mask given as a compressed string",
    "fractional-coordinates": "a coordinate that is not a whole number",
    "negative-coordinates": "a coordinate below 0",
    "outside-image": "a box, a vertex or a keypoint that leaves its image",
    "empty-boxes": "a box of no width or no height",
    "scores-outside-unit": "a score below 0 or above 1",
    "zero-score": "a score of exactly 0",
    "tied-scores": "equal scores",
    "zero-ids": "an image, class or annotation numbered 0",
    "large-ids": "an id of 2^31 or more",
    "negative-ids": "a class id below 0",
    "sparse-classes": "classes that are not listed as 1, 2, 3...",
    "several-classes": "more than one class",
    "class-without-objects": "a class with no counted object",
    "class-without-detections": "a class with no detection",
    "image-without-objects": "an image with no object",
    "image-without-detections": "an image with no detection",
    "no-objects": "no counted object at all",
    "no-detections": "no detection at all",
    "over-100-detections": "more than 100 detections in an image",
    "over-10000-boxes": "more than 10,000 boxes in all",
    "custom-thresholds": "IoU thresholds other than the protocol's",
    "custom-caps": "caps other than the protocol's",
    "custom-sigmas": "keypoint sigmas other than COCO's",
}

# Legal, but an evaluator may fairly refuse it. Not so what detectors really produce.
UNUSUAL = frozenset({"scores-outside-unit", "large-ids", "negative-ids"})
# An evaluator may decline these and still conform: they are listed as untested.
CUSTOM_SETTINGS = frozenset({"custom-thresholds", "custom-caps", "custom-sigmas"})

Checks = Iterator[tuple[str, bool]]


def features_of(case_input: Mapping[str, Any]) -> frozenset[str]:
    groups = (shape_features, score_features, label_features, setting_features)
    return frozenset(name for group in groups for name, holds in group(case_input) if holds)


def shape_features(case_input: Mapping[str, Any]) -> Checks:
    objects = case_input["ground_truth"]["annotations"]
    images = {image["id"]: image for image in case_input["ground_truth"]["images"]}
    rows = [*objects, *case_input["detections"]]
    placed = [(row["bbox"], images.get(row["image_id"], {})) for row in rows if "bbox" in row]
    has_empty_box = any(box[2] == 0 or box[3] == 0 for box, _ in placed)
    iou_type = iou_type_named(case_input["iou_type"])
    placed += [
        (point, images.get(row["image_id"], {}))
        for row in rows
        for point in points_of(row, iou_type)
    ]
    masks = [row["segmentation"] for row in rows if iou_type.counts_pixels]
    codings = {type(mask["counts"]) for mask in masks if isinstance(mask, dict)}

    yield "crowd", any(row.get("iscrowd") for row in objects)
    yield "difficult", any(row.get("difficult") for row in objects)
    yield "ignore", any(row.get("ignore") for row in objects)
    yield "non-rectangles", iou_type.is_oriented and not all(is_rectangle(r["poly"]) for r in rows)
    # A mask's area, or a pose's, is hardly ever its box's.
    boxes_only = objects if iou_type.scores_boxes else []
    yield "area", any(row["area"] != row["bbox"][2] * row["bbox"][3] for row in boxes_only)
    yield "unlabelled-keypoints", any(row.get("num_keypoints") == 0 for row in objects)
    yield "polygons", any(isinstance(mask, list) for mask in masks)
    yield "uncompressed-rle", list in codings
    yield "compressed-rle", str in codings
    yield "fractional-coordinates", any(value % 1 for box, _ in placed for value in box)
    yield "negative-coordinates", any(box[0] < 0 or box[1] < 0 for box, _ in placed)
    yield "outside-image", any(leaves(box, image) for box, image in placed if image)
    yield "empty-boxes", has_empty_box


def points_of(row: Mapping[str, Any], iou_type: IouType) -> Iterator[list[float]]:
    """A row's vertices or keypoints, each as a box of no size."""
    keys = iou_type.shapes.keys if iou_type.shapes else ()
    polygons = row.get("segmentation") if iou_type.counts_pixels else None
    for polygon in polygons if isinstance(polygons, list) else ():
        yield from ([x, y, 0, 0] for x, y in zip(polygon[::2], polygon[1::2], strict=False))
    keypoints = row.get("keypoints", ()) if "keypoints" in keys else ()
    yield from ([x, y, 0, 0] for x, y in zip(keypoints[::3], keypoints[1::3], strict=False))


def leaves(box: list[float], image: Mapping[str, Any]) -> bool:
    x, y, width, height = box
    return bool(x < 0 or y < 0 or x + width > image["width"] or y + height > image["height"])


def score_features(case_input: Mapping[str, Any]) -> Checks:
    scores = {row["score"] for row in case_input["detections"]}
    yield "scores-outside-unit", any(not 0 <= score <= 1 for score in scores)
    yield "zero-score", 0 in scores
    yield "tied-scores", len(scores) < len(case_input["detections"])


def label_features(case_input: Mapping[str, Any]) -> Checks:
    truth, detections = case_input["ground_truth"], case_input["detections"]
    objects = truth["annotations"]
    has_own_flags = PROTOCOLS[case_input["protocol"]].follows("L5 O6")  # and counts a crowd
    flags = ("ignore",) if has_own_flags else ("iscrowd", "difficult")
    counted = [row for row in objects if not any(map(row.get, flags))]
    images = {image["id"] for image in truth["images"]}
    classes = [category["id"] for category in truth["categories"]]
    ids = {*images, *classes, *(row["id"] for row in objects)}
    detections_by_image = Counter(row["image_id"] for row in detections)

    yield "unverified", has_unverified(case_input)
    yield "not-exhaustive", bool(labels_of(case_input).get(NOT_EXHAUSTIVE))
    yield "zero-ids", 0 in ids
    yield "large-ids", any(abs(each) >= 2**31 for each in ids)
    yield "negative-ids", has_negative_ids(case_input)
    yield "sparse-classes", classes != list(range(1, len(classes) + 1))
    yield "several-classes", len(classes) > 1
    yield "class-without-objects", not {row["category_id"] for row in counted}.issuperset(classes)
    yield "class-without-detections", not {r["category_id"] for r in detections}.issuperset(classes)
    yield "image-without-objects", not images <= {row["image_id"] for row in objects}
    yield "image-without-detections", not images <= detections_by_image.keys()
    yield "no-objects", not counted
    yield "no-detections", not detections
    yield "over-100-detections", any(count > 100 for count in detections_by_image.values())
    yield "over-10000-boxes", len(objects) + len(detections) > 10_000


def has_negative_ids(case_input: Mapping[str, Any]) -> bool:
    return any(category["id"] < 0 for category in case_input["ground_truth"]["categories"])


def setting_features(case_input: Mapping[str, Any]) -> Checks:
    settings = case_input["settings"]
    defaults = default_settings(case_input["protocol"], case_input["iou_type"])
    yield "custom-thresholds", tuple(settings["iou_thresholds"]) != defaults.iou_thresholds
    yield "custom-caps", tuple(settings["max_detections"] or ()) != (defaults.max_detections or ())
    yield "custom-sigmas", "sigmas" in settings
