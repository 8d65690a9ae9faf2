"""Computes hypotheses on the data. Those that differ only after matching share one matching."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from refmap.dataset import Dataset
from refmap.engine import cores
from refmap.engine.curves import TRUE_POSITIVE, Ranked
from refmap.engine.evaluation import classify_each_size, summarise
from refmap.engine.protocol import Classified, Protocol
from refmap.engine.summary import chosen_thresholds
from refmap.protocols import PROTOCOLS, build_protocol
from refmap.settings import Settings

from ..deviations import Model, deviated
from ..deviations.record import Instance
from ..progress import Progress
from .hypotheses import Hypothesis
from .names import USUAL_METRICS, number_in

MOST_PAIRS = 100_000_000  # to measure for one hypothesis

Values = dict[str, float]  # the metrics that are defined


@dataclass(eq=False)
class Trials:
    dataset: Dataset
    named: Sequence[str]  # the metrics that a hypothesis must give, even if its protocol lacks them
    progress: Progress
    known: dict[Hypothesis, Values] = field(default_factory=dict)
    too_slow: list[Hypothesis] = field(default_factory=list)

    def values(self, hypothesis: Hypothesis) -> Values:
        return self.values_of([hypothesis])[hypothesis]

    def values_of(self, hypotheses: Iterable[Hypothesis]) -> dict[Hypothesis, Values]:
        sources = {each: self.sources_of(each) for each in hypotheses}
        self.compute([*sources, *(other for each in sources.values() for other in each.values())])
        return {
            each: self.known[each]
            | {name: self.known[at][name] for name, at in others.items() if name in self.known[at]}
            for each, others in sources.items()
        }

    def sources_of(self, hypothesis: Hypothesis) -> dict[str, Hypothesis]:
        """The metrics that need other settings, as VOC's AP75 and COCO's AR300 do."""
        settings, plain = hypothesis.settings, build_protocol(hypothesis.settings)
        official = hypothesis.framework.official_metrics if hypothesis.framework else ()
        needs = {name: replace(settings, max_detections=None) for name in official}
        for name in self.named:
            if (number := number_in(name)) and not gives(with_metrics(plain, self.named), name):
                if name.startswith("AP"):
                    needs[name] = replace(settings, iou_thresholds=(number / 100,))
                else:
                    needs[name] = replace(settings, max_detections=(number,))
        return {name: replace(hypothesis, settings=each) for name, each in needs.items()}

    def compute(self, hypotheses: Iterable[Hypothesis]) -> None:
        by_matching = defaultdict(list)
        for each in dict.fromkeys(hypotheses):
            if each not in self.known:
                sizes = frozenset(metric.size for metric in self.steps_of(each).metrics)
                by_matching[matching_key(each), sizes].append(each)
        groups = list(by_matching.values())
        for alike, found in zip(groups, cores.each(self.values_alike, groups), strict=True):
            self.known.update(zip(alike, found or [{}] * len(alike), strict=True))
            self.too_slow += [] if found else alike

    def values_alike(self, alike: Sequence[Hypothesis]) -> list[Values]:
        """For hypotheses that share a matching; empty if that would take too long."""
        first, steps = alike[0], self.steps_of(alike[0])
        self.progress(f"trying {first.describe('AP')}")
        if first.model and not is_affordable(steps, self.dataset):
            return []
        found: dict[object, Values] = {}
        with np.errstate(all="ignore"):  # mistakes may overflow or divide by 0, as real code does
            classified = classify_each_size(steps, self.dataset)
            for each in alike:
                if (key := (computation_of(each), each.true_first)) not in found:
                    metrics = summarise(self.steps_of(each), classified).metrics.items()
                    found[key] = {k: v for k, v in metrics if v is not None and math.isfinite(v)}
        return [found[computation_of(each), each.true_first] for each in alike]

    def steps_of(self, hypothesis: Hypothesis) -> Protocol:
        """Without metrics that nobody reported, since each size range costs a matching."""
        steps = with_metrics(deviated(hypothesis.settings, hypothesis.whole_model), self.named)
        if hypothesis.framework and hypothesis.framework.own_step:
            steps = hypothesis.framework.own_step.change(steps)
        if hypothesis.true_first is not None:
            steps = reordering_ties(steps, hypothesis.true_first)
        if any(name != "AP" and not is_at_threshold(name) for name in self.named):
            return steps
        # With one threshold, AP50 is AP again, and no second way to a number.
        wanted = {*self.named, *USUAL_METRICS[: 1 if len(steps.thresholds) == 1 else None]}
        return replace(steps, metrics=tuple(each for each in steps.metrics if each.name in wanted))


def reordering_ties(steps: Protocol, true_first: bool) -> Protocol:
    def ranked(classified: Classified, curve: int) -> Ranked:
        plain = steps.ranked(classified, curve)
        rows = [
            row[np.lexsort([(row == TRUE_POSITIVE) != true_first, -plain.scores])]
            for row in plain.outcomes
        ]
        return replace(plain, outcomes=np.array(rows))

    return replace(steps, ranked=ranked)


def is_at_threshold(metric: str) -> bool:
    return metric.startswith("AP") and number_in(metric) is not None


def with_metrics(steps: Protocol, names: Sequence[str]) -> Protocol:
    """With AP at any threshold that is named, as AP60."""
    own = {each.name for each in steps.metrics}
    more = [
        steps.metrics[0]._replace(name=name, threshold=int(name[2:]) / 100)
        for name in names
        if is_at_threshold(name) and name not in own
    ]
    return replace(steps, metrics=(*steps.metrics, *more)) if more else steps


def gives(steps: Protocol, name: str) -> bool:
    return any(each.name == name and chosen_thresholds(steps, each) for each in steps.metrics)


def computation_of(hypothesis: Hypothesis) -> tuple[Settings, Model, object]:
    own_step = hypothesis.framework.own_step if hypothesis.framework else None
    return hypothesis.settings, hypothesis.whole_model, own_step


def matching_key(hypothesis: Hypothesis) -> object:
    """The same for hypotheses that differ only in what they do after matching."""
    settings, model, own_step = computation_of(hypothesis)
    family = PROTOCOLS[settings.protocol].family
    before = frozenset(each for each in model if changes_matching(each, settings))
    return replace(settings, protocol=family, interpolation=None), before, own_step


@lru_cache(maxsize=4096)
def changes_matching(instance: Instance, settings: Settings) -> bool:
    plain = build_protocol(settings)
    undone = replace(
        instance.apply(plain),
        metrics=plain.metrics,
        ranked=plain.ranked,
        integrate=plain.integrate,
        mean=plain.mean,
        report=plain.report,
    )
    return any(step is not getattr(plain, name) for name, step in vars(undone).items())


def is_affordable(steps: Protocol, dataset: Dataset) -> bool:
    """A mistake such as matching across images would pair nearly everything with everything."""
    if len(dataset.objects) * len(dataset.detections) <= MOST_PAIRS:
        return True
    groups = steps.match_groups(dataset)
    if groups.count > len(dataset.detections):
        return True
    objects_in_group = np.bincount(groups.objects, minlength=groups.count)
    return bool(objects_in_group[groups.detections].sum() <= MOST_PAIRS)
