"""The records that a protocol drops before it ranks, so that no table shows them."""

from msgspec import Struct

from ..engine.evaluation import without
from ..plain_text import counted
from ..result import Evaluation

WHY = {
    "limit": "past max detections (equal scores stay in list order, in the range of ties too)",
    "empty": "of no area",
    "unverified": "of a class that is not verified in the image",
}


class Dropped(Struct, frozen=True):
    of: str  # objects or detections
    reason: str  # limit, empty or unverified
    numbers: tuple[int, ...]  # in the input, from 0

    @property
    def words(self) -> str:
        return f"{counted(len(self.numbers), self.of.removesuffix('s'))} {WHY[self.reason]}"


def dropped(result: Evaluation, image: int | None, category: int | None) -> tuple[Dropped, ...]:
    """By each rule in turn; of all images and classes, unless one is given."""
    protocol, found = result.run.protocol, []
    dataset = protocol.select(result.inputs.dataset) if protocol.drops else result.inputs.dataset
    for drop in protocol.drops:
        rows, is_shown = getattr(dataset, drop.of), drop.is_dropped(dataset)
        if image is not None:
            is_shown &= rows.image == image
        if category is not None:
            is_shown &= rows.category == category
        if is_shown.any():
            found.append(Dropped(drop.of, drop.reason, tuple(rows.position[is_shown].tolist())))
        dataset = without(dataset, drop)
    return tuple(found)
