"""The number class by class, under other tie orders, and under the other protocols."""

from dataclasses import replace

import numpy as np
from msgspec import Struct

from ..curves import FALSE, IGNORED, TRUE
from ..errors import InputError
from ..evaluation import run
from ..formats import review
from ..protocols import build_protocol, default_settings
from ..protocols.record import Value
from ..result import Result, result_of
from ..settings import PROTOCOLS, Settings
from .focus import Focus
from .ties import tie_range


class ClassSummary(Struct, frozen=True):
    class_name: str
    objects: int  # that count
    true: int  # these three are at one IoU threshold
    false: int
    ignored: int
    average_precision: Value  # over all the thresholds


class Span(Struct, frozen=True):
    name: str  # of a metric or a class
    lowest: Value
    value: Value  # in the protocol's own order
    highest: Value

    @property
    def width(self) -> float:
        return (self.highest or 0.0) - (self.lowest or 0.0)


class TieReport(Struct, frozen=True):
    tied_count: int
    metrics: tuple[Span, ...]
    classes: tuple[Span, ...]  # of AP, widest first


class ProtocolScore(Struct, frozen=True):
    protocol: str
    refusal: str | None  # why there are no numbers
    signature: str | None = None
    metrics: dict[str, Value] = {}
    classes: dict[str, Value] = {}  # AP
    warnings: tuple[str, ...] = ()


def class_summaries(result: Result, focus: Focus) -> tuple[ClassSummary, ...]:
    judged = focus.judged
    metric = next(each for each in focus.protocol.metrics if each.size == judged.matching.size)
    true, false, ignored = (
        np.bincount(
            judged.curves.detections[focus.outcomes == outcome], minlength=judged.curves.count
        ).tolist()
        for outcome in (TRUE, FALSE, IGNORED)
    )
    names, values = focus.dataset.classes.names, result.run.by_curve[metric.name]
    return tuple(map(ClassSummary, names, judged.object_counts, true, false, ignored, values))


def tie_report(result: Result, only_ap: bool) -> TieReport:
    protocol = result.run.protocol
    if only_ap:
        protocol = replace(protocol, metrics=protocol.metrics[:1])
    found = tie_range(protocol, result.inputs.dataset)

    def span(name: str, lowest: Value, value: Value, highest: Value) -> Span:
        if lowest is None or value is None or highest is None:
            return Span(name, None, None, None)
        return Span(name, lowest, value, highest)

    metrics = [
        span(name, lowest, result.metrics[name], found.highest.metrics[name])
        for name, lowest in found.lowest.metrics.items()
    ]
    values = result.run.by_curve["AP"]
    classes = map(span, result.classes, found.lowest.classes, values, found.highest.classes)
    return TieReport(
        found.tied_count, tuple(metrics), tuple(sorted(classes, key=lambda each: -each.width))
    )


def side_by_side(result: Result) -> tuple[ProtocolScore, ...]:
    return tuple(score_under(name, result) for name in PROTOCOLS)


def score_under(name: str, result: Result) -> ProtocolScore:
    if name != result.run.protocol.settings.protocol:
        try:
            result = rescored(name, result)
        except InputError as error:
            return ProtocolScore(name, refusal=str(error))
    classes = {class_name: values["AP"] for class_name, values in result.classes.items()}
    return ProtocolScore(
        name, None, result.signature, dict(result.metrics), classes, tuple(result.warnings)
    )


def rescored(name: str, result: Result) -> Result:
    """With that protocol's own settings, except for IoU thresholds that the caller changed."""
    used = result.run.protocol.settings
    own = default_settings(used.protocol, used.iou_type).iou_thresholds
    thresholds = None if used.iou_thresholds == own else used.iou_thresholds
    protocol = build_protocol(Settings(name, used.iou_type, thresholds))
    warnings = review(result.inputs, protocol.settings)
    return result_of(run(protocol, result.inputs.dataset), result.inputs, warnings)
