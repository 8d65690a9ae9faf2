"""Searches the conventions, from the one that the names and docs suggest outwards."""

from __future__ import annotations

import heapq
import itertools
import math
import re
import time
from collections import Counter
from typing import Any

from .calls import Calls
from .choices import Choices, Unfit
from .fitting import Fit
from .trial import Subject, Trial

MOST_TRIALS = 2500
MOST_SECONDS = 40.0
PATIENCE = 250  # trials for a convention that passes every probe, once one passes all but one
# What a step forward is worth, against the cost of a choice.
GATE, ANSWER, ALL_LINES, STALENESS = 3.0, 1.0, 8.0, 1.5
# The choices that can change a number, and not only whether there is one.
MEANINGFUL = "layout|scale|labels|background|columns|images|sizes|flags|library|keypoints|padding|type|number|side|role"


class Search:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.seen: set[Any] = set()
        self.trial_count = 0
        self.deadline = time.monotonic() + MOST_SECONDS
        self.line_count = len({getattr(node, "lineno", 0) for node in subject.clues.nodes}) or 1

    def trial_of(self, departures: dict[str, Any]) -> tuple[Choices, Trial | None]:
        """There is no trial if the choices do not go together."""
        choices = Choices(departures)
        try:
            convention = Calls(self.subject.clues, self.subject.task, choices).convention()
        except Unfit:
            return choices, None
        return choices, Trial(self.subject, convention)

    def promise(self, fit: Fit) -> float:
        has_answered = "hit" not in fit.trial.errors
        inputs_passed = max(3 - len(fit.failed), 0) if fit.is_connected else 0
        reach = ALL_LINES * min(len(fit.trial.lines) / self.line_count, 1)
        return GATE * (fit.gates_passed + inputs_passed) + ANSWER * has_answered + reach

    def nearest(self) -> Fit | None:
        """The first that passes every probe, or else the most promising."""
        numbers = itertools.count()
        # They take turns: one follows what looks promising, and one keeps to what is likely.
        queues: list[list[tuple[float, int, dict[str, Any]]]] = [[(0, next(numbers), {})], []]
        outcomes: Counter[Any] = Counter()
        best, last = None, MOST_TRIALS
        while any(queues) and self.trial_count < last and time.monotonic() < self.deadline:
            queue = queues[self.trial_count % 3 == 2] or max(queues, key=len)
            choices, trial = self.trial_of(heapq.heappop(queue)[2])
            key = trial.source if trial else str(choices.taken)
            if key in self.seen:
                continue
            self.seen.add(key)
            self.trial_count += 1
            promise = 0.0
            if trial:
                fit = Fit(trial, choices)
                if not fit.failed:
                    return fit
                if best is None or self.promise(fit) > self.promise(best):
                    best = fit
                # A change that made no difference is a poor place to go on from.
                outcome = (*fit.failed, *trial.errors.values(), len(trial.lines))
                outcomes[outcome] += 1
                promise = self.promise(fit) - STALENESS * math.log(outcomes[outcome])
                if fit.is_connected and len(fit.failed) == 1:
                    last = min(last, self.trial_count + PATIENCE)
            for cost, _, departures in choices.neighbours():
                heapq.heappush(queues[0], (cost - promise, next(numbers), departures))
                heapq.heappush(queues[1], (cost, next(numbers), departures))
        return best

    def refined(self, fit: Fit) -> tuple[Fit, list[tuple[str, Fit]]]:
        """The best fit nearby, and those that fit as well but give other numbers, by their choice."""
        rivals = []
        for _, name, departures in sorted(fit.choices.neighbours(), key=lambda each: each[0]):
            is_for_flags = "holder" in name and "flagged" in fit.wishes
            if not (re.search(MEANINGFUL, name) or is_for_flags):
                continue
            choices, trial = self.trial_of(departures)
            if trial is None or trial.source == fit.trial.source:
                continue
            if is_same(fit, trial) and not any(may_grant(fit, trial, wish) for wish in fit.wishes):
                continue
            other = Fit(trial, choices)
            if other.rank < fit.rank:
                return self.refined(other)
            if other.rank == fit.rank and not is_same(fit, trial):
                rivals.append((name, other))
        return fit, rivals

    def pruned(self, fit: Fit) -> Fit:
        """Without the keys that it turns out not to read."""
        for name in [each for each in fit.choices.taken if "' key " in each]:
            choices, trial = self.trial_of({**fit.choices.taken, name: "left out"})
            probes = ("hit", "mixed", "flagged", "empty images")
            if trial and all(trial.numbers(each) == fit.trial.numbers(each) for each in probes):
                fit = Fit(trial, choices)
        return fit


def is_same(fit: Fit, other: Trial) -> bool:
    mine, theirs = (each.numbers("mixed").get(fit.paths[0]) for each in (fit.trial, other))
    if mine is None or theirs is None:
        return mine is theirs
    return math.isclose(mine, theirs, abs_tol=1e-3 * fit.scale)


def may_grant(fit: Fit, other: Trial, wish: str) -> bool:
    """The mixed probe speaks only for flags and for the count of classes."""
    if wish in ("empty images", "absent classes"):
        return not other.raises(wish)
    return wish not in ("flagged", "whole") or "mixed" in fit.trial.errors
