"""Which answers differ between two evaluators, and which of the two is nearer the reference."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from refmap.errors import CannotRun

from ..adapters import Declined, Evaluator, Failed, Identity, Reply
from ..adapters.asking import ask_all
from ..cases.case import Answer, Case, Tier
from ..cases.values import MISSING, REFUSAL, Shown, distance, values_of
from ..progress import Progress
from ..suite.scope import Scope
from .grades import widened

Direction = Literal["toward", "away", "neither"]
DATA = "your data"  # the name of the case that is made of it


class Move(Struct, frozen=True):
    metric: str
    expected: Shown
    old: Shown
    new: Shown
    direction: Direction


class ChangedCase(Struct, frozen=True):
    case: str
    tier: Tier
    direction: Direction | Literal["both"]
    moves: list[Move]


class Comparison(Struct, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    old: Identity
    new: Identity
    scope: Scope
    asked: int
    unanswered: int  # by both
    changes: list[ChangedCase]
    has_data: bool


def compare(
    old: Evaluator, new: Evaluator, cases: Iterable[Case], scope: Scope, progress: Progress
) -> Comparison:
    scope = widened(widened(scope, old), new)
    before = replies_of(old, cases, lambda message: progress(f"old, {message}"))
    after = replies_of(new, before, lambda message: progress(f"new, {message}"))
    unanswered = [
        case
        for case in before
        if not any(isinstance(replies[case], Answer) for replies in (before, after))
    ]
    changes = [
        ChangedCase(case.name, case.tier, overall(moves), moves)
        for case in before
        if (moves := list(moves_of(case, before[case], after[case], scope)))
    ]
    if not changes and not any(isinstance(r, Answer) and r.metrics for r in before.values()):
        raise CannotRun(f"neither evaluator answers any case of {scope.target}: see --protocol")
    return Comparison(
        old=old.identity,
        new=new.identity,
        scope=scope,
        asked=len(before),
        unanswered=len(unanswered),
        changes=changes,
        has_data=any(case.name == DATA for case in before),
    )


def replies_of(
    evaluator: Evaluator, cases: Iterable[Case], progress: Progress
) -> dict[Case, Reply]:
    case_replies, stopped = ask_all(evaluator, cases, progress)
    last = case_replies[-1][1]
    if stopped and isinstance(last, Failed):
        raise CannotRun(f"cannot compare {evaluator.identity.name}: {stopped}: {last.message}")
    return dict(case_replies)


def moves_of(case: Case, old: Reply, new: Reply, scope: Scope) -> Iterator[Move]:
    before, after = reported(old), reported(new)
    right = values_of(case.expected) if case.expected else {}
    are_answers = isinstance(old, Answer) and isinstance(new, Answer)
    for metric in before | after if are_answers else ["AP"]:
        if metric in scope.without and are_answers:
            continue
        was, now = before.get(metric, MISSING), after.get(metric, MISSING)
        if {was, now} != {None, MISSING} and distance(was, now) > scope.tolerance:
            expected = right.get(metric) if case.expected else REFUSAL
            errors = error_of(was, expected, case), error_of(now, expected, case)
            yield Move(metric, expected, was, now, direction_of(*errors, scope.tolerance))


def reported(reply: Reply) -> dict[str, Shown]:
    if isinstance(reply, Answer):
        return values_of(reply)
    return {"AP": "declined" if isinstance(reply, Declined) else reply.cause}


def error_of(value: Shown, expected: Shown, case: Case) -> float:
    if value in ("declined", "raised") and case.tier == "robustness":
        return 0
    return distance(value, expected)


def direction_of(before: float, after: float, tolerance: float) -> Direction:
    if after < before - tolerance:
        return "toward"
    return "away" if after > before + tolerance else "neither"


def overall(moves: list[Move]) -> Direction | Literal["both"]:
    directions = {move.direction for move in moves if move.direction != "neither"}
    if len(directions) > 1:
        return "both"
    return directions.pop() if directions else "neither"
