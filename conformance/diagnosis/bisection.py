"""Finds a cap or a score threshold exactly, by bisection with inputs made for it."""

from ..cases.case import iou_type_of, reference_case
from ..cases.inputs import make_input
from ..deviations import Model, adding, in_order
from ..deviations.record import Instance
from .prober import Prober


def pinned(prober: Prober, model: Model) -> Model:
    for each in in_order(model):
        model = adding(model, bisected(prober, model, each))
    return model


def bisected(prober: Prober, model: Model, rough: Instance) -> Instance:
    """The rough value stands if the answers to the probes favour neither side."""
    parameter, asked = rough.deviation.parameter, prober.observations[0].case.question
    if not (parameter and parameter.separate and iou_type_of(asked).has_boxes):
        return rough
    values = parameter.every
    low, high = 0, len(values) - 1
    guess = values.index(rough.value or 0)
    first_tries = [guess - 1, guess]  # two inputs settle a value that is right already
    while low < high:
        split = first_tries.pop() if first_tries else (low + high) // 2
        if not low <= split < high:
            continue
        objects, detections = parameter.separate(values[split], values[split + 1])
        case_input = make_input(asked["protocol"], asked["iou_type"], objects, detections)
        observation = prober.look(reference_case("diagnosis/bisection", case_input))
        if not observation:
            return rough
        below, above = (
            prober.predictor.cost(adding(model, rough._replace(value=value)), observation)
            for value in values[split : split + 2]
        )
        if below == above:
            return rough
        low, high = (low, split) if below < above else (split + 1, high)
    return rough._replace(value=values[low])
