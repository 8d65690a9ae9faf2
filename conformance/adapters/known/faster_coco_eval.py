"""faster-coco-eval, through its own classes."""

from __future__ import annotations

from typing import Any

from faster_coco_eval import COCO, COCOeval_faster

from ..standalone.views import CaseViews
from .coco_api import evaluate_with


def evaluate(case: CaseViews) -> dict[str, Any]:
    return evaluate_with(case, COCO, COCOeval_faster)
