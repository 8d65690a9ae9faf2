"""For `refmap compare`, where only one of the two may be stateful."""

from collections.abc import Iterable

from ..adapters.interface import Evaluator
from ..adapters.wrapped import Wrapped
from ..cases.case import Case
from ..suite.scope import Scope
from .calls import in_one_batch
from .driving import Driver, state_cases


def without_calls(evaluator: Evaluator) -> Evaluator:
    """A function's answer to a state case is its answer for the same images."""
    return Wrapped(evaluator, lambda case_inputs: evaluator.ask(map(in_one_batch, case_inputs)))


def made_comparable(
    evaluators: list[Evaluator], scope: Scope
) -> tuple[list[Evaluator], Iterable[Case]]:
    """The evaluators, and the state cases that each can be given."""
    drivers = [Driver(evaluator, scope) for evaluator in evaluators]
    stateful = [{"new", *each.own.methods} for each in drivers if each.is_stateful]
    if not stateful:
        return evaluators, []
    ready = [
        each.evaluator if each.is_stateful else without_calls(each.evaluator) for each in drivers
    ]
    methods = set.intersection(*stateful)
    cases = state_cases(scope)
    return ready, (e for e in cases if all(c["method"] in methods for c in e.question["calls"]))
