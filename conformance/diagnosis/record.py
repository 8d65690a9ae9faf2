"""What a diagnosis says. These records are part of the certificate's JSON."""

from typing import Literal

from msgspec import Struct

from ..cases.case import CaseInput
from ..grading.grades import Graded

Status = Literal[
    "confirmed",  # fresh cases bear it out
    "likely",  # it fits, but something else is at work too
    "ambiguous",  # it, or one of its alternatives: the evidence cannot separate them
]


class Example(Struct, frozen=True):
    """A small case on which the evaluator goes wrong."""

    case: str
    question: CaseInput
    metric: str
    expected: float | None
    actual: float | str | None  # text for NaN, an infinity, a missing value or a crash
    working: str


class Cause(Struct, frozen=True):
    name: str
    kind: str
    parameter: float | None  # fitted, for a deviation that has one
    mistake: str
    fix: str
    rules: list[str]
    status: Status
    alternatives: list[str]  # each as "name: mistake"
    failures: int  # the failing cases that it has a part in
    example: Example
    metrics: list[str] = []  # the only ones that it reaches; empty if it reaches all


class Crash(Struct, frozen=True):
    """Cases that got no answer, and for the same reason."""

    message: str
    cases: list[str]
    trigger: list[str]  # what they have in common that answered cases lack, in words
    example: Example
    file: str | None = None  # of their code, where a Python traceback shows it
    line: int | None = None


class Remainder(Struct, frozen=True):
    """A difference that no known cause explains, shrunk."""

    example: Example
    needs: list[str]  # such as "only with more than 255 detections"
    failures: int = 0  # the unexplained failures of which it is the example


class Location(Struct, frozen=True):
    """A line of their code that may be at fault."""

    file: str
    line: int
    code: str
    evidence: Literal[
        "verified",  # with the edits so marked, it passes the whole suite and fresh cases
        "mends",  # the edit removes the cause, on the small cases
        "helps",  # the edit mends some of the failing cases
        "suspected",  # from which lines run in failing cases, and where the values go wrong
    ]
    edit: str | None = None  # the line as it should be
    cause: str | None = None  # the one that the edit is for; None for all the failures


class Diagnosis(Struct, frozen=True):
    other_protocol: str | None  # the protocol that the evaluator follows instead, if any
    causes: list[Cause]
    other_causes: list[Cause]  # of differences that do not count against the verdict
    crashes: list[Crash]
    failing: int  # the cases that the diagnosis set out to explain
    unexplained: int  # those of them that the causes and the crashes' triggers leave
    remainder: Remainder | None
    fresh_cases: int  # asked after the fit, to test it
    locations: list[Location] = []  # from --locate, best first
    other_remainders: list[Remainder] = []  # for failures unlike `remainder`'s

    @property
    def remainders(self) -> list[Remainder]:
        return [self.remainder, *self.other_remainders] if self.remainder else []

    @property
    def every_cause(self) -> list[Cause]:
        return [*self.causes, *self.other_causes]


class Effect(Struct, frozen=True):
    name: str
    points: float  # of AP out of 100, added (or removed) after the causes before it
    gap_if_mended: float | None = None  # with only this cause mended


class DataGap(Struct, frozen=True):
    """The evaluator against the reference, on the user's own files or on the built-in data."""

    expected: float | None
    actual: float | str | None
    gap: float | None  # actual − expected, in points; None if either is not a number
    effects: list[Effect]
    remaining: float | None  # the points that the effects leave
    remainder: Remainder | None
    metric: str = "AP"  # another only for an evaluator that never returns AP
    batch_size: int | None = None  # in images, where batches change its answer


def first_difference(graded: Graded) -> Example:
    case, first = graded.case, graded.differences[0]
    expected = None if isinstance(first.expected, str) else first.expected
    return Example(case.name, case.question, first.metric, expected, first.actual, case.working)
