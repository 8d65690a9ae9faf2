"""The first cases and the state cases are sound under each protocol and IoU type."""

import pytest
import toys

from refmap_conformance.adapters import InProcess
from refmap_conformance.adapters.connection import check_connection
from refmap_conformance.cases.edits import joined
from refmap_conformance.state.driving import Driver
from refmap_conformance.suite.hashes import SUITES
from refmap_conformance.suite.scope import Scope


class KeepsTheLastTwoBatches:
    def __init__(self, case):
        self.before = self.last = case

    def update(self, batch):
        self.before, self.last = self.last, batch

    def compute(self):
        return toys.right(joined(self.before, self.last, ("images", "annotations", "detections")))


@pytest.mark.parametrize(("protocol", "iou_type"), SUITES)
def test_the_reference_connects_and_a_lost_batch_shows(protocol, iou_type):
    scope = Scope(protocol, iou_type)
    assert check_connection(InProcess(toys.right), scope) is None
    driver = Driver(InProcess(KeepsTheLastTwoBatches), scope)
    driver.run()
    outcomes = {each.case.name: each.outcome for each in driver.graded}
    assert (outcomes["state/two-batches"], outcomes["state/three-batches"]) == ("passed", "failed")
