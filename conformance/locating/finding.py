"""From a failing run to the lines at fault, and to a verified mend."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from ..adapters.interface import Evaluator
from ..certification.certificate import Certificate
from ..diagnosis.gap import model_in
from ..diagnosis.record import Location
from ..grading.grades import Graded
from ..progress import Progress
from .edits import edits_of
from .goals import Goal, Grader, goals_of
from .patch import short_path
from .ranking import locations_of, mends_in, most_natural_first
from .reach import reach_of_lines
from .search import Attempt, Search
from .source import Edit, read_source
from .suspicion import cases_to_trace, suspicion_in
from .trials import trace_of, with_edits
from .verifying import unmended

SECONDS_FOR_LIKELY_EDITS, SECONDS_FOR_REACH, SECONDS_TO_SEARCH = 15.0, 10.0, 50.0
MOST_TO_VERIFY = 3


class Located(NamedTuple):
    locations: list[Location]
    mend: Sequence[Edit] = ()  # with these edits, it passes the whole suite and fresh cases
    obstacle: str | None = None  # why there was no search


def locate(
    evaluator: Evaluator, graded: Sequence[Graded], certificate: Certificate, progress: Progress
) -> Located:
    """The evaluator must be Python code in a process of its own."""
    started = time.monotonic()
    grader = Grader(certificate.scope.tolerance, certificate.metrics)
    goals = goals_of(graded, model_in(certificate.diagnosis), grader)
    if not goals:
        return Located([], obstacle="no case with an answer fails")

    progress("locating: tracing the evaluator")
    evaluator.restart()
    try:
        traces = {case: trace_of(evaluator, case) for case in cases_to_trace(goals)}
        suspicion = suspicion_in(traces, goals)
        if not suspicion:
            return Located([], obstacle="none of your own Python files ran")
        sources = {}
        for path in dict.fromkeys(path for path, _ in suspicion):
            try:
                sources[path] = read_source(path)
            except (OSError, SyntaxError, ValueError) as error:  # it may need a newer Python
                obstacle = f"the Python that runs refmap cannot read {short_path(path)}: {error}"
                return Located([], obstacle=obstacle)
        if (seconds := seconds_a_case(evaluator, goals[0], grader)) is None:
            return Located(
                [],
                obstacle="it cannot be imported again, or needs to write files or start programs",
            )

        def priority(edit: Edit) -> float:
            return edit.cost - 2 * suspicion[edit.place]

        edits = list(edits_of(sources, list(traces.values()), suspicion))
        search = Search(evaluator, grader, goals, seconds, progress, edits)
        search.run(priority, time.monotonic() + SECONDS_FOR_LIKELY_EDITS)
        if not any(mends_in(search.attempts, goals)):
            progress("locating: finding the lines that reach the wrong numbers")
            for line, reach in reach_of_lines(search, time.monotonic() + SECONDS_FOR_REACH).items():
                suspicion[line] += 1.5 * reach
        mend: Sequence[Attempt] = ()
        for _ in range(MOST_TO_VERIFY):
            search.run(priority, started + SECONDS_TO_SEARCH)
            best = next(mends_in(most_natural_first(search.attempts, suspicion), goals), ())
            if not best:
                break
            failed = unmended(evaluator, [e.edit for e in best], graded, certificate, progress)
            if not failed:
                mend = best
                break
            search.reject(best, failed)
    finally:
        evaluator.restart()  # out of confinement, and with its own code again
    locations = locations_of(
        mend, most_natural_first(search.attempts, suspicion), suspicion, sources
    )
    return Located(locations, [each.edit.tidied() for each in mend])


def seconds_a_case(evaluator: Evaluator, goal: Goal, grader: Grader) -> float | None:
    """Time enough for any edit that ends. None if even with no edit, a trial is not the same."""
    started = time.monotonic()
    replies = with_edits(evaluator, []).ask(case.question for case in goal.sample)
    errors = list(map(grader.error, goal.sample, replies))
    is_same = all(
        bool(error) == bool(goal.errors[case])
        for case, error in zip(goal.sample, errors, strict=True)
    )
    return 0.3 + 5 * (time.monotonic() - started) if is_same else None
