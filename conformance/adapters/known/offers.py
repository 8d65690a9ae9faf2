"""What a package offers. A case that asks for anything else is declined."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..standalone.views import CaseViews

COCO_THRESHOLDS = np.linspace(0.5, 0.95, 10).tolist()
VOC = "voc2007 voc2010"
OWN_SETTINGS = {
    "coco": (COCO_THRESHOLDS, [1, 10, 100]),
    "lvis": (COCO_THRESHOLDS, [300]),
    "lvis-fixed": (COCO_THRESHOLDS, [10_000]),
    "openimages": ([0.5], [10_000]),
}


def changed_settings(case: CaseViews) -> dict[str, Any]:
    """Those that are not the protocol's own. For the rest, a package keeps its own defaults."""
    thresholds, caps = OWN_SETTINGS.get(case["protocol"], ([0.5], None))
    caps = [20] if case["iou_type"] == "keypoints" else caps
    own: dict[str, Any] = {"iou_thresholds": thresholds, "max_detections": caps}
    return {name: value for name, value in case["settings"].items() if value != own.get(name)}


def offering(case: CaseViews, protocols: str, iou_types: str, settings: str = "") -> dict[str, Any]:
    """Each argument is names with spaces between. Returns the settings that the case changes."""
    changed = changed_settings(case)
    offered = f"{protocols} {iou_types} {settings}".split()
    for wanted in (case["protocol"], case["iou_type"], *changed):
        if wanted not in offered:
            raise NotImplementedError(f"the package does not offer {wanted}")
    return changed


def three_caps(case: CaseViews) -> list[int]:
    caps: list[int] = case["settings"]["max_detections"]
    if len(caps) != 3:
        raise NotImplementedError("the package takes exactly three caps")
    return caps


def unless_minus_one(value: Any) -> float | None:
    return None if value == -1 else float(value)


def unless_nan(value: Any) -> float | None:
    return None if np.isnan(value) else float(value)
