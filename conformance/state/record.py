"""What a certificate says of state. These records are part of its JSON."""

from typing import Literal

from msgspec import Struct

from ..cases.values import Shown
from ..wording import spelt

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

    @property
    def sentence(self) -> str:
        text = f"an image that a sampler repeats {EFFECTS[self.effect]}"
        if self.effect in ("counted-once", "refused"):
            return text
        before, after = (
            spelt(round(each, 4) if isinstance(each, float) else each)
            for each in (self.without, self.padded)
        )
        return f"{text} ({self.metric} {before} becomes {after})"


class State(Struct, frozen=True):
    is_tested: bool = False
    summary: str = NOT_TESTED  # what was tested, or else what was not
    padding: Padding | None = None
