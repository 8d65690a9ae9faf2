"""Computes each hypothesis on the data, doing only once what several have in common."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from refmap.dataset import Dataset
from refmap.engine import cores
from refmap.engine.evaluation import summarise
from refmap.engine.protocol import Classified, Protocol, Value
from refmap.protocols import build_protocol

from ..deviations import deviated
from ..progress import Progress
from .hypotheses import Hypothesis
from .resuming import classify_one_size, resumed

METRICS = ("AP", "AP50", "AP75")
AFTER_MATCHING = {"metrics", "ranked", "integrate", "mean", "report"}
MOST_PAIRS = 100_000_000  # to measure for one hypothesis

Values = dict[str, Value]


@dataclass(eq=False)
class Trials:
    dataset: Dataset
    metrics: Sequence[str]  # those asked for, of METRICS
    progress: Progress
    plain_runs: dict[str, Classified] = field(default_factory=dict)  # one for each family

    def values_of(self, hypotheses: Sequence[Hypothesis]) -> dict[Hypothesis, Values]:
        """In the order given, less any that would take too long on this data."""
        by_matching = defaultdict(list)
        for each in hypotheses:
            by_matching[matching_key(each)].append(each)
            if each.family not in self.plain_runs:
                plain = steps_of(Hypothesis(each.settings))
                self.plain_runs[each.family] = classify_one_size(plain, self.dataset)

        groups = list(by_matching.values())

        def values_at(number: int) -> list[Values]:
            self.progress(f"matching {number + 1} of {len(groups)}")
            return self.values_alike(groups[number])

        values: dict[Hypothesis, Values] = {}
        for alike, found in zip(groups, cores.each(values_at, range(len(groups))), strict=True):
            values.update(zip(alike, found, strict=False))
        return {each: values[each] for each in hypotheses if each in values}

    def values_alike(self, alike: Sequence[Hypothesis]) -> list[Values]:
        """For hypotheses that share a matching; empty if that would take too long."""
        first, steps = alike[0], steps_of(alike[0])
        if first.model and not is_affordable(steps, self.dataset):
            return []
        with np.errstate(all="ignore"):  # mistakes may overflow or divide by 0, as real code does
            classified = resumed(self.plain_runs[first.family], steps, self.dataset)
            return [self.summarised(steps_of(each), classified) for each in alike]

    def summarised(self, steps: Protocol, classified: Classified) -> Values:
        asked = tuple(each for each in steps.metrics if each.name in self.metrics)
        if len(steps.thresholds) == 1:  # AP50 is then AP again, and no second way to a number
            asked = asked[:1]
        return summarise(
            replace(steps, metrics=asked), {classified.matching.size: classified}
        ).metrics


def steps_of(hypothesis: Hypothesis) -> Protocol:
    """Without the metrics of other size ranges, each of which would need a matching of its own."""
    protocol = deviated(hypothesis.settings, hypothesis.model)
    metrics = tuple(each for each in protocol.metrics if each.name in METRICS)
    return replace(protocol, metrics=metrics)


def matching_key(hypothesis: Hypothesis) -> object:
    """The same for hypotheses that differ only in what they do after matching."""
    settings, steps = hypothesis.settings, steps_of(hypothesis)
    plain = vars(build_protocol(settings))
    changes_matching = any(
        step is not plain[name] for name, step in vars(steps).items() if name not in AFTER_MATCHING
    )
    for_matching = replace(settings, protocol=hypothesis.family, interpolation=None)
    return for_matching, hypothesis.model if changes_matching else None, steps.metrics[0].size


def is_affordable(steps: Protocol, dataset: Dataset) -> bool:
    """A mistake such as matching across images would pair nearly everything with everything."""
    if len(dataset.objects) * len(dataset.detections) <= MOST_PAIRS:
        return True
    groups = steps.match_groups(dataset)
    if groups.count > len(dataset.detections):
        return True
    objects_in_group = np.bincount(groups.objects, minlength=groups.count)
    return bool(objects_in_group[groups.detections].sum() <= MOST_PAIRS)
