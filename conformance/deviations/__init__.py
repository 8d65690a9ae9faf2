"""The catalogue of known mistakes. The reference has no flag for any of them."""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from refmap.dataset import Dataset
from refmap.engine.evaluation import run
from refmap.engine.ordering import by_class
from refmap.engine.protocol import Protocol
from refmap.protocols import build_protocol
from refmap.settings import Settings

from ..cases.case import Answer, answer_of
from ..cases.values import CLASSES
from .kinds import KINDS
from .record import Deviation, Instance

CATALOGUE = {deviation.name: deviation for kind in KINDS for deviation in kind.deviations}
POSITION = {deviation: position for position, deviation in enumerate(CATALOGUE.values())}

Model = frozenset[Instance]  # the mistakes that an evaluator is thought to make


def applicable(protocol: str, iou_type: str = "bbox") -> list[Deviation]:
    """The common ones. Only diagnosis has evidence enough to tell the rare ones from chance."""
    common = (each for each in CATALOGUE.values() if not each.is_rare)
    return [each for each in common if each.applies_to(protocol, iou_type)]


def instance_of(label: str) -> Instance:
    """From "name", which takes the likeliest value of any parameter, or from "name=value"."""
    name, _, value = label.partition("=")
    return Instance(CATALOGUE[name], float(value)) if value else CATALOGUE[name].instances()[0]


def model_of(*labels: str) -> Model:
    return frozenset(map(instance_of, labels))


def in_order(model: Iterable[Instance]) -> list[Instance]:
    return sorted(model, key=lambda each: POSITION[each.deviation])


def adding(model: Model, new: Instance) -> Model:
    """The new deviation displaces any that conflict with it."""
    return frozenset(
        {new, *(old for old in model if not old.deviation.conflicts_with(new.deviation))}
    )


def reaching(model: Model, metric: str) -> Model:
    """The deviations that reach a metric, or the list of classes."""
    reach_it = (each for each in model if not each.reach or metric in each.reach)
    return frozenset(Instance(each.deviation, each.value) for each in reach_it)


@lru_cache(maxsize=4096)
def deviated(settings: Settings, model: Model) -> Protocol:
    """As if each deviation reached every metric."""
    protocol = build_protocol(settings)
    for each in in_order(model):
        protocol = each.apply(protocol)
    return protocol


def answer_under(protocol: Protocol, dataset: Dataset) -> Answer:
    """What an evaluator with these steps would answer."""
    with np.errstate(all="ignore"):  # mistakes may overflow or divide by 0, as real code does
        finished = run(protocol, dataset)
    if protocol.curve_groups is not by_class:
        return Answer(finished.metrics)
    return answer_of(finished, dataset)


def answer_with(model: Model, settings: Settings, dataset: Dataset) -> Answer:
    """What an evaluator with these mistakes would answer, each within its reach."""
    answer = cache(lambda part: answer_under(deviated(settings, part), dataset))
    for_classes = answer(reaching(model, CLASSES))
    metrics = {
        name: answer(reaching(model, name)).metrics.get(name) for name in for_classes.metrics
    }
    return Answer(metrics, for_classes.classes)
