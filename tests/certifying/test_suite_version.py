import json
import re
from dataclasses import replace

import pytest

from refmap_conformance.cases.case import Answer
from refmap_conformance.cases.rules import RULES
from refmap_conformance.suite.generated import random_case
from refmap_conformance.suite.hashes import RECORDED, SUITES, cases_hash, computed_hash, fingerprint
from refmap_conformance.suite.worked import worked_cases


@pytest.mark.parametrize("suite", SUITES, ids="-".join)
def test_no_case_changes_unrecorded(suite):
    assert computed_hash(*suite) == json.loads(RECORDED.read_text()).get(" ".join(suite)), (
        "The cases changed: run python -m refmap_conformance.suite.hashes, and raise VERSION in "
        "conformance/suite/__init__.py if this version has been released"
    )


@pytest.mark.parametrize("value", [0, 1, 1 / 2, 51 / 101, 1 / 256, 1 / 3, 0.00000005])
def test_the_hash_follows_a_generated_answer_but_not_its_last_bits(value):
    case = random_case("coco", "bbox", 0)

    def hashed(metric, of_class):
        return cases_hash([replace(case, expected=Answer({"AP": metric}, {1: of_class}))])

    assert hashed(value - 1e-14, value + 1e-14) == hashed(value, value)
    moved = [(value + 2e-7, value), (value, value + 2e-7), (None, value), (value, value)]
    assert len({hashed(*each) for each in moved}) == 4


def test_a_fingerprint_follows_what_a_case_asks_and_expects():
    case = worked_cases("coco")[0]
    changed = [
        replace(case, tier="convention"),
        replace(case, exact=case.exact | {"AP": "1/7"}),
        replace(case, question=case.question | {"detections": case.question["detections"][1:]}),
    ]
    assert len({fingerprint(each) for each in [case, *changed]}) == 4
    assert fingerprint(replace(case, title="Reworded")) == fingerprint(case)


def test_the_titles_of_the_rules_are_the_specifications(root):
    text = (root / "docs/specification.md").read_text()
    assert re.findall(r"^### ([A-Z]\d+)\. (.*)$", text, re.MULTILINE) == list(RULES.items())
