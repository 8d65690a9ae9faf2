"""A case as arrays, for packages that take it image by image."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..standalone.groups import mask_codec, run_lengths
from ..standalone.images import Columns, Image
from ..standalone.views import CaseViews


def list_every_class(case: CaseViews) -> None:
    """A package that takes no list of classes is given the rows of unlisted classes too."""
    listed = case["ground_truth"]["categories"]
    rows = [*case["ground_truth"]["annotations"], *case["detections"]]
    unlisted = {row["category_id"] for row in rows} - {each["id"] for each in listed}
    listed += [{"id": each, "name": str(each)} for each in unlisted]


def boxes(columns: Columns) -> Any:
    return np.array(columns.boxes, dtype=float).reshape(-1, 4)


def labels(columns: Columns) -> Any:
    return np.array(columns.labels, dtype=np.int64)


def keypoints(columns: Columns, count: int) -> Any:
    points = [row["keypoints"] for row in columns.rows]
    return np.array(points, dtype=float).reshape(len(points), count, 3)


def keypoint_count(case: CaseViews) -> int:
    return len(case["settings"].get("sigmas", range(17)))


def bitmaps(columns: Columns, image: Image) -> Any:
    decoded = [mask_codec().decode(run_lengths(row, image)) for row in columns.rows]
    return (
        np.array(decoded, dtype=bool) if decoded else np.zeros((0, image.height, image.width), bool)
    )
