"""Computes each hypothesis on the data. Those that match alike share the matching."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from refmap.dataset import Dataset
from refmap.evaluation import judge_each_size, summarise
from refmap.protocols import build_protocol
from refmap.protocols.record import Protocol, Value

from ..deviations import deviated
from .hypotheses import Hypothesis

METRICS = ("AP", "AP50", "AP75")
AFTER_MATCHING = {"metrics", "ranked", "integrate", "mean", "report"}
MOST_PAIRS = 100_000_000  # to measure for one hypothesis

Values = dict[str, Value]


def steps_of(hypothesis: Hypothesis) -> Protocol:
    protocol = deviated(hypothesis.settings, hypothesis.model)
    metrics = tuple(each for each in protocol.metrics if each.name in METRICS)
    return replace(protocol, metrics=metrics[:1] if len(protocol.thresholds) == 1 else metrics)


def matching_key(hypothesis: Hypothesis) -> object:
    """The same for hypotheses that differ only in what they do after matching."""
    settings, steps = hypothesis.settings, steps_of(hypothesis)
    plain = vars(build_protocol(settings))
    changes_matching = any(
        step is not plain[name] for name, step in vars(steps).items() if name not in AFTER_MATCHING
    )
    family = replace(settings, protocol=settings.protocol[:3], interpolation=None)
    return family, hypothesis.model if changes_matching else None, steps.metrics[0].size


def is_affordable(steps: Protocol, dataset: Dataset) -> bool:
    """A mistake such as matching across images would pair nearly everything with everything."""
    if len(dataset.objects) * len(dataset.detections) <= MOST_PAIRS:
        return True
    groups = steps.match_groups(dataset)
    if groups.count > len(dataset.detections):
        return True
    objects_in_group = np.bincount(groups.objects, minlength=groups.count)
    return bool(objects_in_group[groups.detections].sum() <= MOST_PAIRS)


def values_sharing_a_matching(
    alike: Sequence[Hypothesis], dataset: Dataset
) -> dict[Hypothesis, Values]:
    if alike[0].model and not is_affordable(steps_of(alike[0]), dataset):
        return {}
    with np.errstate(all="ignore"):
        judged = judge_each_size(steps_of(alike[0]), dataset)
        return {each: summarise(steps_of(each), judged).metrics for each in alike}


def try_all(
    hypotheses: Sequence[Hypothesis], dataset: Dataset, progress: Callable[[str], None]
) -> dict[Hypothesis, Values]:
    """In the order given, less any that would take too long on this data."""
    by_matching = defaultdict(list)
    for each in hypotheses:
        by_matching[matching_key(each)].append(each)
    values: dict[Hypothesis, Values] = {}
    pool = ThreadPoolExecutor(2)  # numpy lets go of the lock for much of the work
    try:
        for more in pool.map(
            lambda alike: values_sharing_a_matching(alike, dataset), by_matching.values()
        ):
            values |= more
            progress(f"tried {len(values)} of {len(hypotheses)} ways")
    finally:
        pool.shutdown(cancel_futures=True)
    return {each: values[each] for each in hypotheses if each in values}
