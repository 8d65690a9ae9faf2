import sys
from functools import cache
from pathlib import Path

import pytest

from refmap_conformance.suite.generated import generated_cases

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))


@pytest.fixture(scope="session")
def suite():
    """The generated cases of a protocol at the default seed, built once."""
    return cache(lambda protocol, iou_type="bbox": list(generated_cases(protocol, iou_type, 0)))
