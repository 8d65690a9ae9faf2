"""An answer as named values, to compare and to show."""

import math
from collections.abc import Iterable

from .case import Answer

CLASSES = "classes"  # stands for every class's AP, among the metrics that an evaluator returns
MISSING = "missing"
REFUSAL = "a refusal"
# None is undefined. Text is what JSON has no number for: NaN, an infinity, MISSING or a crash.
Shown = float | str | None


def shown(value: float | None) -> Shown:
    if value is None or math.isfinite(value):
        return value
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def values_of(answer: Answer) -> dict[str, Shown]:
    """The metrics, and then each class's AP as if it were one."""
    classes = {f"AP of class {category}": value for category, value in answer.classes.items()}
    return {metric: shown(value) for metric, value in (answer.metrics | classes).items()}


def family(metric: str) -> str:
    return CLASSES if metric.startswith("AP of class") else metric


def distance(one: Shown, other: Shown) -> float:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return abs(one - other)
    return 0 if one == other else math.inf


def families_in(answers: Iterable[Answer]) -> frozenset[str]:
    """The metrics that any of the answers has, with CLASSES for the list of classes."""
    return frozenset(family(metric) for answer in answers for metric in values_of(answer))
