"""DOTA, task 1: rules D1 to D3. It is VOC 2007 on quadrilaterals, with a stricter threshold."""

from collections.abc import Iterable
from dataclasses import replace

from . import quadrilaterals, voc
from .records import Detection, Object
from .shared import Progress, Result


def passes(iou: float, threshold: float) -> bool:
    """D1: the IoU must be above the threshold. One that equals it fails."""
    return iou > threshold


# D2: VOC's `rank` keeps equal scores in list order. The authority has no order for them.
DOTA = replace(quadrilaterals.VOC2007, passes=passes)


def evaluate(
    objects: Iterable[Object],
    detections: Iterable[Detection],
    settings: voc.Settings = DOTA,
    progress: Progress = iter,
) -> Result:
    """D3: the one metric, AP, for each class of the data and as their mean."""
    return voc.evaluate(objects, detections, settings, progress)
