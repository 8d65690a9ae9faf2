"""The first cases: so plain that every protocol, and nearly every faulty evaluator, agrees."""

from typing import NamedTuple

from ...cases.case import CaseInput
from ...cases.edits import with_settings
from ...suite.generated.draft import Draft, Place
from ...suite.generated.random_source import RandomSource
from ...suite.scope import Scope

IMAGE_SIZE = (640, 480)
# Far from the origin and from the diagonal, so that no other layout or axis order gives it again.
BOX = (400, 150, 60, 40)
BESIDE = (470, 150, 60, 40)  # it misses BOX, but not if corners are read as sizes


class Probe(NamedTuple):
    case_input: CaseInput
    ap: float


def probes(scope: Scope) -> list[Probe]:
    """One perfect detection; that with a class that is missed; and two images, both perfect."""
    return [
        Probe(drawn(scope, {Place(): BOX}), 1),
        Probe(drawn(scope, {Place(): BOX, Place(category=2): BESIDE}), 1 / 2),
        Probe(drawn(scope, {Place(): BOX, Place(image=2): BOX}), 1),
    ]


def drawn(scope: Scope, detections: dict[Place, tuple[int, ...]]) -> CaseInput:
    draft = Draft(scope.protocol, scope.iou_type, Steady())
    for rank, (place, box) in enumerate(detections.items()):
        draft.add_object(place, BOX)
        draft.add_detection(place, box, merit=-rank)
    case_input = draft.finished(IMAGE_SIZE)
    for rank, row in enumerate(case_input["detections"]):
        row["score"] = (9 - rank) / 10  # above any usual threshold of confidence
    return with_settings(case_input, **scope.variant)


class Steady(RandomSource):
    """Always the same number, so that one box always gets the same mask or pose."""

    def __init__(self) -> None:
        self.fraction = lambda: 0.5
