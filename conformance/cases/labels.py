"""What the cases of LVIS and Open Images say of whole images and classes.

Each image lists classes under LVIS's own keys. Open Images' positive labels have one like them.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from refmap.protocols import PROTOCOLS

NEGATIVE = "neg_category_ids"
POSITIVE = "pos_category_ids"
NOT_EXHAUSTIVE = "not_exhaustive_category_ids"
LABEL_KEYS = (NEGATIVE, POSITIVE, NOT_EXHAUSTIVE)  # in the order of refmap.dataset.Label
IMAGE_COUNTS = {"r": 5, "c": 50, "f": 500}  # that go with each frequency

Json = dict[str, Any]
Place = tuple[int, int]  # an image and a class
Labels = Mapping[str, Iterable[Place]]  # by key


def label_keys(protocol: str) -> list[str]:
    rules = {NEGATIVE: "L3 O2", POSITIVE: "O2", NOT_EXHAUSTIVE: "L4"}
    return [key for key in LABEL_KEYS if PROTOCOLS[protocol].follows(rules[key])]


def places_of(rows: Iterable[Json]) -> set[Place]:
    return {(row["image_id"], row["category_id"]) for row in rows}


def labels_of(case_input: Mapping[str, Any]) -> dict[str, set[Place]]:
    """Empty under a protocol that has none."""
    images = case_input["ground_truth"]["images"]
    return {
        key: {(image["id"], each) for image in images for each in image[key]}
        for key in label_keys(case_input["protocol"])
    }


def verifying_everything(case_input: Json) -> Labels:
    """Labels under which no detection is dropped or excused."""
    present = places_of(case_input["ground_truth"]["annotations"])
    return {POSITIVE: present, NEGATIVE: places_of(case_input["detections"]) - present}


def with_labels(case_input: Json, labels: Labels) -> Json:
    """These labels and no others. Those that the protocol lacks are left out."""
    images = case_input["ground_truth"]["images"]
    for key in label_keys(case_input["protocol"]):
        classes_in = defaultdict(list)
        for image, category in sorted(set(labels.get(key, ()))):
            classes_in[image].append(category)
        images = [image | {key: classes_in[image["id"]]} for image in images]
    return case_input | {"ground_truth": case_input["ground_truth"] | {"images": images}}


def relabelled(case_input: Json, new_id: Mapping[int, int]) -> Json:
    """The labels follow their classes to new ids. A class that has none loses them."""
    labels = {
        key: [(image, new_id[each]) for image, each in places if each in new_id]
        for key, places in labels_of(case_input).items()
    }
    return with_labels(case_input, labels)


def with_frequencies(case_input: Json, frequencies: Mapping[int, str]) -> Json:
    """By class id; any other class is frequent."""
    if not PROTOCOLS[case_input["protocol"]].follows("L6"):
        return case_input
    categories = [
        row | {"frequency": (f := frequencies.get(row["id"], "f")), "image_count": IMAGE_COUNTS[f]}
        for row in case_input["ground_truth"]["categories"]
    ]
    return case_input | {"ground_truth": case_input["ground_truth"] | {"categories": categories}}


def has_unverified(case_input: Mapping[str, Any]) -> bool:
    if not (labels := labels_of(case_input)):
        return False
    verified = places_of(case_input["ground_truth"]["annotations"]) | labels[NEGATIVE]
    return not places_of(case_input["detections"]) <= verified | labels.get(POSITIVE, set())


def has_contradictory_labels(case_input: Json) -> bool:
    """No real data set calls a class both absent and present, or not exhaustive with no object."""
    if not (labels := labels_of(case_input)):
        return False
    absent = labels.pop(NEGATIVE)
    annotated = places_of(case_input["ground_truth"]["annotations"])
    is_both = not absent.isdisjoint(annotated.union(*labels.values()))
    return is_both or not labels.get(NOT_EXHAUSTIVE, set()) <= annotated
