import json

import pytest


@pytest.fixture(scope="session")
def examples(root):
    return root / "fixtures/example"


@pytest.fixture
def example(examples):
    """The example's ground truth and results, for a test to change as it likes."""
    return tuple(
        json.loads((examples / f"{name}.json").read_text())
        for name in ("ground_truth", "detections")
    )
