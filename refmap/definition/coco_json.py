"""Records from COCO's two files, so that a copy of this folder can score your own data.

    ground_truth, results = json.load(open("instances.json")), json.load(open("results.json"))
    print(coco.evaluate(*coco_json.records(ground_truth, results)).metrics)

Its one rule is S9's refusal of an unlisted image or class. refmap's own readers check much more.
"""

from typing import Any

from .keypoints import Keypoint
from .masks import Mask
from .records import Box, Detection, ImageLabels, Object

Json = dict[str, Any]


def records(
    ground_truth: Json, results: list[Json], shapes: str | None = None
) -> tuple[list[Object], list[Detection]]:
    """`shapes` is the field to score in place of boxes: "segmentation" or "keypoints"."""
    images = {image["id"]: image for image in ground_truth["images"]}
    categories = {category["id"] for category in ground_truth["categories"]}

    def common_fields(entry: Json) -> Json:
        if entry["image_id"] not in images or entry["category_id"] not in categories:
            raise ValueError(f"the ground truth does not list the image or the class of {entry}")
        return {
            "image": entry["image_id"],
            "category": entry["category_id"],
            "box": Box(*entry["bbox"]) if entry.get("bbox") else None,
            "shape": SHAPES[shapes](entry[shapes], images[entry["image_id"]]) if shapes else None,
        }

    objects = [
        Object(
            **common_fields(entry),
            area=entry.get("area"),
            is_crowd=bool(entry.get("iscrowd")),
            is_difficult=bool(entry.get("difficult")),
            has_ignore_key=bool(entry.get("ignore")),
            num_keypoints=entry.get("num_keypoints"),
        )
        for entry in ground_truth["annotations"]
    ]
    return objects, [Detection(**common_fields(entry), score=entry["score"]) for entry in results]


def image_labels(ground_truth: Json) -> ImageLabels:
    """As LVIS's file lists them, beside each image."""

    def listed(key: str) -> set[tuple[Any, Any]]:
        return {(each["id"], c) for each in ground_truth["images"] for c in each.get(key, [])}

    return ImageLabels(
        positive=listed("pos_category_ids"),
        negative=listed("neg_category_ids"),
        not_exhaustive=listed("not_exhaustive_category_ids"),
    )


def mask(segmentation: Any, image: Json) -> Mask:
    return Mask(segmentation, image["height"], image["width"])


def keypoints(numbers: list[float], image: Json) -> list[Keypoint]:
    return [Keypoint(*numbers[start : start + 3]) for start in range(0, len(numbers), 3)]


SHAPES = {"segmentation": mask, "keypoints": keypoints}
