"""Every link from a rule to its code and its cases is true."""

import pkgutil
import re
from pathlib import Path

import pytest
import yaml

from refmap.version import VERSION
from refmap_conformance.cases.case import TIERS
from refmap_conformance.suite.worked import written_cases

PAGE = (Path(__file__).parents[2] / "docs" / "specification.md").read_text(encoding="utf-8")
SECTIONS = re.findall(r"^### ([A-Z]\d+)\. (.*?)(?=^#)", PAGE, re.MULTILINE | re.DOTALL)
RULES = dict(SECTIONS)
RULE_COUNTS = {"S": 10, "V": 11, "C": 13, "M": 4, "K": 4}
RULE_ID = r"\b[SVCMK]\d{1,2}\b"

each_rule = pytest.mark.parametrize("rule", RULES)


def entry(rule, label):
    """The text after "- label:", with its indented continuation lines."""
    return re.search(rf"^- {label}:(.*(?:\n  .*)*)", RULES[rule], re.MULTILINE).group(1).strip()


def names_in(text):
    return re.findall(r"`([^`]+)`", text)


def cases_naming(rule):
    return {name: case for name, case in written_cases().items() if rule in case.rules}


def test_rules_are_numbered_in_order_without_gaps():
    expected = [f"{part}{n + 1}" for part, count in RULE_COUNTS.items() for n in range(count)]
    assert [rule for rule, _ in SECTIONS] == expected


@each_rule
def test_rule_names_its_authority(rule):
    assert entry(rule, "Authority")


@each_rule
def test_rule_names_code_that_exists(rule):
    names = names_in(entry(rule, "Implemented by"))
    assert names
    for name in names:
        assert name.startswith("refmap.")
        pkgutil.resolve_name(name)


@each_rule
def test_rule_lists_exactly_the_cases_that_name_it(rule):
    assert cases_naming(rule)
    assert names_in(entry(rule, "Cases")) == sorted(cases_naming(rule))


@each_rule
def test_tier_of_a_rule_is_the_strictest_of_its_cases(rule):
    strictest = min((case.tier for case in cases_naming(rule).values()), key=TIERS.index)
    assert entry(rule, "Tier") == strictest


def test_every_case_names_a_rule_of_each_protocol_that_it_answers():
    for name, case in written_cases().items():
        assert case.rules and set(case.rules) <= RULES.keys(), name
        for protocol in case.answers:
            foreign = "V" if protocol == "coco" else "C"
            assert any(not rule.startswith(foreign) for rule in case.rules), (name, protocol)


def test_the_page_and_the_protocols_cite_only_rules_that_exist(root):
    paths = (root / "refmap" / "protocols").glob("*.py")
    sources = [path.read_text(encoding="utf-8") for path in paths]
    assert set(re.findall(RULE_ID, "\n".join([PAGE, *sources]))) <= RULES.keys()


def test_citation_is_of_this_version(root):
    citation = yaml.safe_load((root / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == VERSION
