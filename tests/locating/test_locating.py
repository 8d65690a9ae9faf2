"""--locate and --patch, on faults planted in an evaluator of the benchmark."""

import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from refmap_conformance.cli import main
from refmap_conformance.locating import finding

FOLDER = Path(__file__).parents[2] / "benchmarks" / "evaluators"
SOUND = (FOLDER / "by_filename_map.py").read_text(encoding="utf-8")
ADAPTER = "by_filename_map_adapter.py:evaluate"
ROUNDED = 'iou = get_iou(box, obj["box"])', 'iou = round(get_iou(box, obj["box"]), 1)'
NO_ENVELOPE = "in reversed(precision_at_hit):", "in precision_at_hit:"
STRICT = "best_iou < MIN_OVERLAP", "best_iou <= MIN_OVERLAP"
DIFFICULT_COUNTED = 'if not obj.get("difficult"):', 'if not obj.get("hard"):'
TWENTY_IMAGES = "in ground_truth.values():", "in list(ground_truth.values())[:20]:"


def planted(*faults, ending="\n"):
    """Writes the faulty evaluator into the current folder, and gives each fault's line."""
    source = SOUND
    for old, new in faults:
        assert source.count(old) == 1
        source = source.replace(old, new)
    Path("by_filename_map.py").write_bytes(source.rstrip().replace("\n", ending).encode())
    adapter = ADAPTER.partition(":")[0]
    Path(adapter).write_bytes((FOLDER / adapter).read_bytes())
    return [SOUND[: SOUND.index(old)].count("\n") + 1 for old, _ in faults]


def apply_patch():
    subprocess.run(["patch", "-p1", "--binary", "-i", "fix.patch"], check=True)
    return Path("by_filename_map.py").read_bytes().decode()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_line_is_named_and_the_patch_undoes_the_fault(certified, ending):
    [line] = planted(ROUNDED, ending=ending)
    before = Path("by_filename_map.py").read_bytes()
    certificate, _ = certified(ADAPTER, "--no-diagnosis", "--patch", "fix.patch")
    first = certificate["diagnosis"]["locations"][0]
    assert (first["file"], first["line"]) == ("by_filename_map.py", line)
    assert (first["evidence"], first["edit"]) == ("verified", ROUNDED[0])
    assert certificate["verdict"] == "deviates"
    assert Path("by_filename_map.py").read_bytes() == before
    assert apply_patch() == SOUND.rstrip().replace("\n", ending)


def test_each_of_two_causes_gets_its_line_and_one_patch_mends_both(certified):
    lines = planted(STRICT, DIFFICULT_COUNTED)
    certificate, _ = certified(ADAPTER, "--patch", "fix.patch")
    causes = {cause["name"] for cause in certificate["diagnosis"]["causes"]}
    located = {each["cause"]: each["line"] for each in certificate["diagnosis"]["locations"][:2]}
    assert located.keys() == causes
    assert sorted(located.values()) == sorted(lines)
    apply_patch()
    assert certified(ADAPTER, "--no-diagnosis")[0]["verdict"] == "conforms"


def test_an_edit_that_fails_verification_is_no_patch(certified, monkeypatch):
    """The search sees only the smallest cases here, and the second fault needs a larger one."""
    monkeypatch.setattr("refmap_conformance.locating.goals.SMALL", 20)
    planted(STRICT, TWENTY_IMAGES)
    certificate, notes = certified(ADAPTER, "--no-diagnosis", "--patch", "fix.patch")
    assert certificate["diagnosis"]["locations"][0]["evidence"] == "helps"
    assert "no edit was verified" in notes
    assert not Path("fix.patch").exists()


def test_with_no_time_for_edits_lines_are_only_suspected(certified, monkeypatch):
    for name in ("SECONDS_FOR_LIKELY_EDITS", "SECONDS_FOR_REACH", "SECONDS_TO_SEARCH"):
        monkeypatch.setattr(finding, name, 0)
    planted(NO_ENVELOPE)
    certificate, _ = certified(ADAPTER, "--no-diagnosis", "--locate")
    locations = certificate["diagnosis"]["locations"]
    assert [(each["file"], each["evidence"], each["edit"]) for each in locations] == [
        ("by_filename_map.py", "suspected", None)
    ] * 3


def test_a_file_that_refmap_cannot_parse_does_not_cost_the_verdict(certified):
    """As when the evaluator runs under a newer Python."""
    Path("newer.py").write_text("def half() -> in a newer syntax:\n    return 0.5\n")
    Path("adapter.py").write_text(
        "exec(compile('def half():\\n    return 0.5', 'newer.py', 'exec'))\n"
        "def evaluate(case):\n    return {'AP': half()}\n"
    )
    certificate, notes = certified("adapter.py:evaluate", "--no-diagnosis", "--locate")
    assert (certificate["verdict"], certificate["diagnosis"]["locations"]) == ("deviates", [])
    assert "cannot read newer.py" in notes


def test_a_sound_evaluator_gets_no_location_and_no_patch(certified):
    planted()
    certificate, _ = certified(ADAPTER, "--patch", "fix.patch")
    assert (certificate["verdict"], certificate["diagnosis"]["locations"]) == ("conforms", [])
    assert not Path("fix.patch").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["pycocotools", "--locate"], "needs Python code"),
        (["--command", "true", "--locate"], "needs Python code"),
        (["a.py:f", "--patch", "b.py"], "writes a diff"),
        (["a.py:f", "--patch", "x", "--html", "x"], "would overwrite"),
        (["a.py:f", "--locate", "--case", "x"], "whole suite"),
    ],
)
def test_what_cannot_be_located_is_refused_at_once(words, message):
    result = CliRunner().invoke(main, ["certify", *words])
    assert result.exit_code == 2
    assert message in result.stderr
