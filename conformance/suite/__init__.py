"""The cases that an evaluator is judged on: worked and generated, their tiers, and the scope
that chooses among them.
"""

from collections.abc import Iterator

from ..cases.case import Case
from .worked import worked_cases

# When any case changes, raise the version and record the new hash, which
# tests/judging/test_suite_version.py prints.
VERSION = 1
CONTENT_HASH = "d9c99541e79a67b901db0ca9fc804db1de02822286996c007618056413305bd5"

DEFAULT_SEED = 0


def suite_cases(protocol: str, iou_type: str = "bbox", seed: int = DEFAULT_SEED) -> Iterator[Case]:
    """The worked cases, then the generated ones, which are built as they are reached."""
    from .generated import generated_cases

    yield from worked_cases(protocol, iou_type)
    yield from generated_cases(protocol, iou_type, seed)
