"""Every link from a rule to its code and its cases is true."""

import inspect
import pkgutil
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

from refmap.protocols import PROTOCOLS
from refmap.version import VERSION
from refmap_conformance.cases.case import TIERS
from refmap_conformance.suite.worked import written_cases

PAGE = (Path(__file__).parents[2] / "docs" / "specification.md").read_text(encoding="utf-8")
SECTIONS = re.findall(r"^### ([A-Z]\d+)\. (.*?)(?=^#)", PAGE, re.MULTILINE | re.DOTALL)
RULES = dict(SECTIONS)
PARTS = Counter(rule[0] for rule, _ in SECTIONS)
RULE_ID = rf"\b[{''.join(PARTS)}]\d{{1,2}}\b"

each_rule = pytest.mark.parametrize("rule", RULES)


def entry(rule, label):
    """The text after "- label:", with its indented continuation lines."""
    return re.search(rf"^- {label}:(.*(?:\n  .*)*)", RULES[rule], re.MULTILINE).group(1).strip()


def names_in(text):
    return re.findall(r"`([^`]+)`", text)


def cases_naming(rule):
    return {name: case for name, case in written_cases().items() if rule in case.rules}


def test_rules_are_numbered_in_order_without_gaps():
    expected = [f"{part}{n + 1}" for part, count in PARTS.items() for n in range(count)]
    assert [rule for rule, _ in SECTIONS] == expected


@each_rule
def test_rule_names_its_authority(rule):
    assert entry(rule, "Authority")


@each_rule
def test_rule_names_a_part_of_the_definition_that_cites_it(rule):
    names = names_in(entry(rule, "Implemented by"))
    assert names
    for name in names:
        pkgutil.resolve_name(f"refmap.definition.{name}")
    module, _, first = names[0].partition(".")
    source = inspect.getsource(pkgutil.resolve_name(f"refmap.definition.{module}"))
    blocks = re.split(r"\n\n(?=\S)", source)
    [block] = [each for each in blocks if re.search(rf"^(def |class )?{first}\b", each, re.M)]
    assert rule in re.findall(RULE_ID, block)


@each_rule
def test_tier_of_a_rule_is_the_strictest_of_its_cases(rule):
    strictest = min((case.tier for case in cases_naming(rule).values()), key=TIERS.index)
    assert entry(rule, "Tier") == strictest


def test_every_case_names_a_rule_of_each_family_that_it_answers():
    for name, case in written_cases().items():
        assert case.rules and set(case.rules) <= RULES.keys(), name
        for protocol in case.answers:
            family = [e for e in PROTOCOLS.values() if e.family == PROTOCOLS[protocol].family]
            assert any(each.follows(" ".join(case.rules)) for each in family), (name, protocol)


def test_the_page_and_the_code_cite_only_rules_that_exist(root):
    paths = [*root.glob("refmap/protocols/*.py"), *root.glob("refmap/definition/*.py")]
    sources = [path.read_text(encoding="utf-8") for path in paths]
    assert set(re.findall(RULE_ID, "\n".join([PAGE, *sources]))) <= RULES.keys()


def test_citation_is_of_this_version(root):
    citation = yaml.safe_load((root / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == VERSION
