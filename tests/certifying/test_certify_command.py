import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import toys

from refmap_conformance.suite.worked import worked_cases

ADAPTERS = Path(toys.__file__)


def test_a_failure_shows_the_rule_the_input_and_both_numbers(verdict_of):
    report = verdict_of("counts_crowds", status=1)
    assert "counts_crowds deviates from coco bbox: it fails 2 cases." in report.splitlines()[0]
    for words in ("Rule C8: Crowds", "  crowd", "AP: expected 1, actual 0.5", "Working:"):
        assert words in report


def test_json_keeps_nan_and_always_has_a_diagnosis(verdict_of):
    document = verdict_of("nan_on_crowds", "--json", status=1)
    assert (document["format_version"], document["verdict"]) == (1, "deviates")
    assert [(each["tier"], each["metric"], each["actual"]) for each in document["failures"]] == [
        ("required", "AP", "NaN")
    ] * 2
    assert (document["diagnosis"]["causes"], document["diagnosis"]["unexplained"]) == ([], 2)


def test_partial_exits_with_1_and_names_the_remedy(verdict_of):
    unwrapped = " ".join(verdict_of("declines_crowds", status=1).split())
    assert "--without crowd scopes them out" in unwrapped
    report = verdict_of("declines_crowds", "--without", "area,Crowd", "--without", "AP", status=0)
    assert "conforms to coco bbox (without AP, area, crowd)" in report


def test_the_recorded_command_gives_the_same_certificate(refmap_cli, verdict_of):
    options = ["--strict", "--without", "area", "--seed", "3", "--tolerance", "1e-4"]
    first = verdict_of("counts_crowds", *options, "--html", "page.html", "--json", status=1)
    program, *words = shlex.split(first["command"])
    assert program == "refmap"
    assert "page.html" not in words
    again = refmap_cli(*words, "--json", status=1)
    assert again | {"command": None} == first | {"command": None}


def test_the_run_goes_on_after_the_evaluator_dies(refmap_cli):
    words = ["certify", f"{ADAPTERS}:dies_on_crowds", "--no-diagnosis", "--json"]
    document = refmap_cli(*words, status=1)
    assert [each["actual"] for each in document["failures"]] == ["died", "died"]
    assert document["cases"][-1]["outcome"] == "passed"
    assert len(document["evaluator"]["source_hash"]) == 64


def test_failing_every_time_ends_the_run_with_one_message(refmap_cli, few_cases):
    few_cases[:] = [case.name for case in worked_cases("coco")]
    report = refmap_cli("certify", "toys:raises", status=1)
    assert "failed on each of the first 20 cases" in report
    assert report.count("Message: RuntimeError: broken") == 1
    assert len(report.splitlines()) < 14  # with two that are wrapped


def test_hanging_every_time_ends_the_run(refmap_cli):
    document = refmap_cli("certify", f"{ADAPTERS}:hangs", "--timeout", "0.05", "--json", status=1)
    assert "timed out on 3 of 3 cases" in document["stopped"]


def test_a_saved_case_replays_the_failure_and_gives_no_verdict_on_the_suite(verdict_of):
    verdict_of("counts_crowds", "--save-cases", "saved", status=1)
    first, _ = sorted(Path("saved").iterdir())
    assert verdict_of("counts_crowds", "--case", first, "--json", status=1)["verdict"] == "deviates"
    document = verdict_of("right", "--case", first, "--json", status=0)
    assert document["verdict"] == "partial"
    assert "conforms" not in document["headline"]
    verdict_of("declines_all", "--case", first, status=1)


def test_cases_are_replayed_by_name_or_from_toml(verdict_of, root):
    written = root / "fixtures/cases/ranking/tie-hit-listed-first.toml"
    document = verdict_of(
        "reverses_ties", "--case", written, "--case", "cap/given-caps", "--json", status=1
    )
    assert [each["outcome"] for each in document["cases"]] == ["failed", "passed"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--case", "given-caps"], "did you mean cap/given-caps?"),
        (["--case", "absent.toml"], "cannot read absent.toml"),
        (["--case", "other.toml"], "not a usable worked case"),
        (["--case", "other.json"], "not a usable saved case"),
        (["--max-gap", "1"], "needs --data"),
        (["--classes", "cat"], "need --data"),
        (["--update-baseline"], "needs --baseline"),
        (["--seed", "-1"], "seed"),
        (["--protocol", "voc2007", "--iou-type", "keypoints"], "VOC does not score keypoints"),
        (["--data", "absent.json", "other.json"], "absent.json"),
        (["--data", "other.json", "other.json", "--html", "other.json"], "would overwrite"),
        (["--data", "a", "b", "--hierarchy", "other.json", "--junit", "other.json"], "overwrite"),
    ],
)
def test_bad_usage_is_refused(verdict_of, words, message):
    for name in ("other.toml", "other.json"):
        Path(name).write_text("[]")
    assert message in verdict_of("right", *words, status=2)
    assert Path("other.json").read_text() == "[]"


def test_pycocotools_conforms_to_the_whole_suite():
    program = Path(sys.executable).with_name("refmap")
    done = subprocess.run(
        [program, "certify", "pycocotools", "--strict", "--json"], capture_output=True, check=True
    )
    document = json.loads(done.stdout)
    assert (document["verdict"], done.stderr) == ("conforms", b"")
    assert document["untested"]["metrics"] == []
    assert any(each["case"].startswith("generated/") for each in document["cases"])


def test_a_failing_verdict_is_diagnosed_and_gated_on_the_users_data(refmap_cli, example_files):
    words = ["certify", "toys:counts_crowds", "--data", *example_files]
    report = refmap_cli(*words, "--max-gap", "50", "--save-cases", "saved", status=0)
    for expected in (
        "is within --max-gap 50",
        "deviates",
        "One cause explains all 2 failures.",
        "Fix: ",
        "On your data",
    ):
        assert expected in report
    [saved] = Path("saved").iterdir()
    refmap_cli("certify", "toys:counts_crowds", "--case", saved, status=1)


@pytest.mark.parametrize(
    ("name", "max_gap", "status"),
    [
        ("right", 0, 0),
        ("low_on_crowds", 12.5, 0),
        ("low_on_crowds", 12.4, 1),
        ("nan_on_crowds", 100, 1),
        ("declines_crowds", 100, 1),
    ],
)
def test_the_gap_decides_the_exit_status(verdict_of, example_files, name, max_gap, status):
    verdict_of(name, "--data", *example_files, "--max-gap", max_gap, status=status)


def test_json_is_strict_whatever_the_case_or_the_message_holds(verdict_of, monkeypatch):
    broken = toys.except_on(toys.has_crowd, RuntimeError("half a character: \ud800"))
    monkeypatch.setattr(toys, "broken", broken, raising=False)
    assert "half a character" in verdict_of("broken", "--json", status=1)["failures"][0]["message"]
    monkeypatch.setattr(toys, "constant", lambda case: {"AP": 1}, raising=False)
    replay = verdict_of("constant", "--case", "robustness/nan-score", "--json", status=1)
    assert replay["examples"][0]["question"]["detections"][0]["score"] == "NaN"
