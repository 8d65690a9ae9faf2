import re
from dataclasses import replace

from refmap_conformance import suite
from refmap_conformance.cases.rules import RULES
from refmap_conformance.suite.hashes import content_hash, fingerprint
from refmap_conformance.suite.worked import worked_cases


def test_no_case_changes_without_a_new_version():
    actual = content_hash()
    assert actual == suite.CONTENT_HASH, (
        f"The cases changed. In conformance/suite/__init__.py, raise VERSION from {suite.VERSION} "
        f'and set CONTENT_HASH = "{actual}"'
    )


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
