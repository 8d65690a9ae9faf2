from functools import cache

import pytest

from refmap_conformance.suite.generated import generated_cases


@pytest.fixture(scope="session")
def suite():
    """The generated cases of a protocol at the default seed, built once."""
    return cache(lambda protocol, iou_type="bbox": list(generated_cases(protocol, iou_type, 0)))
