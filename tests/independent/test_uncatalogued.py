"""The certifier on faults that it has never seen. benchmarks/unknown_faults.py diagnoses all."""

from functools import cache

import pytest
from uncatalogued import FAULTS

from refmap_conformance import certify
from refmap_conformance.adapters import InProcess
from refmap_conformance.certification.running import run_suite
from refmap_conformance.suite.scope import checked_scope
from refmap_conformance.suite.selection import Selection, target_cases

SAMPLE = ["PixelInWidthOnly", "ThresholdRaised", "CounterInUint8", "MedianOverClasses"]


@cache
def required_cases(protocol):
    cases = target_cases(checked_scope(protocol, "bbox"))
    return [case for case in cases if case.tier == "required"]


def verdict_on(cases, evaluator, protocol):
    selection = Selection(checked_scope(protocol, "bbox"), cases)
    return run_suite(InProcess(evaluator.evaluate), selection).certificate.verdict


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_deviates(name):
    """A few cases at a time, so that most faults never reach the large ones."""
    evaluator, protocol = FAULTS[name]
    cases = required_cases(protocol)
    batches = (cases[start : start + 20] for start in range(0, len(cases), 20))
    assert any(verdict_on(batch, evaluator, protocol) == "deviates" for batch in batches)


@pytest.mark.parametrize("name", SAMPLE)
def test_no_wrong_cause_is_confirmed(name):
    evaluator, protocol = FAULTS[name]
    diagnosis = certify(evaluator.evaluate, protocol).diagnosis
    assert [cause.name for cause in diagnosis.causes if cause.status == "confirmed"] == []
    assert diagnosis.unexplained > 0
