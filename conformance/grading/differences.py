"""Where one reply differs from the right answer."""

import math
import re
from collections.abc import Collection, Iterator

from msgspec import Struct

from ..adapters.interface import Failed, Reply
from ..cases.case import Answer, Case

DEFAULT_TOLERANCE = 1e-6
WIDEST_TOLERANCE = 0.05  # any wider, and whole kinds of mistake pass

CLASSES = "classes"  # stands for every class's AP, among the metrics that an evaluator owes
MISSING = "missing"
REFUSAL = "a refusal"

# None is undefined. Text is what JSON has no number for: NaN, an infinity, MISSING or a crash.
Shown = float | str | None


class Difference(Struct, frozen=True):
    metric: str
    expected: Shown
    actual: Shown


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


def differences(
    case: Case, reply: Reply, tolerance: float, owed: Collection[str] = frozenset()
) -> list[Difference]:
    """In the protocol's order of metrics. Only an owed metric can be missing."""
    if isinstance(reply, Failed):
        expected = case.expected.metrics.get("AP") if case.expected else REFUSAL
        return [Difference("AP", expected, reply.cause)]
    if not isinstance(reply, Answer):
        return []
    return [
        each
        for each in comparisons(case, reply, owed)
        if distance(each.expected, each.actual) > tolerance
    ]


def comparisons(case: Case, answer: Answer, owed: Collection[str]) -> Iterator[Difference]:
    """Each value that can be graded, right or wrong."""
    actual = values_of(answer)
    if case.expected is None:
        yield from (Difference(name, REFUSAL, v) for name, v in actual.items() if v is not None)
        return
    # A class that the question does not list has no objects, and so no AP.
    listed = {category["id"] for category in case.question["ground_truth"]["categories"]}
    unlisted = dict.fromkeys(category for category in answer.classes if category not in listed)
    expected = values_of(Answer(case.expected.metrics, case.expected.classes | unlisted))
    # Recall at a cap that was not asked for shows that the caps given went unread.
    has_other_caps = any(is_recall_at_a_cap(name) for name in actual.keys() - expected.keys())
    owes_caps = has_other_caps and "custom-caps" in case.features
    for name, value in expected.items():
        if name in actual:
            yield Difference(name, value, actual[name])
        elif value is not None and (
            family(name) in owed or (owes_caps and is_recall_at_a_cap(name))
        ):
            yield Difference(name, value, MISSING)


def is_recall_at_a_cap(metric: str) -> bool:
    return re.fullmatch(r"AR\d+", metric) is not None
