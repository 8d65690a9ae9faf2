"""Finds a cap or a score threshold exactly, by bisection with questions made for it."""

from ..cases.case import reference_case
from ..cases.questions import make_question
from ..deviations import Model, adding, in_order
from ..deviations.record import Instance
from .inquiry import Inquiry


def pinned(inquiry: Inquiry, model: Model) -> Model:
    for each in in_order(model):
        model = adding(model, bisected(inquiry, model, each))
    return model


def bisected(inquiry: Inquiry, model: Model, rough: Instance) -> Instance:
    """The rough value stands if the answers to the probes favour neither side."""
    parameter, asked = rough.deviation.parameter, inquiry.sightings[0].case.question
    if not (parameter and parameter.separate) or asked["iou_type"] != "bbox":
        return rough
    values = parameter.every
    low, high = 0, len(values) - 1
    guess = values.index(rough.value or 0)
    first_tries = [guess - 1, guess]  # two questions settle a value that is right already
    while low < high:
        split = first_tries.pop() if first_tries else (low + high) // 2
        if not low <= split < high:
            continue
        objects, detections = parameter.separate(values[split], values[split + 1])
        question = make_question(asked["protocol"], "bbox", objects, detections)
        sighting = inquiry.look(reference_case("diagnosis/bisection", question))
        if not sighting:
            return rough
        below, above = (
            inquiry.bench.cost(adding(model, Instance(rough.deviation, value)), sighting)
            for value in values[split : split + 2]
        )
        if below == above:
            return rough
        low, high = (low, split) if below < above else (split + 1, high)
    return Instance(rough.deviation, values[low])
