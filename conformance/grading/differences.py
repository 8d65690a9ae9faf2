"""Where one reply differs from the right answer."""

import re
from collections.abc import Collection, Iterator

from msgspec import Struct

from ..adapters.interface import Failed, Reply
from ..cases.case import Answer, Case
from ..cases.values import MISSING, REFUSAL, Shown, distance, family, values_of


class Difference(Struct, frozen=True):
    metric: str
    expected: Shown
    actual: Shown


def differences(
    case: Case, reply: Reply, tolerance: float, must_return: Collection[str] = frozenset()
) -> list[Difference]:
    """In the protocol's order of metrics. Only one in `must_return` can be missing."""
    if isinstance(reply, Failed):
        expected = case.expected.metrics.get("AP") if case.expected else REFUSAL
        return [Difference("AP", expected, reply.cause)]
    if not isinstance(reply, Answer):
        return []
    return [
        each
        for each in comparisons(case, reply, must_return)
        if distance(each.expected, each.actual) > tolerance
    ]


def comparisons(case: Case, answer: Answer, must_return: Collection[str]) -> Iterator[Difference]:
    """Each value that can be graded, right or wrong."""
    actual = values_of(answer)
    if case.expected is None:
        yield from (Difference(name, REFUSAL, v) for name, v in actual.items() if v is not None)
        return
    # A class that the input does not list has no objects, and so no AP.
    listed = {category["id"] for category in case.question["ground_truth"]["categories"]}
    unlisted = dict.fromkeys(category for category in answer.classes if category not in listed)
    expected = values_of(Answer(case.expected.metrics, case.expected.classes | unlisted))
    # Recall at a cap that was not asked for shows that the caps given went unread.
    has_other_caps = any(is_recall_at_a_cap(name) for name in actual.keys() - expected.keys())
    ignores_caps = has_other_caps and "custom-caps" in case.features
    for name, value in expected.items():
        if name in actual:
            yield Difference(name, value, actual[name])
        elif value is not None and (
            family(name) in must_return or (ignores_caps and is_recall_at_a_cap(name))
        ):
            yield Difference(name, value, MISSING)


def is_recall_at_a_cap(metric: str) -> bool:
    return re.fullmatch(r"AR\d+", metric) is not None
