"""Evaluators for the tests of diagnosis."""

from toys import right

from refmap_conformance.cases.case import dataset_of, settings_of
from refmap_conformance.deviations import answer_under, deviated, model_of


def with_mistakes(*labels):
    def evaluate(case):
        protocol = deviated(settings_of(case), model_of(*labels))
        return answer_under(protocol, dataset_of(case)).metrics

    return evaluate


EARLIER = []


def accumulates(case):
    """Reports the mean of every AP that it has computed."""
    if (value := right(case)["AP"]) is None:
        return {"AP": None}
    EARLIER.append(value)
    return {"AP": sum(EARLIER) / len(EARLIER)}


def loses_the_41st_image(case):
    lost = [image["id"] for image in case["ground_truth"]["images"][40:41]]
    case["detections"] = [row for row in case["detections"] if row["image_id"] not in lost]
    return right(case)


def halves_ap_on_one_size_of_box(case):
    value = right(case)["AP"]
    rows = case["detections"]
    is_odd = any(row["bbox"][2:] == [77.125, 31.375] for row in rows)
    return {"AP": value / 2 if value and is_odd else value}
