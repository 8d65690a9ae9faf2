"""Small inputs for the tests of explain."""

from hypothesis import strategies as st

import refmap
from refmap_conformance.suite.worked import worked_cases

PROTOCOLS = ("coco", "voc2007", "voc2010")


def box(x, width=40, image=1, category=1, height=40, **more):
    return {"image_id": image, "category_id": category, "bbox": [x, 0, width, height], **more}


def ground_truth(objects, classes=("cat", "dog"), images=("a.jpg", "b.jpg", "c.jpg")):
    return {
        "images": [
            {"id": index, "file_name": name, "width": 640, "height": 480}
            for index, name in enumerate(images, 1)
        ],
        "categories": [{"id": index, "name": name} for index, name in enumerate(classes, 1)],
        "annotations": [{"id": index, **each} for index, each in enumerate(objects, 1)],
    }


def scored(objects, detections, protocol="coco", **settings):
    return refmap.evaluate(ground_truth(objects), detections, protocol, as_given=True, **settings)


def worked_input(name, protocol, iou_type="bbox"):
    return next(case.question for case in worked_cases(protocol, iou_type) if case.name == name)


def worked_result(name, protocol, iou_type="bbox"):
    case_input = worked_input(name, protocol, iou_type)
    return refmap.evaluate(
        case_input["ground_truth"],
        case_input["detections"],
        protocol,
        as_given=True,
        iou_type=iou_type,
        **case_input["settings"],
    )


def crowded_boxes(**more):
    """Close enough to compete, and on both sides of the bound between small and medium."""
    return st.builds(
        box,
        x=st.sampled_from([0, 4, 8, 12, 300]),
        width=st.sampled_from([28, 32, 36]),
        height=st.just(32),
        image=st.sampled_from([1, 1, 2]),
        category=st.sampled_from([1, 1, 1, 2]),
        **more,
    )


@st.composite
def crowded_results(draw, most_detections):
    rarely = st.sampled_from([0, 0, 0, 0, 1])
    objects = st.lists(crowded_boxes(iscrowd=rarely, difficult=rarely), min_size=1, max_size=6)
    scores = st.sampled_from([0.9, 0.8, 0.7])
    detections = st.lists(crowded_boxes(score=scores), min_size=2, max_size=most_detections)
    return scored(
        draw(objects),
        draw(detections),
        draw(st.sampled_from(("coco", *PROTOCOLS))),
        iou_thresholds=draw(st.sampled_from([[0.5], [0.5, 0.75], [0.3, 0.6, 0.8]])),
        max_detections=draw(st.sampled_from([None, [1, 2], [1, 3]])),
        interpolation=draw(st.sampled_from([None, None, "all-point", "trapezoid"])),
    )
