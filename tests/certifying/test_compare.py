import sys
from pathlib import Path

import pytest
import toys

CROWDS = ["ignoring/crowd-match-is-not-false", "ignoring/crowd-missed"]


def test_the_same_answers_are_no_change_even_if_wrong(refmap_cli):
    report = refmap_cli("compare", "toys:counts_crowds", "toys:counts_crowds", status=0)
    assert report.startswith("No answer changed on 14 cases")


@pytest.mark.parametrize(
    ("old", "new", "direction"),
    [
        ("right", "low_on_crowds", "away"),
        ("lower_on_crowds", "low_on_crowds", "toward"),
        ("right", "nan_on_crowds", "away"),
        ("right", "declines_crowds", "away"),
        ("markup_on_crowds", "low_on_crowds", "toward"),
        ("markup_on_crowds", "declines_crowds", "neither"),
    ],
)
def test_each_change_has_a_direction(refmap_cli, old, new, direction):
    changes = refmap_cli("compare", f"toys:{old}", f"toys:{new}", "--json", status=1)["changes"]
    assert [(each["case"], each["direction"]) for each in changes] == [
        (name, direction) for name in CROWDS
    ]


def test_the_users_data_is_compared_too(refmap_cli, example_files):
    words = ["toys:right", "toys:counts_crowds", "--without", "crowd"]
    report = refmap_cli("compare", *words, "--data", *example_files, status=1)
    on_the_suite, on_the_data = report.split("On your data")
    assert "No answer changed" in on_the_suite
    assert "away from the reference" in on_the_data


def test_one_evaluator_in_two_environments(refmap_cli):
    Path("adapter.py").write_text(
        "import os\ndef evaluate(case):\n    return {'AP': float(os.environ.get('ANSWER', 1))}\n"
    )
    other = Path("other-python")
    other.write_text(f'#!/bin/sh\nANSWER=0.5 exec "{sys.executable}" "$@"\n')
    other.chmod(0o755)
    pythons = ["--python", sys.executable, "--python", "./other-python"]
    changes = refmap_cli("compare", "adapter.py:evaluate", *pythons, "--json", status=1)["changes"]
    assert {(move["old"], move["new"]) for each in changes for move in each["moves"]} == {(1, 0.5)}


def test_two_commands(refmap_cli, few_cases):
    few_cases[:] = CROWDS
    Path("script.py").write_text("import sys\nopen(sys.argv[3], 'w').write(sys.argv[4])\n")
    old, new = (
        f"""{sys.executable} script.py {{gt}} {{dt}} {{out}} '{{"AP": {value}}}'"""
        for value in (0.5, 1)
    )
    report = refmap_cli("compare", "--command", old, "--command", new, status=1)
    assert "AP 0.5 -> 1 (expected 1)" in report


def test_two_evaluators_that_answer_nothing_do_not_agree(refmap_cli):
    message = refmap_cli("compare", "toys:declines_all", "toys:declines_all", status=2)
    assert "neither evaluator answers" in message


def test_one_evaluator_is_not_enough(refmap_cli):
    assert "give two evaluators" in refmap_cli("compare", f"{toys.__file__}:right", status=2)
