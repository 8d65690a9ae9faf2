"""What the packages that offer LVIS have in common."""

# ruff: noqa: B905 (Python 3.8 has no strict zip)

from __future__ import annotations

from typing import Any

import numpy as np

from ..standalone.views import CaseViews
from .offers import unless_minus_one

PRECISIONS = ["AP", "AP50", "AP75", "APs", "APm", "APl", "APr", "APc", "APf"]


def limit_of(case: CaseViews) -> int:
    limit: int = max(case["settings"]["max_detections"])
    return limit


def reply_of(case: CaseViews, values: Any, precision: Any) -> dict[str, Any]:
    """From the thirteen in the authority's order, and precision by threshold, recall and class."""
    names = [*PRECISIONS, f"AR{limit_of(case)}", "ARs", "ARm", "ARl"]
    by_class = map(unless_minus_one, np.asarray(precision).mean(axis=(0, 1)))
    return {
        **dict(zip(names, map(unless_minus_one, values))),
        "classes": dict(zip(case.class_ids, by_class)),
    }
