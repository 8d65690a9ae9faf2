"""What the hypotheses say of a reported number. A fit is "consistent with", never "certified"."""

import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from refmap.dataset import Dataset
from refmap.settings import Settings

from ..deviations import in_order
from ..progress import Progress
from .hypotheses import Hypothesis, hypotheses, single_mistakes
from .reported import Reported
from .trials import Trials, Values

SAME = 1e-9
NEAREST = 3

Conclusion = Literal[
    "consistent",  # every fit has one value
    "too-few-digits",  # more digits would rule some out
    "nothing-fits",
]


class Way(Struct, frozen=True):
    description: str
    protocol: str
    metric: str
    evaluator: str | None
    deviations: list[str]
    value: float
    is_cut: bool  # it fits only if the reported number was cut short, not rounded


class Identification(Struct, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    reported: str
    conclusion: Conclusion
    fits: list[Way]  # simplest first; no mistake is listed on top of a protocol that fits
    nearest: list[Way]  # if nothing fits
    # Of the mistakes that could be made under the first fit's settings and metric:
    not_exposed: list[str]  # those that leave the number on this data as it is
    within_the_digits: list[str]  # and those that move it by less than the digits show
    tried: int
    not_tried: list[str]  # too slow on this data


def identify(
    dataset: Dataset,
    protocols: list[Settings],
    reported: Reported,
    metrics: Sequence[str],
    progress: Progress,
) -> Identification:
    every, trials = list(hypotheses(protocols)), Trials(dataset, metrics, progress)
    values = trials.values_of(every)
    ways = [
        (hypothesis, way_of(hypothesis, metric, value, reported))
        for hypothesis, numbers in values.items()
        for metric, value in numbers.items()
        if metric in metrics and value is not None and math.isfinite(value)
    ]

    def adds_nothing(hypothesis: Hypothesis, way: Way) -> bool:
        plain = values[Hypothesis(hypothesis.settings)].get(way.metric)
        return bool(hypothesis.model) and not hypothesis.evaluator and reported.admits(plain)

    fits = [
        (each, way)
        for each, way in ways
        if reported.admits(way.value) and not adds_nothing(each, way)
    ]
    fits.sort(key=lambda fit: bool(fit[0].model) and fit[1].is_cut)
    moves = {}
    if fits:
        simplest, way = fits[0]
        untried = [each for each in single_mistakes(simplest.settings) if each not in every]
        moves = moves_under(simplest.settings, way.metric, values | trials.values_of(untried))
    hidden = [name for name, (move, to) in moves.items() if move > SAME and reported.admits(to)]
    by_distance = sorted((way for _, way in ways), key=lambda way: abs(way.value - reported.value))
    return Identification(
        reported=reported.text,
        conclusion=conclusion_of([way.value for _, way in fits]),
        fits=[way for _, way in fits],
        nearest=[] if fits else by_distance[:NEAREST],
        not_exposed=[name for name, (move, _) in moves.items() if move <= SAME],
        within_the_digits=hidden,
        tried=len(ways),
        not_tried=[each.describe("AP") for each in every if each not in values],
    )


def conclusion_of(fitting: list[float]) -> Conclusion:
    if not fitting:
        return "nothing-fits"
    is_one_value = all(abs(value - fitting[0]) <= SAME for value in fitting)
    return "consistent" if is_one_value else "too-few-digits"


def way_of(hypothesis: Hypothesis, metric: str, value: float, reported: Reported) -> Way:
    return Way(
        hypothesis.describe(metric),
        hypothesis.settings.protocol,
        metric,
        hypothesis.evaluator,
        [each.label for each in in_order(hypothesis.model)],
        value,
        reported.is_cut_from(value),
    )


def moves_under(
    settings: Settings, metric: str, values: dict[Hypothesis, Values]
) -> dict[str, tuple[float, float]]:
    """For each single mistake under these settings: how far it moves the metric, and to where."""
    plain = values[Hypothesis(settings)].get(metric)
    return {
        instance.label: (abs(value - plain), value)
        for hypothesis in single_mistakes(settings)
        for instance in hypothesis.model
        if plain is not None and (value := values.get(hypothesis, {}).get(metric)) is not None
    }
