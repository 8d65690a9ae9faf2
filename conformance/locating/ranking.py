"""Which edits to verify, and which lines to name, best first."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from ..diagnosis.record import Location
from .goals import Goal
from .patch import short_path
from .search import Attempt
from .source import Line, Source

MOST_LOCATIONS, MOST_GUESSES = 5, 3
LEAST_MERIT = 0.25  # an edit that helps less says nothing of its line


def most_natural_first(
    attempts: Sequence[Attempt], suspicion: Mapping[Line, float]
) -> list[Attempt]:
    """Of edits that do as well, the one that undoes the commonest slip and adds the least."""

    def order(attempt: Attempt) -> tuple[float, float, int]:
        edit = attempt.edit
        growth = len(edit.new) - (edit.end - edit.start)
        return -attempt.merit, edit.cost + 0.1 * (growth > 2) - suspicion[edit.place] / 2, growth

    return sorted(attempts, key=order)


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
    """Each line once: those that an edit mends, and then the likeliest of the others."""
    mending = [each for each in attempts if each.meets_goal]
    best_of_goal = {each.goal: each for each in reversed(mending)}
    found: dict[Line, Location] = {}
    for attempt in (*mend, *best_of_goal.values(), *mending):
        if len(found) < max(MOST_LOCATIONS, len(best_of_goal)):
            found.setdefault(attempt.edit.place, location_of(attempt, attempt in mend))

    helpful = {each.edit.place: each for each in reversed(attempts) if each.merit >= LEAST_MERIT}

    def likelihood(line: Line) -> float:
        return suspicion[line] + (2 * helpful[line].merit if line in helpful else 0)

    for line in sorted(helpful if mend else suspicion, key=likelihood, reverse=True):
        if len(found) < MOST_GUESSES and line not in found:
            path, number = line
            found[line] = (
                location_of(helpful[line], is_verified=False)
                if line in helpful
                else Location(short_path(path), number, sources[path].line(number), "suspected")
            )
    return list(found.values())


def location_of(attempt: Attempt, is_verified: bool) -> Location:
    edit = attempt.edit
    return Location(
        short_path(edit.source.path),
        edit.line,
        edit.source.line(edit.line),
        "verified" if is_verified else "mends" if attempt.meets_goal else "helps",
        edit.tidied().lines(),
        attempt.goal.cause,
    )
