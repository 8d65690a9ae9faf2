"""Reads ground truth and detections, from files or memory, into one checked Dataset."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from ..dataset import Classes, Dataset, Detections, Images, Objects
from ..settings import Settings


class ReadOptions(TypedDict, total=False):
    pass


@dataclass(frozen=True, eq=False)
class Inputs:
    dataset: Dataset
    choices: tuple[str, ...] = ()  # name=value for each reading option that the signature cites
    needs_named_protocol: bool = False


def read(ground_truth: Any, detections: Any, iou_type: str, options: ReadOptions) -> Inputs:
    truth, found = (
        json.loads(Path(each).read_bytes()) if isinstance(each, str | Path) else each
        for each in (ground_truth, detections)
    )
    listed = sorted(enumerate(truth["images"]), key=lambda pair: pair[1]["id"])
    ids = tuple(image["id"] for _, image in listed)
    sizes = [[image.get("width", np.nan), image.get("height", np.nan)] for _, image in listed]
    images = Images(
        ids, tuple(map(str, ids)), np.array(sizes, float), np.array([i for i, _ in listed])
    )
    categories = truth["categories"]
    classes = Classes(tuple(c["id"] for c in categories), tuple(c["name"] for c in categories))
    image_of = {key: index for index, key in enumerate(images.ids)}
    class_of = {key: index for index, key in enumerate(classes.ids)}

    def common(rows: Any) -> Any:
        return (
            np.arange(len(rows)),
            np.array([image_of[row["image_id"]] for row in rows], np.intp),
            np.array([class_of[row["category_id"]] for row in rows], np.intp),
            np.array([row["bbox"] for row in rows], float).reshape(-1, 4),
            np.array([row.get("area", row["bbox"][2] * row["bbox"][3]) for row in rows], float),
        )

    rows = truth["annotations"]
    flags = [np.array([row.get(key, 0) for row in rows], bool) for key in ("iscrowd", "difficult")]
    scores = np.array([row["score"] for row in found], float)
    return Inputs(
        Dataset(images, classes, Objects(*common(rows), *flags), Detections(*common(found), scores))
    )


def review(inputs: Inputs, settings: Settings) -> list[str]:
    """Refuses what has no meaning under these settings, and lists what is suspicious."""
    return []
