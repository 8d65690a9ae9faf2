"""The one call: ground truth and detections in, a Result out."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .evaluation import run
from .formats import ReadOptions, read, review
from .protocols import build_protocol
from .result import Result, result_of
from .settings import checked_settings

if TYPE_CHECKING:
    from typing_extensions import Unpack


def evaluate(
    ground_truth: Any,
    detections: Any,
    protocol: str | None = None,
    *,
    iou_type: str = "bbox",
    iou_thresholds: Sequence[float] | float | str | None = None,
    max_detections: Sequence[int] | int | str | None = None,
    interpolation: str | None = None,
    coordinates: str | None = None,
    size_ranges: Mapping[str, tuple[float, float]] | str | None = None,
    sigmas: Sequence[float] | str | None = None,
    **reading: "Unpack[ReadOptions]",
) -> Result:
    """Score detections against ground truth, each given as a path or as data in memory.

    The protocol is "coco", "voc2007" or "voc2010". It is "coco" if not named, except that VOC XML
    ground truth needs one named. Every other setting defaults to the protocol's own. Input that
    has no meaning, or more than one, raises InputError.
    """
    settings = checked_settings(
        protocol or "coco",
        iou_type,
        iou_thresholds=iou_thresholds,
        max_detections=max_detections,
        interpolation=interpolation,
        coordinates=coordinates,
        size_ranges=size_ranges,
        sigmas=sigmas,
    )
    steps = build_protocol(settings)
    inputs = read(ground_truth, detections, settings.iou_type, reading)
    if protocol is None and inputs.needs_named_protocol:
        raise InputError(
            "VOC XML is scored under several protocols: name one (voc2007, voc2010 or coco)"
        )
    warnings = review(inputs, steps.settings)
    return result_of(run(steps, inputs.dataset), inputs, warnings)
