"""The cases that an evaluator is tested on: worked and generated, their tiers, and the scope
that chooses among them.
"""

from collections.abc import Iterator

from ..cases.case import Case
from .worked import worked_cases

# The version is raised once a release, if any case has changed since the last.
VERSION = 2

DEFAULT_SEED = 0


def suite_cases(protocol: str, iou_type: str = "bbox", seed: int = DEFAULT_SEED) -> Iterator[Case]:
    """The worked cases, then the generated ones, which are built as they are reached."""
    from .generated import generated_cases

    yield from worked_cases(protocol, iou_type)
    yield from generated_cases(protocol, iou_type, seed)
