"""The certifier on faults in code that shares nothing with the engine or the deviations."""

from functools import cache

import pytest
from uncatalogued import FAULTS

from refmap_conformance import certify
from refmap_conformance.adapters import InProcess
from refmap_conformance.certification.running import run_suite
from refmap_conformance.suite.scope import checked_scope
from refmap_conformance.suite.selection import Selection, target_cases

# What a sample of them is, in the catalogue's terms.
CAUSES = {
    "PixelInWidthOnly": "a-pixel-too-few-in-the-height-of-both-boxes-and-the-intersection",
    "MedianOverClasses": "the-mean-over-classes-is-their-median",
}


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


@pytest.mark.parametrize("name", CAUSES)
def test_its_own_cause_is_confirmed_and_no_other(name):
    evaluator, protocol = FAULTS[name]
    diagnosis = certify(evaluator.evaluate, protocol, without=["over-10000-boxes"]).diagnosis
    [cause] = diagnosis.causes
    assert (cause.name, cause.status, diagnosis.unexplained) == (CAUSES[name], "confirmed", 0)
