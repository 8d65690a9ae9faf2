"""Finds the roundest confidence cut-off, or the roundest cap, that gives the numbers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from refmap.dataset import Floats
from refmap.engine.ordering import by_image, by_image_and_class
from refmap.settings import Settings

from .hypotheses import Hypothesis, Rarity, with_cap, with_cap_for_each_image, with_cut_off
from .reported import Naming, Reported
from .trials import Trials

CUT_OFF_DIGITS = 6
CAP_STEPS = (1000, 100, 10, 1)


@dataclass(frozen=True)
class Target:
    trials: Trials
    numbers: Sequence[Reported]
    naming: Naming

    def misses(self, hypothesis: Hypothesis) -> list[float]:
        """For each number that it misses, by how much it is too high."""
        values = self.trials.values(hypothesis)
        found = zip(self.numbers, (values.get(name, -1.0) for name in self.naming), strict=True)
        return [value - each.value for each, value in found if not each.is_rounded_from(value)]


def tuned_cut_off(settings: Settings, target: Target) -> list[Hypothesis]:
    """By bisection: under a protocol's own rules, a higher cut-off never raises a metric."""
    scores = np.unique(target.trials.dataset.detections.score)
    if len(scores) < 2 or min(target.misses(Hypothesis(settings)), default=0) <= 0:
        return []
    low, high = float(scores[0]), math.nextafter(scores[-1], math.inf)
    while (least := roundest_between(low, high, scores)) is not None:
        is_usual = round(least * 20, 9) % 1 == 0 or least in (0.01, 0.001)
        way = with_cut_off(
            Hypothesis(settings), least, Rarity.USUAL_CHOICE if is_usual else Rarity.TUNED
        )
        if not (misses := target.misses(way)):
            return [way]
        if min(misses) < 0 < max(misses):
            break
        low, high = (least, high) if misses[0] > 0 else (low, least)
    return []


def roundest_between(low: float, high: float, scores: Floats) -> float | None:
    """The middle one of the roundest values between the two, if any could give a new result."""
    if np.diff(scores.searchsorted([low, high]))[0] < 2:
        return None
    top = Fraction(10) ** math.ceil(math.log10(np.abs(scores).max()))
    for step in (top / 10**n / half for n in range(1, CUT_OFF_DIGITS + 1) for half in (1, 2)):
        first = math.floor(Fraction(str(low)) / step) + 1
        last = math.ceil(Fraction(str(high)) / step) - 1
        if first <= last:
            return float((first + last) // 2 * step)
    return None


def tuned_caps(settings: Settings, target: Target) -> list[Hypothesis]:
    dataset, found = target.trials.dataset, []
    for capped, groups in (with_cap, by_image_and_class), (with_cap_for_each_image, by_image):
        fullest = np.unique(groups(dataset).detections, return_counts=True)[1].max(initial=0)
        found += nearest_cap(capped, settings, int(fullest), target)
    return found


def nearest_cap(
    capped: Callable[[Settings, int, Rarity], Hypothesis],
    settings: Settings,
    fullest: int,
    target: Target,
) -> list[Hypothesis]:
    """A cap drops false positives too, so it can move a metric either way, and bisection fails.

    Instead, ever finer values are tried on each side of the nearest so far.
    """
    low, high = 0, fullest
    for step in CAP_STEPS:
        ways = {
            most: capped(settings, most, Rarity.TUNED)
            for most in range(max(low // step, 1) * step, high + step, step)
        }
        target.trials.values_of(ways.values())  # together, so that the cores share them
        errors = {most: sum(map(abs, target.misses(way))) for most, way in ways.items()}
        nearest = min(errors, key=errors.__getitem__, default=0)
        if errors.get(nearest) == 0:
            return [ways[nearest]]
        low, high = max(nearest - step, 0), min(nearest + step, fullest)
    return []
