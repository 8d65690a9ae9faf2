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
from .containers import EMPTY_CLASSES, INCIDENTAL
from .fitting import Fit
from .trial import Subject, Trial
from .words import COORDINATES

MOST_TRIALS = 2500
MOST_SECONDS = 30.0  # of the processor, so that a busy machine finds the same convention
LONGEST_WAIT = 90.0  # by the clock: less than a process is given to start
PATIENCE = 250  # trials for a convention that passes every probe, for each that the nearest fails
STALE_TRIALS = 700  # with no outcome that was not seen before
# What a step forward is worth, against the cost of a choice.
GATE, ANSWER, ALL_LINES, STALENESS = 3.0, 1.0, 8.0, 1.5
# These seldom matter once nothing raises.
HARMLESS = "library|flags|images|further|' key "
# The choices that can change a number, and not only whether there is one.
MEANINGFUL = "layout|scale|labels|background|columns|images|sizes|flags|library|keypoints|padding|type|number|side|role|default"


class Frontier:
    """Conventions to try, cheapest first. Each has an origin: an outcome, and the choice changed.

    A choice that has often failed to change an outcome is unlikely to be its cause, and must wait.
    """

    def __init__(self) -> None:
        self.waiting: dict[Any, list[tuple[float, int, dict[str, Any]]]] = {}
        self.failures: Counter[Any] = Counter()
        self.numbers = itertools.count()

    def add(self, cost: float, origin: Any, departures: dict[str, Any]) -> None:
        heapq.heappush(self.waiting.setdefault(origin, []), (cost, next(self.numbers), departures))

    def pop(self, seen: set[Any]) -> tuple[Any, dict[str, Any]] | None:
        while self.waiting:
            origin = min(self.waiting, key=self.cost)
            departures = heapq.heappop(self.waiting[origin])[2]
            if not self.waiting[origin]:
                del self.waiting[origin]
            if (key := frozenset(departures.items())) not in seen:
                seen.add(key)
                return origin, departures
        return None

    def cost(self, origin: Any) -> float:
        return self.waiting[origin][0][0] + math.log1p(self.failures.get(origin, 0))


class Search:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.seen: set[Any] = set()
        self.trial_count = 0
        self.starts = time.process_time(), time.monotonic()
        self.line_count = len({getattr(node, "lineno", 0) for node in subject.clues.nodes}) or 1

    def has_time(self) -> bool:
        used, waited = time.process_time() - self.starts[0], time.monotonic() - self.starts[1]
        return used < MOST_SECONDS and waited < LONGEST_WAIT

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
        # They take turns: one follows what looks promising, and one keeps to what is likely.
        promising, likely = Frontier(), Frontier()
        promising.add(0, None, {})
        outcomes: Counter[Any] = Counter()
        best, last, last_news = None, MOST_TRIALS, 0
        while self.trial_count < min(last, last_news + STALE_TRIALS) and self.has_time():
            frontiers = (likely, promising) if self.trial_count % 3 == 2 else (promising, likely)
            step = frontiers[0].pop(self.seen) or frontiers[1].pop(self.seen)
            if step is None:
                break
            origin, departures = step
            choices, trial = self.trial_of(departures)
            key = trial.source if trial else str(choices.taken)
            if key in self.seen:
                continue
            self.seen.add(key)
            self.trial_count += 1
            promise, outcome = 0.0, None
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
                if fit.is_near:
                    last = min(last, self.trial_count + PATIENCE * len(fit.failed))
                if outcomes[outcome] == 1:
                    last_news = self.trial_count
            if origin and origin[0] == outcome:
                promising.failures[origin] += 1
                likely.failures[origin] += 1
            for cost, name, departures in choices.neighbours():
                if trial and not trial.errors and re.search(HARMLESS, name):
                    cost += 2
                promising.add(cost - promise, (outcome, name), departures)
                likely.add(cost, (outcome, name), departures)
        return best

    def refined(self, fit: Fit) -> tuple[Fit, list[tuple[str, Fit]]]:
        """The best fit nearby, and those that fit as well but give other numbers, by their choice."""
        rivals = []
        for _, name, departures in sorted(
            fit.choices.neighbours(may_part=False), key=lambda each: each[0]
        ):
            is_for_flags = re.search("holder|name of the flag", name) and "flagged" in fit.wishes
            if "' key " in name or not (re.search(MEANINGFUL, name) or is_for_flags):
                continue
            choices, trial = self.trial_of(departures)
            if trial is None or trial.source == fit.trial.source:
                continue
            if is_same(fit, trial) and not any(may_grant(fit, trial, wish) for wish in fit.wishes):
                continue
            other = Fit(trial, choices)
            if other.rank < fit.rank:
                return self.refined(other)
            if other.rank == fit.rank and not is_for_flags and not is_same(fit, trial):
                rivals.append((name, other))
        return fit, rivals

    def ambiguities(self, fit: Fit) -> list[str]:
        """To leave out the empty classes may be its convention, or may hide a fault."""
        if EMPTY_CLASSES not in fit.choices.taken or fit.counts_absent_classes_rightly:
            return []
        choices, trial = self.trial_of({**fit.choices.taken, EMPTY_CLASSES: "left out"})
        other = trial and Fit(trial, choices)
        if other and other.is_connected and other.counts_absent_classes_rightly:
            return [
                f"two conventions fit, and give different numbers: {EMPTY_CLASSES} listed or left out"
            ]
        return []

    def pruned(self, fit: Fit) -> Fit:
        """Without the keys that it turns out not to read."""
        best = fit.trial, fit.choices
        keys = [each for each in fit.choices.taken if "' key " in each]
        unread = [each for each in keys if each.split()[-1] not in self.subject.clues.read_names]
        for names in (unread, *([each] for each in keys)):
            if all(best[1].taken.get(name) != "given" for name in names):
                continue
            choices, trial = self.trial_of({**best[1].taken, **dict.fromkeys(names, "left out")})
            if trial and fit.convention.inputs - trial.convention.inputs <= {
                *COORDINATES,
                *INCIDENTAL,
            }:
                if fit.trial.numbers("mixed") and trial.numbers("mixed") == fit.trial.numbers(
                    "mixed"
                ):
                    best = trial, choices
        pruned = Fit(*best) if best[0] is not fit.trial else fit
        return pruned if pruned.rank == fit.rank else fit


def is_same(fit: Fit, other: Trial) -> bool:
    mine, theirs = (each.numbers("mixed").get(fit.paths[0]) for each in (fit.trial, other))
    if mine is None or theirs is None:
        return mine is theirs
    return math.isclose(mine, theirs, abs_tol=1e-3 * fit.scale)


def may_grant(fit: Fit, other: Trial, wish: str) -> bool:
    """The mixed probe speaks only for flags and for the count of classes."""
    if wish in ("empty images", "absent classes"):
        return not other.raises(wish)
    return wish not in ("flagged", "whole", "thresholds") or "mixed" in fit.trial.errors
