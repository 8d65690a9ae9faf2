import json
import shlex
import subprocess
import sys
from pathlib import Path

import judged
import pytest

from refmap_conformance.suite.worked import worked_cases

ADAPTERS = Path(judged.__file__)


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
    assert "--without crowd scopes them out" in verdict_of("declines_crowds", status=1)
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
    report = refmap_cli("certify", "judged:raises", status=1)
    assert "failed on each of the first 20 cases" in report
    assert report.count("Message: RuntimeError: broken") == 1
    assert len(report.splitlines()) < 12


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
