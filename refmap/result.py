"""What an evaluation gives back."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .evaluation import Run
from .formats import Inputs
from .protocols import default_settings
from .protocols.record import Metric, Value
from .settings import changed_settings
from .summary import chosen_thresholds
from .version import VERSION

if TYPE_CHECKING:
    from .explain import Explanation


@dataclass(frozen=True, eq=False)
class Result:
    metrics: dict[str, Value]  # None where undefined
    classes: dict[str, dict[str, Value]] = field(repr=False)  # the same metrics, by class name
    warnings: list[str]
    signature: str  # version, protocol and each changed setting: the line to cite
    undefined: dict[str, str] = field(repr=False)  # why, for each metric that is None
    inputs: Inputs = field(repr=False)
    run: Run = field(repr=False)

    @property
    def explain(self) -> "Explanation":
        """Every step behind the numbers, read from the run that made them."""
        from .explain import Explanation

        return Explanation(self)


def result_of(run: Run, inputs: Inputs, warnings: list[str]) -> Result:
    every_size = run.protocol.metrics[0].size
    needs_pixels = {
        metric.name
        for metric in run.protocol.metrics
        if metric.size != every_size and not inputs.dataset.is_in_pixels
    }
    metrics = {name: None if name in needs_pixels else run.metrics[name] for name in run.metrics}
    return Result(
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
    if metric.size == run.protocol.metrics[0].size:
        return "no object counts"
    return f"no counted object has an area from {metric.size.lowest:g} to {metric.size.highest:g}"


def signature(run: Run, inputs: Inputs) -> str:
    settings = run.protocol.settings
    changed = changed_settings(settings, default_settings(settings.protocol, settings.iou_type))
    parts = [f"refmap {VERSION}", settings.protocol, settings.iou_type, *changed, *inputs.choices]
    return " | ".join(parts)
