import json
from pathlib import Path

import pytest
import toys

EXPORT = Path("export")


def answer_export(evaluate):
    for path in (EXPORT / "cases").iterdir():
        try:
            reply = evaluate(json.loads(path.read_text()))
        except NotImplementedError as error:
            reply = {"declined": str(error)}
        except ValueError as error:
            reply = {"error": str(error)}
        (EXPORT / "answers" / path.name).write_text(json.dumps(reply))


def test_list_filters_by_tier_and_rule(refmap_cli, few_cases):
    listed = refmap_cli("suite", "list", "--json", status=0)["cases"]
    assert [case["name"] for case in listed] == few_cases
    assert "2 cases" in refmap_cli("suite", "list", "--tier", "convention", status=0)
    assert "2 cases" in refmap_cli("suite", "list", "--rule", "c8", status=0)
    assert "crowd 2 a" in " ".join(refmap_cli("suite", "list", "--tags", status=0).split())


def test_show_gives_the_working_and_exact_fractions(refmap_cli):
    shown = refmap_cli("suite", "show", "cap/given-caps", status=0)
    for words in ("Rule C5: Max detections", "max_detections=2,5,100", "d7 ", "Working:", "= 2/7"):
        assert words in shown
    assert "a refusal" in refmap_cli("suite", "show", "robustness/nan-score", status=0)


def test_an_export_holds_no_answers_and_no_names(refmap_cli, few_cases):
    refmap_cli("suite", "export", EXPORT, status=0)
    files = [path for path in EXPORT.rglob("*") if path.is_file()]
    assert len(files) == len(few_cases) + 1
    everything = " ".join(f"{path} {path.read_text()}" for path in files)
    for word in ("expected", '"AP', "required", *(name.split("/")[1] for name in few_cases)):
        assert word not in everything


@pytest.mark.parametrize(
    ("name", "options", "status"),
    [
        ("right", [], 0),
        ("counts_crowds", [], 1),
        ("nan_on_crowds", [], 1),
        ("declines_crowds", [], 1),
        ("declines_crowds", ["--without", "crowd"], 0),
        ("reverses_ties", ["--strict"], 1),
    ],
)
def test_grading_an_export_agrees_with_a_live_run(refmap_cli, verdict_of, name, options, status):
    refmap_cli("suite", "export", EXPORT, status=0)
    answer_export(getattr(toys, name))
    graded = refmap_cli("suite", "grade", EXPORT, *options, "--json", status=status)
    live = verdict_of(name, *options, "--json", status=status)
    for key in ("verdict", "failures", "conventions", "robustness", "scope", "suite"):
        assert graded[key] == live[key]


def test_an_export_remembers_its_protocol_variant_and_tags(refmap_cli):
    options = ["--protocol", "voc2010", "--coordinates", "continuous", "--without", "tied-scores"]
    refmap_cli("suite", "export", EXPORT, *options, status=0)
    answer_export(toys.right)
    report = refmap_cli("suite", "grade", EXPORT, status=0)
    assert "conforms to voc2010 bbox with coordinates=continuous (without tied-scores)" in report


def test_a_missing_or_broken_answer_fails(refmap_cli):
    refmap_cli("suite", "export", EXPORT, status=0)
    assert "holds no answers" in refmap_cli("suite", "grade", EXPORT, status=2)
    answer_export(toys.right)
    (EXPORT / "answers/0001.json").write_text("{")
    (EXPORT / "answers/0003.json").unlink()  # of unusual input, which may be refused but not lost
    failures = refmap_cli("suite", "grade", EXPORT, "--json", status=1)["failures"]
    assert [failure["actual"] for failure in failures] == ["garbage", "died"]


def test_answers_to_other_cases_are_refused(refmap_cli, few_cases):
    refmap_cli("suite", "export", EXPORT, status=0)
    answer_export(toys.right)
    few_cases.pop(0)
    assert "export again" in refmap_cli("suite", "grade", EXPORT, status=2)


def test_an_export_never_replaces_files(refmap_cli):
    refmap_cli("suite", "export", EXPORT, status=0)
    assert "is not empty" in refmap_cli("suite", "export", EXPORT, status=2)
