import pytest

from refmap_conformance.cases.edits import with_each, with_parts, with_settings
from refmap_conformance.cases.inputs import make_input
from refmap_conformance.suite.conventions import conventions_in, tier_of, without_conventions
from refmap_conformance.suite.worked import worked_cases

BOX = [10, 10, 20, 20]
NEAR = "an overlap at or near a threshold"


def case_input(objects=(BOX,), detections=(BOX,), scores=(0.9, 0.8), protocol="coco", **settings):
    def row(given):
        return {"image_id": 1, "category_id": 1} | (given if "bbox" in given else {"bbox": given})

    scored = [row(each) | {"score": score} for each, score in zip(detections, scores, strict=False)]
    return make_input(protocol, "bbox", [*map(row, objects)], scored, **settings)


def wide(width, **settings):
    """An overlap of width / 20,000."""
    return case_input([[0, 0, 20_000, 1]], [[0, 0, width, 1]], **settings)


def voc(truth, found, **settings):
    return case_input([truth], [found], protocol="voc2010", **settings)


FIVE = [[30 * at, 50, 20, 20] for at in range(5)]
EITHER_SIDE = [[8, 10, 20, 20], [12, 10, 20, 20]]
CASES = {
    "plain": (case_input(), None),
    "tie": (case_input(detections=[BOX, BOX], scores=[0.5, 0.5]), "tied scores"),
    "tie in float32": (
        case_input(detections=[BOX, BOX], scores=[0.5, 0.5 + 2**-30]),
        "scores that are equal in float32",
    ),
    "neighbours in float32": (case_input(detections=[BOX, BOX], scores=[0.5, 0.5 + 2**-24]), None),
    "tie across classes": (
        case_input(detections=[BOX, {"bbox": BOX, "category_id": 2}], scores=[0.5, 0.5]),
        None,
    ),
    "tied overlaps": (case_input(EITHER_SIDE), "tied overlaps"),
    "tied under the threshold": (case_input(EITHER_SIDE, iou_thresholds=[0.9]), None),
    "two crowds": (
        case_input([{"bbox": box, "iscrowd": 1} for box in EITHER_SIDE], iou_thresholds=[0.5]),
        None,
    ),
    "exactly half": (wide(10_000), NEAR),
    "exactly half under VOC": (voc([0, 0, 19, 9], [0, 0, 9, 9]), None),
    "just over half": (wide(10_001), NEAR),
    "just under half": (wide(9999), NEAR),
    "clear of half": (wide(9997), None),
    "exactly 0.6": (wide(12_000), NEAR),
    "exactly COCO's 0.75": (wide(15_000), NEAR),
    "exactly a chosen 0.75": (wide(15_000, iou_thresholds=[0.75]), NEAR),
    "a chosen 0.75 under VOC": (voc([0, 0, 19, 9], [0, 0, 14, 9], iou_thresholds=[0.75]), None),
    "exactly a chosen 0.3": (wide(6000, iou_thresholds=[0.3]), NEAR),
    "half from decimals": (voc([0.1, 0, 19, 9], [0.1, 0, 9, 9]), NEAR),
    "half from large areas": (voc([0, 0, 8193, 4098], [0, 0, 4096, 4098]), NEAR),
    "five objects": (case_input(FIVE), "recall on an inexact grid point"),
    "five of one size": (case_input([*FIVE, [0, 99, 99, 99]]), "recall on an inexact grid point"),
    "five under voc2010": (case_input(FIVE, protocol="voc2010"), None),
    "five under a sampled voc2010": (
        case_input(FIVE, protocol="voc2010", interpolation="101-point"),
        "recall on an inexact grid point",
    ),
    "area on a bound": (case_input([[0, 0, 32, 32]]), None),
    "area by a bound": (
        case_input([{"bbox": BOX, "area": 1024.00001}]),
        "an area near a size bound",
    ),
    "detection by a bound": (
        case_input(detections=[[99.1, 0, 32, 32]]),
        "an area near a size bound",
    ),
    "far and fine": (case_input([[1e7 + 0.3, 0, 20, 20]]), "coordinates that float32 blurs"),
    "far and whole": (case_input([[1e7, 0, 2, 2]]), "coordinates that float32 blurs"),
    "far and whole under VOC": (voc([1e7, 0, 2, 2], BOX), None),
}


@pytest.mark.parametrize("name", CASES)
def test_a_convention_is_found_where_there_is_one_and_can_be_removed(name):
    given, convention = CASES[name]
    assert conventions_in(given) == ([convention] if convention else [])
    assert tier_of(given) == ("convention" if convention else "required")
    assert not conventions_in(without_conventions(given))
    assert (without_conventions(given) == given) == (convention is None)


TIED_VERTEX = "a vertex midway between fifths of a pixel"


@pytest.mark.parametrize(
    ("polygon", "box", "conventions"),
    [
        ([1, 1, 9, 1, 9, 9, 1, 9], BOX, []),
        ([1.27, 1, 9, 1.29, 9.64, 9], BOX, []),
        ([1, 1.5, 9, 1, 9, 9], BOX, [TIED_VERTEX]),
        ([1, 1, 12.3, 1, 9, 9], BOX, [TIED_VERTEX]),
        ([1, 1, 40, 1, 40, 40], [1, 1, 39, 39], ["a detection whose box and shape differ in size"]),
    ],
)
def test_the_conventions_of_masks(polygon, box, conventions):
    def add_mask(row):
        return row | {"segmentation": [polygon]}

    boxes = case_input(detections=[box]) | {"iou_type": "segm"}
    assert (
        conventions_in(with_each(boxes, annotations=add_mask, detections=add_mask)) == conventions
    )


@pytest.mark.parametrize(
    "given",
    [
        case_input([{"bbox": BOX, "id": 0}]),
        case_input([{"bbox": BOX, "id": 1}, {"bbox": FIVE[0], "id": 1}]),
        with_parts(case_input(), detections=[]),
        with_settings(case_input(), max_detections=[1, 10, 300]),
        with_settings(case_input(), max_detections=[100]),
        case_input(protocol="voc2010", max_detections=[100]),
        case_input([{"bbox": BOX, "difficult": 1}]),
        case_input([{"bbox": BOX, "iscrowd": 1}], protocol="voc2010"),
        case_input([{"bbox": BOX, "difficult": 1}, FIVE[0]], protocol="voc2007"),
        case_input([[0, 0, 1e5, 1e5]]),
        case_input([[0, 0, 0.5, 0.5]], [[0, 0, 0.5, 0.5]], protocol="voc2010"),
        case_input(scores=[float("nan")]),
    ],
)
def test_what_trips_the_authority_is_of_the_robustness_tier(given):
    assert tier_of(given) == "robustness"


@pytest.mark.parametrize("iou_type", ["bbox", "segm", "keypoints"])
def test_no_worked_convention_is_missed(iou_type):
    """Those tiers were given from the specification, without this check."""
    cases = worked_cases("coco", iou_type)
    assert cases
    missed = [c.name for c in cases if c.tier == "convention" and not conventions_in(c.question)]
    assert not missed
