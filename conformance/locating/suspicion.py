"""Which lines to edit first, and to name if no edit helps."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from refmap.engine.curves import trace as curve_of
from refmap.engine.evaluation import run
from refmap.protocols import build_protocol

from ..adapters.standalone.tracing import DIGITS
from ..cases.case import Case, dataset_of, settings_of
from .trials import Line, Trace

NEARLY_ALL = 0.9


def by_coverage(failing: list[Trace], passing: list[Trace]) -> dict[Line, float]:
    """Ochiai's measure: 1 for a line that runs in every failing case and in no other."""
    in_failing = Counter(line for each in failing for line in each.lines)
    in_passing = Counter(line for each in passing for line in each.lines)
    return {
        line: count / math.sqrt(len(failing) * (count + in_passing[line]))
        for line, count in in_failing.items()
    }


def first_wrong_step(traces: Mapping[Case, Trace], failing: Iterable[Case]) -> list[Line]:
    """The lines of the step at which their values first part from the reference's.

    A step ends at the line that makes the reference's values for it, in any case. A step that
    their code never makes as such, as when it keeps no list of recalls, is passed over.
    """
    values = {case: reference_values(case) for case in traces}
    origins = {case: dict(trace.origins) for case, trace in traces.items()}
    order = max((each.lines for each in traces.values()), key=len)
    start = 0
    for step in range(3):
        makers = Counter(
            origins[case].get(value) for case in traces for value in values[case][step]
        )
        ends = [line for line, _ in makers.most_common() if line in order[start:]]
        if not ends:
            continue
        end = order.index(ends[0]) + 1
        is_made = [value in origins[case] for case in failing for value in values[case][step]]
        if sum(is_made) < NEARLY_ALL * len(is_made):
            return order[start:end]
        start = end
    return order[start:] if start else []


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
