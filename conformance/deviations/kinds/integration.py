"""Mistakes in turning a ranked list into AP."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from refmap.curves import ELEVEN_POINTS, HUNDRED_AND_ONE_POINTS, Ranked
from refmap.dataset import Floats, Integers
from refmap.protocols.record import Judged, Protocol

from ..record import COCO, VOC, Kind, Parameter
from ..steps.raw_curve import (
    RankedWithMisses,
    Reading,
    moving_points,
    raw_trapezoids,
    reading,
    rectangles,
    sampled,
    trapezoids,
)

integration = Kind("integration")

VOC2007, VOC2010 = frozenset({"voc2007"}), frozenset({"voc2010"})
ON_A_GRID = {"protocols": COCO | VOC2007, "latent_in": VOC2010}

METHOD = (
    "Average the envelope at 11 recall points for voc2007 and at 101 for COCO; "
    "for voc2010 sum the rectangles under it."
)
DOUBLES = "Use the doubles i × 0.1 for voc2007, and numpy.linspace(0, 1, 101) for COCO."
NO_EPSILON = "Divide by the count itself; it is never 0 where it is needed."
EPSILON = Parameter((1e-5, 1e-6, 1e-9), (1e-10, 1e-8, 1e-7, 1e-4, 1e-3, 1))


@integration(
    "AP is sampled at 11 recall points, as in VOC2007.",
    METHOD,
    "C10 V10",
    protocols=COCO | VOC2010,
    replaces="method",
)
def eleven_points(protocol: Protocol) -> Protocol:
    return reading(protocol, area=sampled, points=ELEVEN_POINTS)


@integration(
    "AP is sampled at 101 recall points, as in COCO.",
    METHOD,
    "V8 V10",
    protocols=VOC,
    replaces="method",
)
def hundred_and_one_points(protocol: Protocol) -> Protocol:
    return reading(protocol, area=sampled, points=HUNDRED_AND_ONE_POINTS)


@integration(
    "AP is the whole area under the envelope, as in VOC2010.",
    METHOD,
    "C10 V8",
    protocols=COCO | VOC2007,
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
    "Precision at a recall point is interpolated along a line, not read from the next step.",
    "Take the envelope where recall first reaches the point.",
    "C10 V8",
    protocols=COCO | VOC2007,
    replaces="method",
)
def linear_interpolation(protocol: Protocol) -> Protocol:
    def area(how: Reading, recall: Floats, precision: Floats) -> float:
        beyond = None if how.carries_last_precision else 0
        return float(np.interp(how.points, recall, how.heights(precision), right=beyond).mean())

    return reading(protocol, area=area)


@integration(
    "Precision is used raw, without its envelope.",
    "Replace each precision by the highest at that recall or any greater one.",
    "S5",
    replaces="envelope",
)
def no_envelope(protocol: Protocol) -> Protocol:
    return reading(protocol, takes_envelope=False)


@integration(
    "An ignored detection stays on the curve, so one ranked first adds (recall 0, precision 0).",
    "Remove ignored detections before tracing the curve.",
    "S4",
    protocols=frozenset(),  # the envelope hides it
    latent_in=COCO | VOC,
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


@lru_cache(maxsize=1)
def misses_by_curve(judged: Judged) -> Integers:
    done = judged.matching
    is_missed = np.tile(done.protocol.to_find(done), (len(judged.outcomes), 1))
    is_missed[done.matches.threshold, done.matches.object] = False
    curves = judged.curves
    return np.array(
        [np.bincount(curves.objects[row], minlength=curves.count) for row in is_missed]
    ).T


@integration(
    "Recall divides by the true positives so far plus the missed objects.",
    "Divide by the number of counted objects, at every rank.",
    "S4",
    masks="repeats-count-as-true",  # recall no longer passes 1
)
def recall_over_true_plus_missed(protocol: Protocol) -> Protocol:
    def ranked(judged: Judged, curve: int) -> Ranked:
        misses = misses_by_curve(judged)[curve].tolist()
        return RankedWithMisses(**vars(protocol.ranked(judged, curve)), misses=misses)

    return replace(reading(protocol), ranked=ranked)


@integration(
    "About {} is added to the denominators of precision and recall.",
    NO_EPSILON,
    "S4",
    replaces="epsilon",
    parameter=EPSILON,
)
def epsilon_in_precision_and_recall(protocol: Protocol, epsilon: float) -> Protocol:
    return reading(protocol, precision_epsilon=epsilon, recall_epsilon=epsilon)


@integration(
    "About {} is added to the denominator of precision.",
    NO_EPSILON,
    "S4",
    replaces="epsilon",
    parameter=EPSILON,
)
def epsilon_in_precision(protocol: Protocol, epsilon: float) -> Protocol:
    return reading(protocol, precision_epsilon=epsilon)


@integration(
    "About {} is added to the denominator of recall.",
    NO_EPSILON,
    "S4",
    replaces="epsilon",
    parameter=EPSILON,
)
def epsilon_in_recall(protocol: Protocol, epsilon: float) -> Protocol:
    return reading(protocol, recall_epsilon=epsilon)


@integration(
    "The recall points are the nearest doubles to the decimals; some of the protocol's lie above.",
    DOUBLES,
    "C11 V9",
    tier="convention",
    replaces="recall-doubles",
    **ON_A_GRID,
)
def decimal_recall_points(protocol: Protocol) -> Protocol:
    return moving_points(protocol, lambda points: points.round(12))


@integration(
    "The recall points are held in float32, where 0.6 is 0.60000002.",
    DOUBLES,
    "C11 V9",
    tier="convention",
    replaces="recall-doubles",
    **ON_A_GRID,
)
def float32_recall_points(protocol: Protocol) -> Protocol:
    return moving_points(protocol, lambda points: points.astype(np.float32).astype(np.float64))


@integration(
    "The recall points come from torch.linspace, in float32, where 0.6 is 0.60000002.",
    DOUBLES,
    "C11",
    tier="convention",
    protocols=COCO,
    replaces="recall-doubles",
)
def torch_recall_points(protocol: Protocol) -> Protocol:
    def spaced(points: Floats) -> Floats:
        """A float32 step, taken from both ends, with one rounding for each point."""
        count = len(points)
        steps = np.arange(count) * float(np.float32(1 / (count - 1)))
        both_ends = np.concatenate([steps[: count // 2], 1 - steps[::-1][count // 2 :]])
        return both_ends.astype(np.float32).astype(np.float64)

    return moving_points(protocol, spaced)


@integration(
    "The recall points are filled in from both ends, as a MATLAB vector is.",
    DOUBLES,
    "C11 V9",
    tier="convention",
    replaces="recall-doubles",
    **ON_A_GRID,
)
def two_ended_recall_points(protocol: Protocol) -> Protocol:
    return moving_points(protocol, lambda points: np.where(points > 0.5, 1 - points[::-1], points))
