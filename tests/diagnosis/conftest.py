from functools import cache

import pytest

from refmap_conformance.adapters import InProcess
from refmap_conformance.cases.case import box_count
from refmap_conformance.certification.running import diagnosed, run_suite
from refmap_conformance.progress import quietly
from refmap_conformance.suite import suite_cases
from refmap_conformance.suite.scope import checked_scope
from refmap_conformance.suite.selection import Selection


@cache
def cases_of(protocol, iou_type):
    """Without the few largest, which would double the time of each test."""
    return [each for each in suite_cases(protocol, iou_type, 0) if box_count(each.question) <= 3000]


@pytest.fixture
def diagnosis_of():
    """As `certify` gives it, but without building the suite anew each time."""

    def diagnosis(evaluator, protocol="voc2010", iou_type="bbox", **scope):
        evaluator = InProcess(evaluator) if callable(evaluator) else evaluator
        selection = Selection(
            checked_scope(protocol, iou_type, **scope), cases_of(protocol, iou_type)
        )
        return diagnosed(
            evaluator, run_suite(evaluator, selection), quietly, is_thorough=False
        ).diagnosis

    return diagnosis
