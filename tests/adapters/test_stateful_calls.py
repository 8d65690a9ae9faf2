import pytest

from refmap_conformance.adapters import Declined, EvaluatorSpec, InProcess, open_evaluator
from refmap_conformance.cases.case import Answer
from refmap_conformance.cases.inputs import make_input

SOURCE = """
class Sum:
    def __init__(self, case):
        assert case.images() == [] and case.class_ids == [1] and "calls" not in case
        self.total = 0
    def update(self, batch):
        assert set(batch) == {"protocol", "iou_type", "settings", "ground_truth", "detections"}
        self.total += sum(sum(image.detections.scores) for image in batch.images())
        batch["ground_truth"]["categories"].clear()
    def compute(self):
        return {"AP": self.total}
    def merge(self, other):
        self.total += other.total
"""


def scored(*scores):
    rows = [
        {"image_id": image, "category_id": 1, "bbox": [0, 0, 5, 5], "score": score}
        for image, score in enumerate(scores, start=1)
    ]
    return make_input("coco", "bbox", [], rows)


@pytest.fixture(params=["in this process", "in its own"])
def evaluator(request, write):
    if request.param == "in this process":
        names = {}
        exec(SOURCE, names)
        yield InProcess(names["Sum"])
    else:
        write("metric.py", SOURCE)
        with open_evaluator(EvaluatorSpec("metric.py:Sum")) as running:
            yield running


def test_a_class_is_given_one_batch_or_the_calls_of_the_input(evaluator):
    new, compute = {"on": "a", "method": "new"}, {"on": "a", "method": "compute"}
    calls = [
        new,
        {"on": "b", "method": "new"},
        {"on": "a", "method": "update", "images": [1, 3]},
        {"on": "b", "method": "update", "images": [2], "is_other": True},
        {"on": "a", "method": "merge", "source": "b"},
        compute,
    ]
    other = {key: scored(10, 20)[key] for key in ("ground_truth", "detections")}
    asked = [
        scored(1, 2, 4),
        scored(1, 2, 4) | {"calls": calls, "other": other},
        scored(1) | {"calls": [new, {"on": "a", "method": "reset"}, compute]},
    ]
    replies = [Answer({"AP": 7}), Answer({"AP": 25}), Declined("it has no reset")]
    assert list(evaluator.ask(asked)) == replies
    assert evaluator.identity.methods == ("update", "compute", "merge")
