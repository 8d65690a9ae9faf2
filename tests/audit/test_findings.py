"""The numbers recorded from the packages are those of the reference under their deviations."""

import pytest
from findings import ACCIDENTS, CAUSES, CRASHES, FINDINGS, INVALID_INPUT

from refmap import InputError
from refmap.explain.ties import tie_range
from refmap.protocols import build_protocol
from refmap_conformance.cases.case import dataset_of, reference_answer, settings_of
from refmap_conformance.deviations import CATALOGUE, answer_under, deviated, model_of

UNSTABLE = "unstable-score-sort"
PARAMETERS = {"epsilon-in-union": "=1e-7"}
# What every number of a package carries, besides the cause at hand.
ALWAYS = {"ultralytics": ["trapezoids-on-interpolated-curve"]}


def findings_with(*causes):
    chosen = [each for each in FINDINGS if each["cause"] in causes]
    names = [f"{each['evaluator']}-{each['protocol']}-{each['cause']}" for each in chosen]
    return pytest.mark.parametrize("finding", chosen, ids=names)


def value_under(finding, *labels):
    case = finding["case"]
    protocol = deviated(settings_of(case), model_of(*labels))
    return answer_under(protocol, dataset_of(case)).metrics[finding["metric"]]


def recorded(finding, side):
    return pytest.approx(finding[side], abs=1e-6)


def test_every_cause_has_one_counterpart():
    listed = [*CAUSES, *ACCIDENTS, *INVALID_INPUT, *CRASHES]
    assert sorted(listed) == sorted({each["cause"] for each in FINDINGS})


@findings_with(*CAUSES, *CRASHES)
def test_the_reference_gives_the_authority_s_number(finding):
    assert value_under(finding) == recorded(finding, "expected")


@findings_with(*CAUSES.keys() - {UNSTABLE})
def test_a_deviation_gives_the_package_s_number(finding):
    names = CAUSES[finding["cause"]].split()
    always = [name for name in ALWAYS.get(finding["evaluator"], []) if name not in names]
    assert value_under(finding, *always) != recorded(finding, "actual")
    values = [
        value_under(finding, *always, name + PARAMETERS.get(name, ""))
        for name in names
        if CATALOGUE[name].applies_to(finding["protocol"], "bbox")
    ]
    assert any(value == recorded(finding, "actual") for value in values), values


@findings_with(*ACCIDENTS)
def test_an_accident_gives_pycocotools_number_and_not_the_package_s(finding):
    accident, _ = ACCIDENTS[finding["cause"]]
    assert value_under(finding, accident) == recorded(finding, "expected")
    always = ALWAYS.get(finding["evaluator"], [])
    assert value_under(finding, *always) == recorded(finding, "actual")


@findings_with(UNSTABLE)
def test_an_unstable_sort_stays_within_the_orders_of_the_ties(finding):
    case = finding["case"]
    ends = tie_range(build_protocol(settings_of(case)), dataset_of(case))
    scale = 0.995 if finding["evaluator"] == "ultralytics" else 1  # of a flat curve's trapezoids
    lowest, highest = (scale * end.metrics["AP"] for end in (ends.lowest, ends.highest))
    assert lowest - 1e-6 <= finding["actual"] <= highest + 1e-6


@findings_with(*INVALID_INPUT)
def test_invalid_input_is_refused(finding):
    with pytest.raises(InputError):
        reference_answer(finding["case"])
