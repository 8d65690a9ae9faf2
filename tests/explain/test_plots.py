import itertools

import refmap
from refmap.explain.figures.boxes import drawing

TRUTH = {
    "images": [{"id": 1, "width": 300, "height": 200}],
    "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
    "annotations": [{"image_id": 1, "category_id": 1, "bbox": [50, 50, 100, 100]}],
}


def detection(category, x, score):
    return {"image_id": 1, "category_id": category, "bbox": [x, 50, 100, 100], "score": score}


def test_a_false_positive_on_another_class_says_so():
    """The second overlaps the cat by 40 / 160, too little to have matched."""
    result = refmap.evaluate(TRUTH, [detection(2, 50, 0.9), detection(2, 110, 0.8)])
    found = result.explain.image(1).detections
    assert [(each.other_object, each.other_class) for each in found] == [(0, "cat"), (None, None)]
    texts = [each.get_text() for each in drawing(result.explain.image(1)).axes[0].texts]
    assert texts == ["o0 cat", "d0 dog 0.9, on cat", "d1 dog 0.8"]


def test_labels_of_boxes_in_one_place_do_not_collide():
    result = refmap.evaluate(TRUTH, [detection(1, 50, 0.9 - n / 100) for n in range(20)])
    extents = [each.get_window_extent() for each in drawing(result.explain.image(1)).axes[0].texts]
    assert len(extents) == 21
    assert not any(one.overlaps(other) for one, other in itertools.combinations(extents, 2))


def test_a_title_says_which_ap_it_shows(tmp_path):
    explanation, path = refmap.evaluate(TRUTH, [detection(1, 50, 1)]).explain, tmp_path / "a.svg"
    explanation.plot(path)
    assert "averaged over 10 IoU thresholds from 0.5 to 0.95" in path.read_text()
    explanation.at(iou=0.75).plot(path, "cat")
    assert "cat: AP at IoU 0.75 is 1.000000" in path.read_text()
