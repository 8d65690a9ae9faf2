"""What each option settles, what structure alone shows, and the warnings of odd input."""

import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from saved_formats import spreadsheet, write

import refmap
from refmap import InputError


def with_boxes(rows, change):
    return [row | {"bbox": change(*row["bbox"])} for row in rows]


def both_changed(example, change):
    truth, results = example
    return truth | {"annotations": with_boxes(truth["annotations"], change)}, with_boxes(
        results, change
    )


def corners(x, y, width, height):
    return [x, y, x + width, y + height]


def fractions(*box):
    return (np.array(box) / (640, 480, 640, 480)).tolist()


def test_an_option_settles_only_what_it_names(example):
    truth, results = example
    cornered = with_boxes(results, corners)
    for settling in ({"dt_layout": "xywh"}, {"as_given": True}):
        assert refmap.evaluate(truth, cornered, **settling).metrics["AP"] < 0.01
    with pytest.raises(InputError, match="to xyxy"):
        refmap.evaluate(truth, cornered, gt_layout="xywh", confidence="last", class_offset=0)
    names = [each["name"] for each in truth["categories"]][::-1]
    with pytest.raises(InputError, match="--class-names"):
        refmap.evaluate(truth, results, class_names=names, class_offset=1, dt_layout="xywh")


def test_with_under_ten_detections_a_better_fit_is_a_warning(example):
    centred = with_boxes(example[1][:4], lambda x, y, w, h: [x + w / 2, y + h / 2, w, h])
    assert "to cxcywh" in refmap.evaluate(example[0], centred).warnings[0]


def test_corners_on_both_sides_fit_each_other_but_not_their_images(example):
    with pytest.raises(InputError, match=r"ground truth: .*\(gt_layout=\) to xyxy"):
        refmap.evaluate(*both_changed(example, corners))


def test_fractions_on_both_sides_have_no_size_in_pixels(example):
    truth, results = both_changed(example, fractions)
    with pytest.raises(InputError, match="normalised-xywh"):
        refmap.evaluate(truth, results)
    del truth["images"]
    metrics = refmap.evaluate(truth, results).metrics
    assert metrics["APs"] is None
    assert metrics["AP"] == pytest.approx(refmap.evaluate(*example).metrics["AP"])
    assert refmap.evaluate(truth, results, as_given=True).metrics["APs"] is not None


def test_bare_x_and_y_that_may_be_centres_need_a_layout_only_in_a_csv_file(example, tmp_path):
    truth, results = both_changed(example, lambda x, y, w, h: [x + w / 2, y + h / 2, w, h])
    assert refmap.evaluate(truth, results).warnings == []
    paths = [
        spreadsheet(tmp_path / f"{side}.csv", ",", truth, rows, side, "xywh", "xywh")[0]
        for side, rows in (("gt", truth["annotations"]), ("dt", results))
    ]
    with pytest.raises(InputError, match="to xywh or cxcywh"):
        refmap.evaluate(*paths)
    assert refmap.evaluate(*paths, gt_layout="xywh").warnings == []


def test_named_classes_that_look_swapped_are_only_a_warning(example):
    truth, results = example
    names = {each["id"]: truth["categories"][-each["id"]]["name"] for each in truth["categories"]}
    found = [each | {"category_name": names[each["category_id"]]} for each in results]
    assert "joined to the wrong ones" in refmap.evaluate(truth, found).warnings[-1]


@pytest.mark.parametrize(
    "label", [{"category_id": 0}, {"category_id": "thing"}, {"category_id": None}]
)
@pytest.mark.parametrize("lists_classes", [True, False])
def test_detections_without_a_class_of_the_ground_truth(label, lists_classes, example):
    truth, results = example
    if not lists_classes:
        del truth["categories"]
    found = [each | label for each in results]
    with pytest.raises(InputError, match="--class-agnostic"):
        refmap.evaluate(truth, found)
    pooled = [refmap.evaluate(truth, each, class_agnostic=True) for each in (found, results)]
    assert pooled[0].metrics == pooled[1].metrics
    assert pooled[0].signature.endswith("| class_agnostic")


def test_class_agnostic_is_pycocotools_without_categories_even_in_ties(example, tmp_path):
    truth, results = example
    results = [each | {"score": round(each["score"] * 2) / 2} for each in results]
    objects = COCO(write(tmp_path / "gt.json", json.dumps(truth)))
    authority = COCOeval(objects, objects.loadRes(json.loads(json.dumps(results))), "bbox")
    authority.params.useCats = 0
    for step in (authority.evaluate, authority.accumulate, authority.summarize):
        step()
    for is_literal in (False, True):
        metrics = refmap.evaluate(truth, results, class_agnostic=True, literal=is_literal).metrics
        assert list(metrics.values()) == pytest.approx(authority.stats, abs=1e-12)


def test_given_overlaps_stay_in_input_order_without_classes():
    truth = {"annotations": [{"image_id": 1, "category_id": 1}]}
    found = [{"image_id": 1, "category_id": key, "score": key / 9} for key in (2, 1)]
    result = refmap.evaluate(truth, found, overlaps={1: [[1], [0]]}, class_agnostic=True)
    assert result.metrics["AP"] == 1


def test_what_is_odd_is_scored_with_a_warning(example):
    truth, results = example

    def warning(objects=None, found=results):
        changed = [each | (objects or {}) for each in truth["annotations"]]
        [text] = refmap.evaluate(truth | {"annotations": changed}, found).warnings
        return text

    assert "repeats 3 detection(s) exactly" in warning(found=results + results[:3])
    assert "for only 2 of the 7 images" in warning(found=[r for r in results if r["image_id"] < 3])
    assert "every object as a crowd" in warning({"iscrowd": 1})
    assert "area of 1 or less" in warning({"area": 1})


def test_a_class_that_is_spelt_two_ways():
    truth, found = [["a", "cat", 0, 0, 9, 9], ["a", "dog", 0, 0, 9, 9]], ["a", "dog", 1, 0, 0, 9, 9]
    inputs = truth, [found, ["a", "cats", 1, 0, 0, 9, 9]]
    layouts = {"gt_layout": "xyxy", "dt_layout": "xyxy"}
    assert "to cats=cat" in refmap.evaluate(*inputs, **layouts).warnings[0]
    assert refmap.evaluate(*inputs, **layouts, class_map="cats=cat").metrics["AP"] == 1


def test_the_result_says_how_it_was_read(examples):
    folder = examples / "yolo"
    inputs = refmap.evaluate(folder / "labels", folder / "predictions", dt_layout="yolo").inputs
    assert inputs.reading_in_words() == (
        "read: ground truth as YOLO (normalised-cxcywh), detections as YOLO (normalised-cxcywh, "
        "confidence last); images joined by name, classes by id"
    )
    reading = refmap.evaluate(
        examples / "ground_truth.json", examples / "detections.csv"
    ).inputs.reading()
    assert reading["detections"] == {"format": "CSV", "layout": "xyxy", "confidence": None}
    assert (reading["images_by"], reading["classes_by"]) == ("name", "name")


def test_sides_with_no_image_in_common_are_refused(example, tmp_path):
    truth, results = example
    del truth["images"]
    renamed = [each | {"image_id": each["image_id"] + 100} for each in results]
    with pytest.raises(InputError, match=r"no image in common \(1 against 101\)"):
        refmap.evaluate(truth, renamed)
    assert refmap.evaluate(truth, renamed, as_given=True).metrics["AP"] == 0
    # One false positive on a background image is a poor detector.
    assert refmap.evaluate(truth, renamed[:1]).metrics["AP"] == 0
    folder = write(tmp_path / "results/car.txt", "1 0.9 10 10 50 50\n" * 10).parent
    with pytest.raises(InputError, match="to voc-results"):
        refmap.evaluate(truth, folder, dt_layout="xyxy")


def test_classes_that_all_go_by_other_names_are_refused(example):
    truth, results = example
    names = {each["id"]: each["name"] for each in truth["categories"]}
    objects = [[r["image_id"], names[r["category_id"]], *r["bbox"]] for r in truth["annotations"]]
    found = [
        [r["image_id"], names[r["category_id"]][::-1], r["score"], *r["bbox"]] for r in results
    ]
    with pytest.raises(InputError, match="god=dog"):
        refmap.evaluate(objects, found, gt_layout="xywh", dt_layout="xywh")


def test_a_few_names_out_of_order_are_not_blamed_on_cocos_numbering(example):
    truth, results = example
    names = [each["name"] for each in truth["categories"]]
    indexed = [each | {"category_id": each["category_id"] - 1} for each in results]
    with pytest.raises(InputError, match=r"joined to the wrong ones.*--class-names"):
        refmap.evaluate(truth, indexed, class_names=names[::-1])


def test_a_class_map_settles_only_the_classes_that_it_names(example):
    truth, results = example
    right = refmap.evaluate(truth, results).metrics
    names = ["other", *(each["name"] for each in truth["categories"][1:])]
    indexed = [each | {"category_id": each["category_id"] - 1} for each in results]
    named = [each | {"category_name": names[each["category_id"]]} for each in indexed]
    for key in (0, "other"):
        renamed = {key: truth["categories"][0]["name"]}
        assert refmap.evaluate(truth, named, class_map=renamed).metrics == right
        assert (
            refmap.evaluate(truth, indexed, class_map=renamed, class_names=names).metrics == right
        )
    with pytest.raises(InputError, match=r"shifted by one|joined to the wrong ones"):
        refmap.evaluate(truth, indexed, class_map={0: 1})
