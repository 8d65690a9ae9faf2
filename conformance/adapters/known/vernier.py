"""vernier's COCOeval, which takes the files as pycocotools loads them."""

from __future__ import annotations

from typing import Any

from pycocotools.coco import COCO
from vernier import COCOeval

from ..standalone.views import CaseViews
from .coco_api import evaluate_with


def evaluate(case: CaseViews) -> dict[str, Any]:
    return evaluate_with(case, COCO, COCOeval)
