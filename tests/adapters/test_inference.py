"""Code with no adapter is called as its author would call it, or else not at all."""

import json
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner
from interfaces import INTERFACES, write

from refmap_conformance.adapters import Declined, EvaluatorSpec, InProcess, open_evaluator
from refmap_conformance.adapters.inference import search
from refmap_conformance.adapters.inferred import NotInferred
from refmap_conformance.adapters.standalone.worker import import_file
from refmap_conformance.cases.case import box_count
from refmap_conformance.cli import main
from refmap_conformance.grading.grades import grade
from refmap_conformance.suite.scope import checked_scope
from refmap_conformance.suite.worked import worked_cases

VOC, COCO = checked_scope("voc2010", "bbox"), checked_scope("coco", "bbox")
EVALUATORS = Path(__file__).parents[2] / "benchmarks" / "evaluators"
ROWS = '''
def mean_ap(truth, found, num_classes):
    """{docs}"""
    objects = [(r["image"], r["label"], r["box"], r["difficult"]) for r in truth]
    detections = [(r["image"], r["label"], r["box"], r["score"]) for r in found]
    {change}
    return average(objects, detections)
'''


@pytest.fixture(autouse=True)
def with_imports_undone(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("core", "their_map", "their_map_adapter"):
        sys.modules.pop(name, None)


def inferred(source, scope=VOC, name="mean_ap"):
    if scope is VOC:
        write(Path(), source)
    else:
        Path("their_map.py").write_text(source)
    return InProcess(getattr(import_file(Path("their_map.py").resolve()), name), scope)


def outcomes(evaluator, scope=VOC, step=1):
    """The names of the small required cases, by their outcome."""
    cases = [
        case
        for case in worked_cases(scope.protocol)
        if case.tier == "required" and box_count(case.question) < 12
    ][::step]
    replies = evaluator.ask(case.question for case in cases)
    found = {}
    for each in grade(list(zip(cases, replies, strict=True)), scope):
        found.setdefault(each.outcome, []).append(each.case.name)
    return found


@pytest.mark.parametrize("name", INTERFACES)
def test_a_sound_evaluator_gives_the_worked_answers(name):
    found = outcomes(inferred(INTERFACES[name]), step=3)
    assert len(found["passed"]) > 25
    assert "failed" not in found
    assert not any("difficult" in case for case in found.get("declined", ()))


@pytest.mark.parametrize(
    "change",
    [
        "objects = [(*row[:3], False) for row in objects]",
        "detections = [(*row[:3], -row[3]) for row in detections]",
        "objects, detections = ([(0, *r[1:]) for r in rows] for rows in (objects, detections))",
        "objects, detections = ([(r[0], 0, *r[2:]) for r in s] for s in (objects, detections))",
    ],
)
def test_a_fault_is_left_for_the_suite_to_find(change, monkeypatch):
    monkeypatch.setattr(search, "PATIENCE", 20)
    assert outcomes(inferred(ROWS.format(docs="", change=change)))["failed"]


@pytest.mark.parametrize(
    ("docs", "change", "finding"),
    [
        ("Labels start at 0.", "objects = [r for r in objects if r[1] > 0]", "the label 0"),
        (
            "A box is x1, y1, x2, y2.",
            "objects, detections = ([(i, c, (x, y, x + w, y + h), v) "
            "for i, c, (x, y, w, h), v in rows] for rows in (objects, detections))",
            "fits xywh boxes, but its docs say xyxy",
        ),
        ("Returns a fraction of 1.", "return 100 * average(objects, detections)", "percentages"),
    ],
)
def test_a_convention_that_would_hide_a_fault_gives_no_verdict(docs, change, finding):
    with pytest.raises(NotInferred, match=finding):
        inferred(ROWS.format(docs=docs, change=change))


def test_nor_do_two_conventions_that_differ():
    source = """
        def mean_ap(gt_by_class, det_by_class):
            '''Each maps a class to rows: image, x1, y1, x2, y2, and a detection's score.'''
            objects = [(r[0], c, r[1:5], False) for c, rows in gt_by_class.items() for r in rows]
            found = [(r[0], c, r[1:5], r[5]) for c, rows in det_by_class.items() for r in rows]
            return sum(each_ap(objects, found).values()) / len(gt_by_class)
    """
    with pytest.raises(NotInferred, match="two conventions fit"):
        inferred(source)


def test_what_it_has_no_input_for_is_declined(case_input):
    source = ROWS.replace('r["difficult"]', "False")
    evaluator = inferred(source.format(docs="Our labels have no `difficult` flag.", change=""))
    found = outcomes(evaluator)
    assert found["declined"]
    assert "failed" not in found
    [reply] = evaluator.ask([case_input(protocol="voc2010", iou_thresholds=[0.7])])
    assert isinstance(reply, Declined)


def test_a_flag_that_only_its_docs_offer_gives_no_verdict():
    source = ROWS.replace('r["difficult"]', "False")
    with pytest.raises(NotInferred, match="speaks of a difficult flag"):
        inferred(source.format(docs="Set `difficult` to skip an object.", change=""))


def test_numbers_with_no_names_are_known_by_what_they_do():
    """It returns arrays by cap, size, threshold and class."""
    source = (EVALUATORS / "columnar_eval.py").read_text()
    evaluator = inferred(source, COCO, "evaluate_columns")
    assert "AP50, AP75, APs, APm, APl, AR1, AR10, AR100, ARs, ARm, ARl" in evaluator.convention
    assert "failed" not in outcomes(evaluator, COCO)


@pytest.mark.parametrize("result", ["aps", "dict(zip(iou_thresholds, aps))"])
def test_an_ap_for_each_threshold_is_averaged(result):
    source = (EVALUATORS / "flat_rows_ap.py").read_text() + dedent(f"""
        def mean_ap(predictions, truth, iou_thresholds, num_classes):
            "Rows are [image, class, score, x1, y1, x2, y2], and [image, class, x1, y1, x2, y2]."
            aps = [mean_average_precision(predictions, truth, t, num_classes) for t in iou_thresholds]
            return {result}
    """)  # noqa: E501
    evaluator = inferred(source, COCO)
    assert "AP is [:] of its result (and AP50, AP75 beside it)" in evaluator.convention
    assert "failed" not in outcomes(evaluator, COCO)


@pytest.mark.parametrize("protocol", ["lvis", "dota", "openimages"])
def test_image_labels_and_oriented_boxes_need_an_adapter(protocol):
    with pytest.raises(NotInferred, match="it needs an adapter"):
        inferred("def mean_ap(truth, found): ...", checked_scope(protocol, None))


def test_a_class_is_driven_as_a_stateful_adapter():
    evaluator = inferred(INTERFACES["a class that takes an image at a time"])
    assert evaluator.identity.methods == ("update", "compute", "reset")


def refmap(*words):
    return CliRunner().invoke(main, [*words, "--protocol", "voc2010"])


def test_guesses_write_only_in_a_scratch_folder(tmp_path):
    target = write(tmp_path, ROWS.format(docs="", change="open('log.txt', 'w').close()"))
    with open_evaluator(EvaluatorSpec(target), VOC) as evaluator:
        assert "failed" not in outcomes(evaluator)
    assert not Path("log.txt").exists()


def test_certify_states_the_convention(tmp_path):
    target = write(tmp_path, ROWS.format(docs="", change=""))
    case = "ignoring/difficult-does-not-excuse-a-repeat"
    done = refmap("certify", target, "--case", case, "--certificate", "certificate.json")
    certificate = json.loads(Path("certificate.json").read_text())
    assert (done.exit_code, certificate["verdict"]) == (0, "partial")
    assert "labels from 0" in certificate["evaluator"]["convention"]
    assert "mean_ap is called with" in done.output


@pytest.mark.parametrize(
    ("name", "entry"),
    [("text files for each image", "evaluate"), ("a class that takes a pair", "Metric")],
)
def test_init_writes_an_adapter_that_runs_by_itself(tmp_path, name, entry):
    done = refmap("init", write(tmp_path, INTERFACES[name]), "checks")
    assert done.exit_code == 0, done.output
    with open_evaluator(EvaluatorSpec(f"checks/refmap_adapter.py:{entry}"), VOC) as evaluator:
        found = outcomes(evaluator)
        assert evaluator.identity.convention is None
    assert len(found["passed"]) > 30
    assert "failed" not in found


def test_with_no_fit_the_nearest_adapter_is_offered(tmp_path):
    change = "objects = [r for r in objects if r[1] > 0]"
    target = write(tmp_path, ROWS.format(docs="Labels start at 0.", change=change))
    done = refmap("certify", target)
    assert done.exit_code == 2
    assert "refmap init" in done.output
    assert refmap("init", target).exit_code == 2
    assert "# Check this first: it leaves out the label 0" in Path("refmap_adapter.py").read_text()


def test_a_function_that_evaluates_nothing_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(search, "MOST_TRIALS", 50)
    with pytest.raises(NotInferred, match="missed objects do not lower the number"):
        inferred("def mean_ap(truth, found): return 0.5")
