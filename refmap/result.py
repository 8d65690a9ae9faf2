"""What an evaluation gives back."""

from dataclasses import dataclass, field

from .engine.evaluation import Run
from .engine.protocol import Metric, Value
from .engine.summary import chosen_thresholds
from .formats import Inputs
from .protocols import default_settings
from .settings import changed_settings
from .version import VERSION


@dataclass(frozen=True, eq=False)
class Evaluation:
    metrics: dict[str, Value]  # None where undefined
    classes: dict[str, dict[str, Value]] = field(repr=False)  # the same metrics, by class name
    warnings: list[str]
    signature: str  # version, protocol and each changed setting: the line to cite
    undefined: dict[str, str] = field(repr=False)  # why, for each metric that is None
    inputs: Inputs = field(repr=False)
    run: Run = field(repr=False)


def evaluation_of(run: Run, inputs: Inputs, warnings: list[str]) -> Evaluation:
    every_size = run.protocol.metrics[0].size
    needs_pixels = {
        metric.name
        for metric in run.protocol.metrics
        if metric.size != every_size and not inputs.dataset.is_in_pixels
    }
    metrics = {name: None if name in needs_pixels else run.metrics[name] for name in run.metrics}
    return Evaluation(
        metrics=metrics,
        classes={
            class_name: {
                name: None if name in needs_pixels else values[index]
                for name, values in run.by_curve.items()
            }
            for index, class_name in enumerate(inputs.dataset.classes.names)
        },
        warnings=warnings,
        signature=signature(run, inputs),
        undefined={
            metric.name: "areas in pixels are unknown: the boxes are normalised, or not given"
            if metric.name in needs_pixels
            else why_undefined(run, metric)
            for metric in run.protocol.metrics
            if metrics[metric.name] is None
        },
        inputs=inputs,
        run=run,
    )


def why_undefined(run: Run, metric: Metric) -> str:
    if not chosen_thresholds(run.protocol, metric):
        return f"{metric.threshold} is not among the IoU thresholds"
    if metric.frequency:
        return f"no class of frequency {metric.frequency} has a counted object"
    if metric.size == run.protocol.metrics[0].size:
        return "no object counts"
    return f"no counted object has an area from {metric.size.lowest:g} to {metric.size.highest:g}"


def signature(run: Run, inputs: Inputs) -> str:
    settings = run.protocol.settings
    changed = changed_settings(settings, default_settings(settings.protocol, settings.iou_type))
    parts = [f"refmap {VERSION}", settings.protocol, settings.iou_type, *changed, *inputs.choices]
    return " | ".join(parts)
