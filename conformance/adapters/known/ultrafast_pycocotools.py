"""ultrafast-pycocotools, through its copy of pycocotools' interface."""

from __future__ import annotations

from typing import Any

from ultrafast_pycocotools import COCO, COCOeval

from ..standalone.views import CaseViews
from .coco_api import evaluate_with


def evaluate(case: CaseViews) -> dict[str, Any]:
    return evaluate_with(case, COCO, COCOeval)
