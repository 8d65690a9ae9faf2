"""The number class by class, under other tie orders, and under the other protocols."""

from dataclasses import replace

import numpy as np
from msgspec import Struct

from ..engine.curves import FALSE_POSITIVE, IGNORED, TRUE_POSITIVE
from ..engine.evaluation import run
from ..engine.protocol import Value
from ..errors import InputError
from ..formats import review
from ..geometry import DEFAULT_IOU_TYPE
from ..protocols import PROTOCOLS, build_protocol, default_settings
from ..protocols.voc import needs_only_best
from ..result import Evaluation, evaluation_of
from ..settings import Settings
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


def class_summaries(result: Evaluation, focus: Focus) -> tuple[ClassSummary, ...]:
    classified = focus.classified
    metric = next(each for each in focus.protocol.metrics if each.size == classified.matching.size)
    true, false, ignored = (
        np.bincount(
            classified.curves.detections[focus.outcomes == outcome],
            minlength=classified.curves.count,
        ).tolist()
        for outcome in (TRUE_POSITIVE, FALSE_POSITIVE, IGNORED)
    )
    names, values = focus.dataset.classes.names, result.run.by_curve[metric.name]
    return tuple(map(ClassSummary, names, classified.object_counts, true, false, ignored, values))


def tie_report(result: Evaluation, only_ap: bool) -> TieReport:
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


def side_by_side(result: Evaluation) -> tuple[ProtocolScore, ...]:
    """Under each protocol that has a use for this kind of data."""
    iou_types = {result.run.protocol.settings.iou_type, DEFAULT_IOU_TYPE}
    return tuple(
        score_under(name, result)
        for name, record in PROTOCOLS.items()
        if iou_types & record.defaults.keys() and not record.lacks(result.inputs.dataset)
    )


def score_under(name: str, result: Evaluation) -> ProtocolScore:
    if name != result.run.protocol.settings.protocol:
        try:
            result = rescored(name, result)
        except InputError as error:
            return ProtocolScore(name, refusal=str(error))
    classes = {class_name: values["AP"] for class_name, values in result.classes.items()}
    return ProtocolScore(
        name, None, result.signature, dict(result.metrics), classes, tuple(result.warnings)
    )


def rescored(name: str, result: Evaluation) -> Evaluation:
    """With that protocol's own settings, except for IoU thresholds that the caller changed."""
    used = result.run.protocol.settings
    own = default_settings(used.protocol, used.iou_type).iou_thresholds
    thresholds = None if used.iou_thresholds == own else used.iou_thresholds
    protocol = build_protocol(Settings(name, used.iou_type, thresholds))
    warnings = review(result.inputs, protocol.settings)
    return evaluation_of(
        run(protocol, result.inputs.dataset, needs_only_best(protocol)), result.inputs, warnings
    )
