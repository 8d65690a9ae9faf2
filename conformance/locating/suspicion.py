"""Which lines to edit first, and to name if no edit helps."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from refmap.engine.curves import trace as curve_of
from refmap.engine.evaluation import run
from refmap.protocols import build_protocol

from ..adapters.standalone.tracing import DIGITS
from ..cases.case import Case, box_count, dataset_of, settings_of
from .goals import Goal, like_the_failing
from .source import Line
from .trials import Trace

MOST_TRACED = 60  # boxes: a trace is slow
NEARLY_ALL = 0.85
LEAST_VALUES = 3  # fewer may be there by chance


def cases_to_trace(goals: list[Goal]) -> list[Case]:
    """The samples, and some cases of each kind that are large enough to have telling values."""
    errors = goals[0].errors
    traceable = [case for case in errors if box_count(case.question) <= MOST_TRACED]
    failing = [case for case in traceable if errors[case]][-3:]
    passing = like_the_failing(goals[0], 6)
    cases = [*goals[0].sample, *failing, *passing, *(goal.sample[0] for goal in goals)]
    return list({case.name: case for case in reversed(cases)}.values())


def suspicion_in(traces: Mapping[Case, Trace], goals: list[Goal]) -> dict[Line, float]:
    """For each line that ran in a failing case: up to 1 by coverage, and more in the wrong step."""
    names = {case.name for goal in goals for case in goal.failing}
    failing = [case for case in traces if case.name in names]
    passing = [trace for case, trace in traces.items() if case.name not in names]
    suspicion = by_coverage([traces[case] for case in failing], passing)
    step = first_wrong_step(traces, failing)
    for line in suspicion.keys() & step:
        suspicion[line] += 0.3 * (1 - len(step) / len(suspicion))
    # An adapter only hands the data over, unless it is all that there is.
    adapter = traces[failing[0]].adapter
    return {line: value - (line[0] == adapter) * 0.75 for line, value in suspicion.items()}


def by_coverage(failing: list[Trace], passing: list[Trace]) -> dict[Line, float]:
    """Ochiai's measure: 1 for a line that goes one way in every failing case and in no other."""
    in_failing = Counter(jump for each in failing for jump in each.jumps)
    in_passing = Counter(jump for each in passing for jump in each.jumps)
    suspicion = {line: 0.0 for each in failing for line in each.lines}
    for jump, count in in_failing.items():
        measure = count / math.sqrt(len(failing) * (count + in_passing[jump]))
        suspicion[jump[:2]] = max(suspicion[jump[:2]], measure)
    return suspicion


def first_wrong_step(traces: Mapping[Case, Trace], failing: Collection[Case]) -> list[Line]:
    """The lines of the step at which their values first part from the reference's.

    A step ends at the line that makes the reference's values for it. Code may skip values that it
    does not need, so a step is wrong only if it makes fewer of them than in the passing cases.
    """
    values = {case: reference_values(case) for case in traces}
    origins = {case: dict(trace.origins) for case, trace in traces.items()}
    order, start = running_order(traces.values()), 0
    for step in range(3):
        makers = {case: [origins[case].get(each) for each in values[case][step]] for case in traces}
        in_failing = [line for case in failing for line in makers[case]]
        in_passing = [line for case in traces if case not in failing for line in makers[case]]
        ends = Counter(line for line in in_failing + in_passing if line in order[start:])
        if in_failing and ends.total() >= LEAST_VALUES:
            end = order.index(ends.most_common(1)[0][0]) + 1
            if share_made(in_failing) < NEARLY_ALL * share_made(in_passing):
                return order[start:end]
            start = end
    return []


def share_made(makers: list[Line | None]) -> float:
    return 1 - makers.count(None) / len(makers) if makers else 1


def running_order(traces: Iterable[Trace]) -> list[Line]:
    """Every line, after the one that it first followed."""
    order: list[Line] = []
    for trace in sorted(traces, key=lambda each: -len(each.lines)):
        place = 0
        for line in trace.lines:
            if line not in order:
                order.insert(place, line)
            place = order.index(line) + 1
    return order


def reference_values(case: Case) -> list[set[float]]:
    """The IoUs, the precisions and the APs, less any that are too round to be told by."""
    finished = run(build_protocol(settings_of(case.question)), dataset_of(case.question))
    classified = next(iter(finished.classified.values()))
    curves = [
        classified.ranked(index) for index, count in enumerate(classified.object_counts) if count
    ]
    steps = [
        classified.matching.pairs.overlap.tolist(),
        [value for each in curves for value in curve_of(each).precision.ravel().tolist()],
        [
            value
            for each in curves
            for value in finished.protocol.integrate(each).average_precision.tolist()
        ],
    ]
    rounded = ({round(value, DIGITS) for value in step} for step in steps)
    return [{value for value in step if value != round(value, 2)} for step in rounded]
