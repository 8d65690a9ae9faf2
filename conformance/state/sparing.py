"""Keeps a fault that shows even in one batch out of the diagnosis of the arithmetic.

A metric that drops a short or an empty batch also drops each small case of the suite.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from ..adapters.interface import Declined, Evaluator, Failed, Reply
from ..adapters.wrapped import Wrapped
from ..cases.case import Answer, CaseInput
from ..cases.edits import part_of
from ..cases.values import values_of
from ..diagnosis.record import Cause
from ..grading.grades import Graded
from .causes import causes_of
from .driving import Driver

Trigger = Callable[[CaseInput], bool]
LONGEST_SHORT_BATCH = 16


def state_apart(
    driver: Driver, evaluator: Evaluator, graded: list[Graded]
) -> tuple[list[Cause], list[Graded], Evaluator]:
    """The causes in its state; and the cases and the evaluator to diagnose the arithmetic by."""
    causes = []
    for cause in causes_of(driver.own, driver.graded):
        trigger = trigger_of(cause.name, graded)
        spoilt = [each for each in graded if trigger(each.case.question)]
        if failures := sum(each.outcome == "failed" for each in spoilt):
            graded = [each for each in graded if each not in spoilt]
            evaluator = spared(evaluator, trigger)
        causes.append(replace(cause, failures=cause.failures + failures))
    return causes, graded, evaluator


def trigger_of(fault: str, graded: Sequence[Graded]) -> Trigger:
    """Which inputs the fault spoils when they are given in one batch."""
    if fault == "right-only-image-by-image":
        return lambda asked: len(part_of(asked, "images")) > 1
    if fault == "image-lost-from-each-batch":
        return lambda asked: True
    possible: list[Trigger] = []
    if fault == "short-batch-dropped":
        possible = [partial(has_at_most, "images", n) for n in range(1, LONGEST_SHORT_BATCH)]
    elif fault.startswith("empty-batch"):
        possible = [partial(has_at_most, part, 0) for part in ("detections", "annotations")]
    real = [trigger for trigger in possible if is_lost_on(trigger, graded)]
    return lambda asked: any(trigger(asked) for trigger in real)


def has_at_most(part: str, count: int, case_input: CaseInput) -> bool:
    return len(part_of(case_input, part)) <= count


def is_lost_on(trigger: Trigger, graded: Sequence[Graded]) -> bool:
    """Such cases all get one reply, whatever they hold, and it is wrong for some."""
    valid = [each for each in graded if each.case.tier == "required"]
    met = [each for each in valid if trigger(each.case.question)]
    replies = {
        values_of(each.reply).get("AP") if isinstance(each.reply, Answer) else each.reply.cause
        for each in met
        if isinstance(each.reply, Answer | Failed)
    }
    return len(replies) == 1 and any(each.outcome == "failed" for each in met)


def spared(evaluator: Evaluator, trigger: Trigger) -> Evaluator:
    def ask(case_inputs: Iterable[CaseInput]) -> Iterator[Reply]:
        for each in case_inputs:
            spoilt = [Declined("a fault in its state spoils this input")]
            yield from spoilt if trigger(each) else evaluator.ask([each])

    return Wrapped(evaluator, ask)
