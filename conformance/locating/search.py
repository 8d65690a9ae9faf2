"""Tries edits on one failing case, and those that help on more."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from refmap.plain_text import counted

from ..adapters.interface import Evaluator
from ..cases.case import Case, box_count
from ..progress import Progress
from .goals import SMALL, Goal, Grader
from .source import Edit
from .trials import trial

BATCH = 40  # edits between looks at the clock
FURTHER_COST = 0.5  # after a mend, edits up to this much dearer are still tried

Priority = Callable[[Edit], float]  # the lowest goes first


class Attempt(NamedTuple):
    edit: Edit
    goal: Goal
    merit: float  # the share of the failing cases that it mends, less that of those that it breaks
    meets_goal: bool

    def fallen_short(self) -> "Attempt":
        return self._replace(merit=0.99, meets_goal=False)


@dataclass(eq=False)
class Search:
    evaluator: Evaluator
    grader: Grader
    goals: list[Goal]
    seconds_a_case: float
    progress: Progress
    waiting: list[Edit]
    telling: list[Edit] = field(default_factory=list)  # those that change a wrong answer
    tried: int = 0
    attempts: list[Attempt] = field(default_factory=list)  # those that helped at all

    def run(self, priority: Priority, deadline: float) -> None:
        """Until each goal has had its likeliest mends, or the time is up."""
        waiting = self.waiting
        waiting.sort(key=priority)
        while waiting and time.monotonic() < deadline:
            if not (goals := self.goals_left(priority, priority(waiting[0]) - FURTHER_COST)):
                return
            self.progress(f"locating: {counted(self.tried, 'edit')} tried")
            for edit, goal in list(self.helpful(waiting[:BATCH], goals)):
                if time.monotonic() < deadline:
                    self.attempts.append(self.attempt(edit, goal))
            self.tried += BATCH
            del waiting[:BATCH]

    def reject(self, mend: Sequence[Attempt], failed: Sequence[Case]) -> None:
        """A mend failed these cases, so every other must pass the smallest of them too."""
        self.attempts = [each.fallen_short() if each in mend else each for each in self.attempts]
        whole, case = self.goals[0], min(failed, key=lambda each: box_count(each.question))
        if not case.expected:
            return
        whole.errors[case] = math.inf
        self.attempts = [
            each.fallen_short()
            if each.meets_goal and each.goal is whole and any(self.errors(each.edit, [case]))
            else each
            for each in self.attempts
        ]

    def goals_left(self, priority: Priority, reached: float) -> list[Goal]:
        met = {
            each.goal for each in self.attempts if each.meets_goal and priority(each.edit) < reached
        }
        whole, *parts = self.goals
        left = [goal for goal in parts if goal not in met]
        return [] if whole in met or (parts and not left) else [whole, *left]

    def helpful(self, edits: Sequence[Edit], goals: list[Goal]) -> Iterator[tuple[Edit, Goal]]:
        """The edits that bring the first case of a goal nearer to its answer."""
        pairs = list(product(edits, goals))
        replies = self.evaluator.ask(
            goal.sample[0].question | trial([edit], self.seconds_a_case) for edit, goal in pairs
        )
        for (edit, goal), reply in zip(pairs, replies, strict=True):
            before, after = goal.errors[goal.sample[0]], self.grader.error(goal.sample[0], reply)
            if before != after < math.inf:
                self.telling.append(edit)
            if after < before:
                yield edit, goal

    def attempt(self, edit: Edit, goal: Goal) -> Attempt:
        sample = list(goal.sample)
        errors = dict(zip(sample, self.errors(edit, sample), strict=True))
        mended = [gain(goal.errors[case], errors[case]) for case in sample if goal.errors[case]]
        broken = [bool(errors[case]) for case in sample if not goal.errors[case]]
        merit = sum(mended) / len(mended) - sum(broken) / max(len(broken), 1)
        if any(errors.values()):
            return Attempt(edit, goal, merit, meets_goal=False)
        rest = [case for case in goal.errors if case not in errors]
        for done, (case, error) in enumerate(zip(rest, self.errors(edit, rest), strict=True)):
            if error:
                goal.sample.append(case)  # it will soon stop other edits that help by accident
                return Attempt(edit, goal, 0.9 + 0.1 * done / len(rest), meets_goal=False)
        return Attempt(edit, goal, 1, meets_goal=True)

    def errors(self, edit: Edit, cases: Sequence[Case]) -> Iterator[float]:
        replies = self.evaluator.ask(
            case.question | trial([edit], self.seconds_for(case)) for case in cases
        )
        return map(self.grader.error, cases, replies)

    def seconds_for(self, case: Case) -> float:
        return self.seconds_a_case * max(box_count(case.question) / SMALL, 1)


def gain(before: float, after: float) -> float:
    """To come nearer is worth at most half as much as to be right."""
    return 1 if not after else (1 - after / before) / 2 if after < before else 0
