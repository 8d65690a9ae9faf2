import shlex
import sys

import pytest

from refmap_conformance.adapters import EvaluatorSpec, InProcess
from refmap_conformance.cases.case import Answer
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.specimens import list_of_dicts, per_image, trapezoid
from refmap_conformance.suite.worked import worked_cases


def test_every_transport_gives_the_same_replies(ask, command, write):
    case_inputs = [case.question for case in worked_cases("voc2010")[::40]]
    expected = list(InProcess(trapezoid.evaluate).ask(case_inputs))
    assert len({reply.metrics["AP"] for reply in expected}) > 2
    write(
        "lines.py",
        """
        import json, sys
        from refmap_conformance.specimens.trapezoid import evaluate
        print(input(), flush=True)
        for request in map(json.loads, sys.stdin):
            print(json.dumps({"id": request["id"], "reply": evaluate(request["case"])}), flush=True)
        """,
    )
    script = """
        from refmap_conformance.specimens.trapezoid import evaluate
        truth, detections, settings = (json.load(open(path)) for path in sys.argv[1:4])
        case = {name: settings.pop(name) for name in ("protocol", "iou_type")}
        case.update(settings=settings, ground_truth=truth, detections=detections)
        json.dump(evaluate(case), open(sys.argv[4], "w"))
    """
    for spec in (
        EvaluatorSpec("trapezoid"),
        EvaluatorSpec(f"{trapezoid.__file__}:evaluate"),
        EvaluatorSpec(command=shlex.join([sys.executable, "lines.py"])),
        command(script, "{gt} {dt} {settings} {out}"),
    ):
        assert ask(spec, *case_inputs) == expected


def box(x, image=1, **more):
    return {"image_id": image, "category_id": 1, "bbox": [x, 0, 10, 10], **more}


# Three objects, the last in an image of its own. In rank order: a miss, a hit, and its repeat.
OBJECTS = [box(0), box(20), box(0, image=2)]
DETECTIONS = [box(50, score=0.9), box(0, score=0.8), box(0, score=0.7)]


@pytest.mark.parametrize(
    ("specimen", "expected"),
    [
        (list_of_dicts.evaluate, 2 / (2 + 2)),  # two true at precision 1, and two missed
        (per_image.evaluate, (1 / 2 * 1 / 2 + 0) / 2),
        (trapezoid.evaluate, (0 + 1 / 2) / 2 / 3 / 2),  # halved by the class without objects
        (trapezoid.evaluate_as_published, 0),
    ],
)
def test_the_specimens_make_their_mistakes(specimen, expected):
    case_input = make_input("voc2010", "bbox", OBJECTS, DETECTIONS, classes=[1, 2])
    assert specimen(case_input)["AP"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("iou_type", ["bbox", "segm", "keypoints"])
def test_pycocotools_gives_the_worked_answers(ask, iou_type):
    cases = [case for case in worked_cases("coco", iou_type) if case.tier == "required"]
    cases = [case for case in cases if any("custom" in each for each in case.features)] + cases[:5]
    replies = ask(EvaluatorSpec("pycocotools"), *(case.question for case in cases))
    for case, reply in zip(cases, replies, strict=True):
        assert isinstance(reply, Answer), case.name
        assert reply.metrics == pytest.approx(case.expected.metrics, abs=1e-12), case.name
        assert reply.classes == pytest.approx(case.expected.classes, abs=1e-12), case.name
