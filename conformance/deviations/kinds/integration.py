"""Mistakes in turning a ranked list into AP."""

import numpy as np

from refmap.dataset import Floats
from refmap.engine.curves import ELEVEN_POINTS, HUNDRED_AND_ONE_POINTS
from refmap.engine.protocol import Protocol

from ..record import Kind, Parameter
from ..steps.raw_curve import (
    Reading,
    raw_trapezoids,
    reading,
    rectangles,
    sampled,
    trapezoids,
)

integration = Kind("integration")

ON_A_GRID = {"latent_under": "V10"}

ENVELOPE = "Replace each precision by the highest at that recall or any greater one."
METHOD = {
    "V8": "Average the envelope at the 11 recall points 0, 0.1, ..., 1.",
    "C10": "Average the envelope at the 101 recall points 0, 0.01, ..., 1.",
    "V10": "Sum the rectangles under the envelope, one for each step in recall.",
}


@integration(
    "AP is sampled at 11 recall points, as in VOC2007.",
    METHOD,
    "C10 V10",
    replaces="method",
)
def eleven_points(protocol: Protocol) -> Protocol:
    return reading(protocol, area=sampled, points=ELEVEN_POINTS)


@integration(
    "AP is sampled at 101 recall points, as in COCO.",
    METHOD,
    "V8 V10",
    replaces="method",
)
def hundred_and_one_points(protocol: Protocol) -> Protocol:
    return reading(protocol, area=sampled, points=HUNDRED_AND_ONE_POINTS)


@integration(
    "AP is the whole area under the envelope, as in VOC2010.",
    METHOD,
    "C10 V8",
    replaces="method",
)
def all_points(protocol: Protocol) -> Protocol:
    return reading(protocol, area=rectangles)


@integration(
    "AP is sampled at {} recall points from 0 to 1.",
    METHOD,
    "C10 V8 V10",
    replaces="method",
    parameter=Parameter(
        (100, 40, 41, 10, 1001),
        (*(count for count in range(2, 130) if count not in (11, 101)), 200, 201, 500, 501, 1000),
    ),
)
def other_recall_points(protocol: Protocol, count: float) -> Protocol:
    return reading(protocol, area=sampled, points=np.linspace(0, 1, int(count)))


@integration(
    "AP is sampled at {} recall points that leave out 0.",
    METHOD,
    "C10 V8 V10",
    replaces="method",
    parameter=Parameter((40, 100, 10), (20, 50, 1000)),
)
def recall_zero_left_out(protocol: Protocol, count: float) -> Protocol:
    return reading(protocol, area=sampled, points=np.linspace(0, 1, int(count) + 1)[1:])


@integration(
    "AP is sampled at {} recall points that leave out 1.",
    METHOD,
    "C10 V8 V10",
    replaces="method",
    parameter=Parameter((100, 10), (20, 40, 50, 1000)),
)
def recall_one_left_out(protocol: Protocol, count: float) -> Protocol:
    return reading(protocol, area=sampled, points=np.linspace(0, 1, int(count) + 1)[:-1])


@integration(
    "The raw curve, with (recall 0, precision 1) put in front, is integrated by trapezoids.",
    METHOD,
    "S5 C10 V8 V10",
    replaces="method envelope tail",
)
def trapezoids_on_raw_curve(protocol: Protocol) -> Protocol:
    return reading(protocol, area=raw_trapezoids)


@integration(
    "The raw curve is integrated by trapezoids, from its first point on.",
    METHOD,
    "S5 C10 V8 V10",
    replaces="method envelope tail",
)
def trapezoids_from_first_point(protocol: Protocol) -> Protocol:
    return reading(protocol, area=lambda _, recall, precision: trapezoids(recall, precision))


def interpolating_trapezoids(protocol: Protocol, *, drops_at_once: bool) -> Protocol:
    def area(how: Reading, recall: Floats, precision: Floats) -> float:
        end = recall[-1] if drops_at_once else 1
        places = np.concatenate([[0], recall, [end, 1]])
        heights = how.heights(np.concatenate([[1], precision, [0, 0]]))
        return trapezoids(how.points, np.interp(how.points, places, heights))

    return reading(protocol, area=area, points=HUNDRED_AND_ONE_POINTS)


@integration(
    "The curve is interpolated at 101 points and integrated by trapezoids; perfect scores 0.995.",
    METHOD,
    "C10 V8 V10",
    replaces="method tail",
)
def trapezoids_on_interpolated_curve(protocol: Protocol) -> Protocol:
    return interpolating_trapezoids(protocol, drops_at_once=True)


@integration(
    "The curve slopes from its last point to (recall 1, precision 0), and is integrated by "
    "trapezoids at 101 points; perfect scores 0.995.",
    METHOD,
    "C10 V8 V10",
    replaces="method tail",
)
def trapezoids_sloping_to_recall_one(protocol: Protocol) -> Protocol:
    return interpolating_trapezoids(protocol, drops_at_once=False)


@integration(
    "The curve slopes to (recall 1, precision 0), and is integrated by trapezoids at 101 points, "
    "even without detections, which then score 0.5.",
    METHOD,
    "C10 V8 V10",
    replaces="method tail",
    is_rare=True,
)
def trapezoids_sloping_even_without_detections(protocol: Protocol) -> Protocol:
    return reading(trapezoids_sloping_to_recall_one(protocol), reads_empty=True)


@integration(
    "Precision at a recall point is interpolated along a line, not read from the next step.",
    "Take the envelope where recall first reaches the point.",
    "C10 V8",
    replaces="method",
)
def linear_interpolation(protocol: Protocol) -> Protocol:
    def area(how: Reading, recall: Floats, precision: Floats) -> float:
        beyond = None if how.carries_last_precision else 0
        return float(np.interp(how.points, recall, how.heights(precision), right=beyond).mean())

    return reading(protocol, area=area)


@integration(
    "Precision is used raw, without its envelope.",
    ENVELOPE,
    "S5",
    replaces="envelope",
)
def no_envelope(protocol: Protocol) -> Protocol:
    return reading(protocol, smooth=np.asarray)


@integration(
    "An ignored detection stays on the curve, so one ranked first adds (recall 0, precision 0).",
    "Remove ignored detections before tracing the curve.",
    "S4",
    only_under="",  # the envelope hides it
    latent_under="S4",
)
def ignored_detections_as_points(protocol: Protocol) -> Protocol:
    return reading(protocol, keeps_ignored=True)


@integration(
    "The last precision is carried on to recall 1.",
    "Count precision as 0 at every recall that is not reached.",
    "C10 V8 V10",
    replaces="tail",
)
def last_precision_carried(protocol: Protocol) -> Protocol:
    return reading(protocol, carries_last_precision=True)


@integration(
    "Recall must exceed a recall point; the protocol accepts equality.",
    "Compare with >=, or search from the left.",
    "C10 V8",
    **ON_A_GRID,
)
def recall_must_exceed_point(protocol: Protocol) -> Protocol:
    return reading(protocol, must_pass_point=True)
