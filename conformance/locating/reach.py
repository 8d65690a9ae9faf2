"""Which lines reach just the numbers that are wrong.

Any edit of the faulty line, right or not, tends to change the same metrics of the same cases as
the fault does. So this can name a line that no edit mends.
"""

import math
import time
from collections.abc import Iterable, Iterator
from itertools import islice

from ..adapters.interface import Reply
from ..cases.case import Answer, Case
from ..cases.values import distance, values_of
from .goals import like_the_failing, spread
from .search import Search
from .source import Edit, Line
from .trials import with_edits

EDITS_A_LINE = 4
FAILING, PASSING = 4, 10  # cases
Cell = tuple[Case, str]  # one metric of one case


def reach_of_lines(search: Search, deadline: float) -> dict[Line, float]:
    """For each line, Ochiai's measure of the best of a few edits: 1 if it changes just those."""
    goal, tolerance = search.goals[0], search.grader.tolerance
    cases = spread(goal.failing, FAILING) + like_the_failing(goal, PASSING)
    before = replies_with(search, [], cases)
    wrong = {
        cell
        for case, reply in zip(cases, before, strict=True)
        if case.expected and goal.errors[case]
        for cell in changed(case, reply, case.expected, tolerance)
    }
    reach: dict[Line, float] = {}
    for edit in few_of_each_line(search.telling):
        if time.monotonic() > deadline:
            break
        after = replies_with(search, [edit], cases)
        cells = {
            cell
            for each in zip(cases, before, after, strict=True)
            for cell in changed(*each, tolerance)
        }
        likeness = len(cells & wrong) / math.sqrt(len(cells) * len(wrong) or 1)
        reach[edit.place] = max(reach.get(edit.place, 0), likeness)
    return reach


def replies_with(search: Search, edits: list[Edit], cases: list[Case]) -> list[Reply]:
    edited = with_edits(search.evaluator, edits, search.seconds_a_case)
    return list(edited.ask(case.question for case in cases))


def changed(case: Case, before: Reply, after: Reply, tolerance: float) -> Iterator[Cell]:
    if isinstance(before, Answer) and isinstance(after, Answer):
        old, new = values_of(before), values_of(after)
        yield from ((case, name) for name in old if distance(old[name], new.get(name)) > tolerance)
    elif type(before) is not type(after):
        yield case, "AP"


def few_of_each_line(edits: Iterable[Edit]) -> Iterator[Edit]:
    """One of every line, then one at another place in it, and so on."""
    by_line: dict[Line, dict[int, Edit]] = {}
    for edit in edits:
        by_line.setdefault(edit.place, {}).setdefault(edit.start, edit)
    for turn in range(EDITS_A_LINE):
        for its_edits in by_line.values():
            yield from islice(its_edits.values(), turn, turn + 1)
