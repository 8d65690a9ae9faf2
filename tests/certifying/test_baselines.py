import json
from pathlib import Path

import pytest
import toys

from refmap_conformance import suite
from refmap_conformance.suite.worked import worked_cases

FILE = Path("baseline.json")


@pytest.fixture
def record(verdict_of):
    def run(name, *words, status=0):
        return verdict_of(name, "--baseline", FILE, "--update-baseline", *words, status=status)

    return run


@pytest.fixture
def changes(verdict_of):
    def run(name, *words, status):
        document = verdict_of(name, "--baseline", FILE, "--json", *words, status=status)
        return {change["kind"] for change in document["baseline"]}

    return run


@pytest.mark.parametrize(
    "name", ["right", "counts_crowds", "nan_on_crowds", "markup_on_crowds", "declines_crowds"]
)
def test_what_was_recorded_is_accepted(record, changes, name):
    record(name)
    assert changes(name, status=0) == set()


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("right", "low_on_crowds", "new-difference"),
        ("declines_crowds", "low_on_crowds", "new-difference"),
        ("low_on_crowds", "lower_on_crowds", "changed"),
        ("low_on_crowds", "markup_on_crowds", "changed"),
        ("low_on_crowds", "right", "gone"),
        ("right", "declines_crowds", "lost-coverage"),
        ("low_on_crowds", "declines_crowds", "lost-coverage"),
        ("right", "only_ap", "lost-coverage"),
    ],
)
def test_a_change_fails(record, changes, before, after, kind):
    record(before)
    assert changes(after, status=1) == {kind}


def test_more_coverage_is_welcome(record, changes):
    record("declines_crowds")
    assert changes("right", status=0) == set()


@pytest.mark.parametrize("tag", ["crowd", "AP"])
def test_leaving_out_what_was_covered_fails(record, changes, tag):
    record("right")
    assert changes("right", "--without", tag, status=1) == {"lost-coverage"}


def test_another_order_of_ties_is_no_change(record, changes, monkeypatch):
    record("reverses_ties")
    assert changes("right", status=0) == set()
    record("right")
    assert changes("reverses_ties", status=0) == set()
    assert changes("reverses_ties", "--strict", status=1) == {"new-difference"}
    beyond = toys.except_on(toys.has_ties, lambda answer: answer | {"AP": 0.25})
    monkeypatch.setattr(toys, "beyond", beyond, raising=False)
    assert changes("beyond", status=1) == {"new-difference"}


def test_cases_of_a_newer_suite_are_new_and_do_not_fail(record, changes, few_cases, monkeypatch):
    record("low_on_crowds")
    few_cases.append("ignoring/crowd-absorbs-many")
    few_cases.remove("matching/repeat-is-false")
    assert changes("low_on_crowds", status=1) == {"new-difference"}  # the suite is no newer
    monkeypatch.setattr(suite, "VERSION", suite.VERSION + 1)
    assert changes("low_on_crowds", status=0) == {"new-case"}


def test_cases_that_the_baseline_left_out_are_not_new(record, changes, monkeypatch):
    record("low_on_crowds", "--without", "crowd")
    monkeypatch.setattr(suite, "VERSION", suite.VERSION + 1)
    assert changes("low_on_crowds", status=1) == {"new-difference"}


def test_a_diff_shows_one_line_for_each_changed_case(record):
    record("right")
    before = FILE.read_text().splitlines()
    record("low_on_crowds")
    differing = set(FILE.read_text().splitlines()) - set(before)
    assert sorted(line.split('"')[1] for line in differing) == [
        "ignoring/crowd-match-is-not-false",
        "ignoring/crowd-missed",
    ]


def test_a_failed_run_leaves_the_baseline_alone(record, few_cases, monkeypatch):
    def interrupted(case):
        raise KeyboardInterrupt

    monkeypatch.setattr(toys, "interrupted", interrupted, raising=False)
    record("right")
    before = FILE.read_bytes()
    record("interrupted", status=130)
    record("declines_all", status=2)
    assert "the baseline is for coco bbox" in record("right", "--protocol", "voc2007", status=2)
    few_cases[:] = [case.name for case in worked_cases("coco")]
    record("raises", status=2)
    assert FILE.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"images": []}', "is not a baseline"),
        ("<<<<<<< HEAD", "is not a baseline"),
        (json.dumps({"format_version": 2}), "format_version 2"),
    ],
)
def test_another_file_is_neither_read_nor_replaced(record, verdict_of, text, message):
    FILE.write_text(text)
    assert message in verdict_of("right", "--baseline", FILE, status=2)
    assert message in record("right", status=2)
    assert FILE.read_text() == text


def test_a_missing_baseline_is_not_an_empty_one(verdict_of):
    assert "--update-baseline" in verdict_of("right", "--baseline", FILE, status=2)


def test_a_baseline_of_version_1_still_holds(changes):
    FILE.write_bytes((Path(__file__).parent / "stored/baseline-1.json").read_bytes())
    assert changes("counts_crowds", status=0) <= {"new-case"}
    assert "gone" in changes("right", status=1)
