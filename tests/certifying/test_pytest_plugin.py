import subprocess
import sys
from xml.etree import ElementTree

import pytest

TEST_FILE = """
import toys, state_faults
from refmap_conformance.suite import selection
from refmap_conformance.pytest_plugin import conformance_tests
from refmap_conformance.suite.worked import worked_cases

selection.suite_cases = lambda *_: [case for case in worked_cases("coco") if case.name in {names}]

test_right = conformance_tests(toys.right, protocol="coco")
test_apart = conformance_tests(toys.__file__ + ":counts_crowds", protocol="coco")
test_declining = conformance_tests(toys.declines_crowds)
test_scoped = conformance_tests(toys.declines_crowds, without=["crowd"])
test_silent = conformance_tests(lambda case: {{}})
test_ties = conformance_tests(toys.reverses_ties)
test_dropping = conformance_tests(toys.except_on(toys.has_crowd, lambda a: {{"AP": a["AP"]}}))
test_allowed = conformance_tests(toys.counts_crowds, baseline="baseline.json")
test_changed = conformance_tests(toys.right, baseline="baseline.json")
test_cached = conformance_tests(state_faults.CachesForEver, protocol="voc2010")
"""
CROWDS = ["ignoring/crowd-match-is-not-false", "ignoring/crowd-missed"]


@pytest.fixture
def run_pytest(tmp_path, few_cases, root, verdict_of):
    verdict_of("counts_crowds", "--baseline", "baseline.json", "--update-baseline", status=0)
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
    tests = run_pytest("-n", "2", "-k", "not cached")
    assert {f"test_right[{name}]" for name in [*few_cases, "verdict"]} <= tests.keys()
    assert having("failure", tests, "right") == having("skipped", tests, "right") == []
    assert having("failure", tests, "apart") == [*CROWDS, "verdict"]
    assert having("failure", tests, "declining") == [*CROWDS, "verdict"]
    assert having("failure", tests, "scoped") == []
    assert {*CROWDS, "verdict"} <= set(having("failure", tests, "silent"))
    assert having("failure", tests, "dropping") == ["verdict"]
    assert having("failure", tests, "ties") == []
    assert len(having("skipped", tests, "ties")) == 2
    assert having("failure", tests, "allowed") == []
    assert having("skipped", tests, "allowed") == CROWDS
    assert having("failure", tests, "changed") == [*CROWDS, "verdict"]
    assert text_of(tests["test_changed[verdict]"]).startswith("The baseline is broken on 2 cases.")
    failures = [text_of(tests[f"test_apart[{name}]"]) for name in ("verdict", *CROWDS)]
    assert [each.count("Fix: Keep crowds") for each in failures] == [1, 0, 0]
    assert failures[2].startswith("AP: expected 1, actual 0.5")
    assert "\n" not in failures[2]


def text_of(test):
    return test.find("failure").text


def test_cases_are_chosen_with_k_and_the_first_failure_then_names_the_cause(run_pytest):
    tests = run_pytest("-k", "apart and ignoring")
    assert list(tests) == [f"test_apart[{name}]" for name in CROWDS]
    assert [text_of(each).count("Fix: Keep crowds") for each in tests.values()] == [1, 0]


def test_a_class_gets_a_test_for_each_sequence_of_calls(run_pytest):
    tests = run_pytest("-k", "cached")
    assert next(iter(tests)) == "test_cached[verdict]"
    assert "compute-cached" in text_of(tests["test_cached[verdict]"])
    failed = having("failure", tests, "cached")
    assert any(name.startswith("state/") for name in failed)
    assert "test_cached[state/two-batches]" in tests
    assert "state/two-batches" not in failed


def test_loading_the_plugin_imports_nothing_heavy():
    code = (
        "import sys, refmap_conformance.pytest_plugin\n"
        "print(sorted({'numpy', 'msgspec', 'click', 'refmap'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
