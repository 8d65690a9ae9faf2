"""The audit's checks can fail."""

import pytest
from checks import profile_differences
from findings import FINDINGS, shown_as, subject_of
from msgspec.structs import replace
from page import strict_verdict
from subjects import SPECIMENS, SUBJECTS

import refmap_conformance
from refmap_conformance.certification.certificate import Certificate
from refmap_conformance.deviations import model_of
from refmap_conformance.deviations.profiles import PROFILES
from refmap_conformance.diagnosis.record import Cause
from refmap_conformance.grading.untested import Unanswered


@pytest.fixture(scope="module")
def clean() -> Certificate:
    certificate = refmap_conformance.certify(
        lambda case: {"AP": 0}, protocol="voc2010", without=["over-10000-boxes"], diagnose=False
    )
    return replace(certificate, verdict="conforms", failures=[], conventions=[], robustness=[])


def naming(certificate, name, parameter=None, alternatives=()):
    cause = Cause(name, "", parameter, "", "", [], "confirmed", list(alternatives), 1, None)
    return replace(certificate, diagnosis=replace(certificate.diagnosis, causes=[cause]))


def test_every_known_evaluator_has_a_profile_that_the_audit_checks():
    audited = {(each.evaluator, each.protocol) for each in (*SUBJECTS, *SPECIMENS)}
    assert PROFILES.keys() == {name for name, _ in audited}
    for name, (protocol, labels) in PROFILES.items():
        assert (name, protocol) in audited
        assert len(model_of(*labels)) == len(labels)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (("epsilon-in-union=1e-7",), []),
        (("strict-threshold",), []),
        ((), ["lacks epsilon-in-union=1e-07"]),
        (("epsilon-in-union=1e-7", "no-cap"), ["has no-cap, which was not diagnosed"]),
        (
            ("epsilon-in-union=1",),
            ["lacks epsilon-in-union=1e-07", "has epsilon-in-union=1, which was not diagnosed"],
        ),
    ],
)
def test_a_profile_is_held_to_the_diagnosis(clean, labels, expected):
    certificate = naming(clean, "epsilon-in-union", 1e-7, ["strict-threshold: IoU must exceed it."])
    assert list(profile_differences(labels, certificate)) == expected


def test_a_clean_certificate_shows_no_finding(clean):
    voc = [each for each in FINDINGS if each["protocol"] != "coco"]
    assert voc
    assert not any(shown_as(each, {subject_of(each): clean}) for each in voc)


def test_a_finding_is_shown_under_our_name_for_it(clean):
    finding = next(each for each in FINDINGS if each["cause"] == "no-plus-one-pixel")
    certificates = {subject_of(finding): naming(clean, "extra-pixel-left-out")}
    assert shown_as(finding, certificates) == "`extra-pixel-left-out`"


@pytest.mark.parametrize(("tag", "verdict"), [(None, "partial"), ("custom-thresholds", "conforms")])
def test_strictly_only_other_settings_may_be_declined(clean, tag, verdict):
    untested = replace(clean.untested, optional=[Unanswered(tag, ["a/case"], "not offered")])
    assert strict_verdict(replace(clean, untested=untested)) == verdict
