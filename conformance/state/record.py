"""What a certificate says of state. These records are part of its JSON."""

from typing import Literal

from msgspec import Struct

from ..cases.values import Shown

Effect = Literal["counted-once", "counted-twice", "refused", "other"]
EFFECTS: dict[Effect, str] = {
    "counted-once": "is counted once",
    "counted-twice": "is counted twice",
    "refused": "gets no answer",
    "other": "is neither dropped nor counted as a second image",
}
NOT_TESTED = (
    "state (batches, computing twice, reset, two instances, merging workers), "
    "which needs a stateful adapter"
)


class Padding(Struct, frozen=True):
    """A distributed sampler repeats an image to give each worker as many. Never in the verdict."""

    effect: Effect
    metric: str
    without: Shown  # its value with no image repeated
    padded: Shown


class State(Struct, frozen=True):
    is_tested: bool = False
    summary: str = NOT_TESTED  # what was tested, or else what was not
    padding: Padding | None = None
