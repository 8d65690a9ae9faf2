"""Other doubles for the recall points: the conventions of integration."""

import numpy as np

from refmap.dataset import Floats
from refmap.engine.protocol import Protocol

from ..record import Kind
from ..steps.edits import held_in
from ..steps.raw_curve import moving_points
from .integration import ON_A_GRID

recall_points = Kind("integration")

DOUBLES = {"V9": "Use the doubles i × 0.1.", "C11": "Use numpy.linspace(0, 1, 101)."}


@recall_points(
    "The recall points are the nearest doubles to the decimals; some of the protocol's lie above.",
    DOUBLES,
    "C11 V9",
    tier="convention",
    replaces="recall-doubles",
    **ON_A_GRID,
)
def decimal_recall_points(protocol: Protocol) -> Protocol:
    return moving_points(protocol, lambda points: points.round(12))


@recall_points(
    "The recall points are held in float32, where 0.6 is 0.60000002.",
    DOUBLES,
    "C11 V9",
    tier="convention",
    replaces="recall-doubles",
    **ON_A_GRID,
)
def float32_recall_points(protocol: Protocol) -> Protocol:
    return moving_points(protocol, lambda points: held_in("float32", points))


@recall_points(
    "The recall points come from torch.linspace, in float32, where 0.6 is 0.60000002.",
    DOUBLES,
    "C11",
    tier="convention",
    replaces="recall-doubles",
)
def torch_recall_points(protocol: Protocol) -> Protocol:
    def spaced(points: Floats) -> Floats:
        """A float32 step, taken from both ends, with one rounding for each point."""
        count = len(points)
        steps = np.arange(count) * float(np.float32(1 / (count - 1)))
        both_ends = np.concatenate([steps[: count // 2], 1 - steps[::-1][count // 2 :]])
        return held_in("float32", both_ends)

    return moving_points(protocol, spaced)


@recall_points(
    "The recall points are filled in from both ends, as a MATLAB vector is.",
    DOUBLES,
    "C11 V9",
    tier="convention",
    replaces="recall-doubles",
    **ON_A_GRID,
)
def two_ended_recall_points(protocol: Protocol) -> Protocol:
    return moving_points(protocol, lambda points: np.where(points > 0.5, 1 - points[::-1], points))
