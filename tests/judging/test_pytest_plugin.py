import subprocess
import sys
from xml.etree import ElementTree

import pytest

TEST_FILE = """
import judged
from refmap_conformance.suite import selection
from refmap_conformance.pytest_plugin import conformance_tests
from refmap_conformance.suite.worked import worked_cases

selection.suite_cases = lambda *_: [case for case in worked_cases("coco") if case.name in {names}]

test_right = conformance_tests(judged.right, protocol="coco")
test_apart = conformance_tests(judged.__file__ + ":counts_crowds", protocol="coco")
test_declining = conformance_tests(judged.declines_crowds)
test_scoped = conformance_tests(judged.declines_crowds, without=["crowd"])
test_silent = conformance_tests(lambda case: {{}})
test_ties = conformance_tests(judged.reverses_ties)
test_dropping = conformance_tests(judged.except_on(judged.has_crowd, lambda a: {{"AP": a["AP"]}}))
"""
CROWDS = ["ignoring/crowd-match-is-not-false", "ignoring/crowd-missed"]


@pytest.fixture
def run_pytest(tmp_path, few_cases, root):
    (tmp_path / "test_it.py").write_text(TEST_FILE.format(names=few_cases))

    def run(*words):
        options = ["-o", f"pythonpath={root / 'tests/support'}", "--junitxml=out.xml"]
        command = [sys.executable, "-m", "pytest", *options, *words]
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        tests = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
        return {test.get("name"): test for test in tests}

    return run


def having(tag, tests, function):
    prefix = f"test_{function}["
    named = {name: test for name, test in tests.items() if name.startswith(prefix)}
    assert named
    return sorted(name[len(prefix) : -1] for name in named if named[name].find(tag) is not None)


def test_one_test_a_case_and_one_for_the_verdict_across_workers(run_pytest, few_cases):
    tests = run_pytest("-n", "2")
    assert {f"test_right[{name}]" for name in [*few_cases, "verdict"]} <= tests.keys()
    assert having("failure", tests, "right") == having("skipped", tests, "right") == []
    assert having("failure", tests, "apart") == [*CROWDS, "verdict"]
    assert having("failure", tests, "declining") == [*CROWDS, "verdict"]
    assert having("failure", tests, "scoped") == []
    assert {*CROWDS, "verdict"} <= set(having("failure", tests, "silent"))
    assert having("failure", tests, "dropping") == ["verdict"]
    assert having("failure", tests, "ties") == []
    assert len(having("skipped", tests, "ties")) == 2
    message = tests["test_apart[ignoring/crowd-missed]"].find("failure").text
    assert "Rule C8: Crowds" in message
    assert "AP: expected 1, actual" in message


def test_cases_are_chosen_with_k(run_pytest):
    assert list(run_pytest("-k", "right and given-caps")) == ["test_right[cap/given-caps]"]


def test_loading_the_plugin_imports_nothing_heavy():
    code = (
        "import sys, refmap_conformance.pytest_plugin\n"
        "print(sorted({'numpy', 'msgspec', 'click', 'refmap'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
