"""The one call: ground truth and detections in, a Result out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .engine.evaluation import run
from .errors import InputError
from .formats import ReadOptions, read, review
from .geometry import GIVEN, iou_type_named
from .geometry.given import GivenOverlaps, with_overlaps
from .protocols import DEFAULT_PROTOCOL, build_protocol, checked_settings, protocols_for
from .protocols.voc import needs_only_best
from .result import Evaluation, evaluation_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .explain import Explanation


class Result(Evaluation):
    @property
    def explain(self) -> "Explanation":
        """Every step behind the numbers, read from the run that made them."""
        from .explain import Explanation

        return Explanation(self)


def evaluate(
    ground_truth: Any,
    detections: Any,
    protocol: str | None = None,
    *,
    iou_type: str | None = None,
    iou_thresholds: Sequence[float] | float | str | None = None,
    max_detections: Sequence[int] | int | str | None = None,
    interpolation: str | None = None,
    coordinates: str | None = None,
    size_ranges: Mapping[str, tuple[float, float]] | str | None = None,
    sigmas: Sequence[float] | str | None = None,
    detection_area: str | None = None,
    overlaps: GivenOverlaps | None = None,
    literal: bool = False,
    **reading: "Unpack[ReadOptions]",
) -> Result:
    """Score detections against ground truth, each given as a path or as data in memory.

    The protocol is "coco", "voc2007", "voc2010", "lvis", "lvis-fixed", "dota" or "openimages". It
    is "coco" if not named, but ground truth that plainly belongs to another needs one named. Every
    other setting defaults to the protocol's own. Input that has no meaning, or more than one,
    raises InputError.

    `overlaps` replaces the measuring of boxes, which are then optional. It maps each image id to
    a matrix, that image's detections × its objects in input order, or is a function of a
    detection's and an object's position in the input, from 0.

    With `literal`, the numbers come from refmap/definition/, which is plain and slow.
    """
    settings = checked_settings(
        protocol or DEFAULT_PROTOCOL,
        iou_type,
        iou_thresholds=iou_thresholds,
        max_detections=max_detections,
        interpolation=interpolation,
        coordinates=coordinates,
        size_ranges=size_ranges,
        sigmas=sigmas,
        detection_area=detection_area,
    )
    if overlaps is not None:
        if (iou_type and iou_type_named(settings.iou_type).shapes) or coordinates is not None:
            raise InputError(
                "given overlaps are used as they are: leave out iou_type and coordinates"
            )
        settings = replace(settings, iou_type=GIVEN)
    steps = build_protocol(settings)  # refuses settings before any file is read
    inputs = read(ground_truth, detections, settings.iou_type, reading)
    if sigmas is None and inputs.sigmas:
        settings = replace(settings, sigmas=inputs.sigmas)
        steps = build_protocol(settings)
    if protocol is None and (family := inputs.origins[0].made_for):
        raise InputError(
            f"the ground truth is {family}'s, and its number depends on the protocol: name one "
            f"({', '.join(protocols_for(family))} or {DEFAULT_PROTOCOL})"
        )
    warnings = review(inputs, steps.settings)
    if overlaps is not None:
        inputs = replace(inputs, dataset=with_overlaps(inputs.dataset, overlaps))
    # With `literal` too, for the counts and for `explain`.
    finished = run(steps, inputs.dataset, needs_only_best(steps))
    if literal:
        from .literal import literal_numbers

        finished = replace(finished, **literal_numbers(settings, inputs.dataset)._asdict())
    return Result(**vars(evaluation_of(finished, inputs, warnings)))
