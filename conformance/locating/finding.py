"""From a failing run to the lines at fault, and to a verified mend."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice, product
from pathlib import Path
from typing import NamedTuple

from ..adapters.interface import Evaluator
from ..cases.case import Case, box_count
from ..certification.certificate import Certificate
from ..diagnosis.gap import model_in
from ..diagnosis.record import Location
from ..grading.grades import Graded
from ..progress import Progress
from .edits import edits_in
from .goals import Goal, Grader, goals_of
from .namespaces import namespaces
from .patch import short_path
from .reach import reach_of_lines
from .search import Attempt, Search
from .source import Edit, Line, Source
from .suspicion import by_coverage, first_wrong_step
from .trials import Edited, Trace, trace_of
from .verifying import is_verified

SECONDS_FOR_LIKELY_EDITS, SECONDS_FOR_REACH, SECONDS_TO_SEARCH = 15.0, 10.0, 50.0
MOST_LOCATIONS = 5
MOST_TO_VERIFY = 3
MOST_TRACED = 60  # boxes: a trace is slow
LEAST_MERIT = 0.25  # an edit that helps less says nothing of its line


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
        if (seconds := seconds_a_case(evaluator, goals[0], grader)) is None:
            return Located(
                [],
                obstacle="it cannot be imported again, or needs to write files or start programs",
            )

        def priority(edit: Edit) -> float:
            return edit.cost - 2 * suspicion[edit.place]

        search = Search(evaluator, grader, goals, seconds, progress)
        sources = {path: Source(path, Path(path).read_bytes()) for path, _ in suspicion}
        edits = edits_of(sources, list(traces.values()), suspicion)
        if rest := search.run(edits, priority, time.monotonic() + SECONDS_FOR_LIKELY_EDITS):
            progress("locating: finding the lines that reach the wrong numbers")
            for line, reach in reach_of_lines(search, time.monotonic() + SECONDS_FOR_REACH).items():
                suspicion[line] += 1.5 * reach
            search.run(rest, priority, started + SECONDS_TO_SEARCH)
        attempts = sorted(search.attempts, key=lambda each: (-each.merit, priority(each.edit)))
        mends = islice(mends_in(attempts, goals), MOST_TO_VERIFY)
        mend = next(
            (
                each
                for each in mends
                if is_verified(evaluator, [a.edit for a in each], graded, certificate, progress)
            ),
            (),
        )
    finally:
        evaluator.restart()  # out of confinement, and with its own code again
    return Located(
        locations_of(mend, attempts, suspicion, sources), [each.edit.tidied() for each in mend]
    )


def cases_to_trace(goals: list[Goal]) -> list[Case]:
    """The samples, and some cases of each kind that are large enough to have telling values."""
    errors = goals[0].errors
    traceable = [case for case in errors if box_count(case.question) <= MOST_TRACED]
    failing = [case for case in traceable if errors[case]][-3:]
    passing = [case for case in traceable if not errors[case]][-3:]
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


def seconds_a_case(evaluator: Evaluator, goal: Goal, grader: Grader) -> float | None:
    """Time enough for any edit that ends. None if even with no edit, a trial is not the same."""
    started = time.monotonic()
    replies = Edited(evaluator, []).ask(case.question for case in goal.sample)
    errors = list(map(grader.error, goal.sample, replies))
    is_same = all(
        bool(error) == bool(goal.errors[case])
        for case, error in zip(goal.sample, errors, strict=True)
    )
    return 0.3 + 5 * (time.monotonic() - started) if is_same else None


def edits_of(
    sources: Mapping[str, Source], traces: Sequence[Trace], ran: Mapping[Line, float]
) -> Iterator[Edit]:
    """Each once, at its lowest cost."""
    for path, source in sources.items():
        types: dict[int, dict[str, frozenset[str]]] = defaultdict(dict)
        for file, line, name, seen in (row for each in traces for row in each.types):
            if file == path:
                types[line][name] = types[line].get(name, frozenset()) | seen
        edits = (edit for space in namespaces(source, types) for edit in edits_in(space))
        dearest_first = sorted(
            (each for each in edits if each.place in ran), key=lambda each: -each.cost
        )
        yield from {(each.start, each.end, each.new): each for each in dearest_first}.values()


def mends_in(attempts: Sequence[Attempt], goals: list[Goal]) -> Iterator[Sequence[Attempt]]:
    """One edit that mends all, or else one for each cause."""
    whole, *parts = (
        [each for each in attempts if each.meets_goal and each.goal is goal] for goal in goals
    )
    yield from ([each] for each in whole)
    for chosen in product(*parts) if parts else ():
        if not any(one.edit.overlaps(other.edit) for one, other in combinations(chosen, 2)):
            yield chosen


def locations_of(
    mend: Sequence[Attempt],
    attempts: Sequence[Attempt],
    suspicion: Mapping[Line, float],
    sources: Mapping[str, Source],
) -> list[Location]:
    """Best first, each line once. Suspicion alone is named only if nothing better is known."""
    best_of_goal = {each.goal: each for each in reversed(attempts) if each.meets_goal}
    helpful = [each for each in attempts if each.merit >= LEAST_MERIT]
    found: dict[Line, Location] = {}
    for attempt in (*mend, *best_of_goal.values(), *helpful):
        edit = attempt.edit
        if edit.place not in found and len(found) < max(MOST_LOCATIONS, len(best_of_goal)):
            found[edit.place] = Location(
                short_path(edit.source.path),
                edit.line,
                edit.source.line(edit.line),
                "verified" if attempt in mend else "mends" if attempt.meets_goal else "helps",
                edit.tidied().lines(),
                attempt.goal.cause,
            )
    for path, line in sorted(suspicion, key=lambda each: -suspicion[each]):
        if len(found) < 3 and not best_of_goal:
            found.setdefault(
                (path, line),
                Location(short_path(path), line, sources[path].line(line), "suspected"),
            )
    return list(found.values())
