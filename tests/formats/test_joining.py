"""Which image and which class a record means."""

import json

import numpy as np
import pytest
from saved_formats import write

import refmap
from refmap import InputError

BOX, FAR = [10, 10, 40, 40], [200, 200, 40, 40]


def row(image, category, bbox=BOX, **more):
    return {"image_id": image, "category_id": category, "bbox": bbox, **more}


def data_set(images, classes, *rows):
    return {
        "images": [{"id": key, "file_name": name} for key, name in images.items()],
        "categories": [{"id": key, "name": name} for key, name in classes.items()],
        "annotations": list(rows),
    }


TRUTH = data_set({1: "a.jpg", 2: "b.jpg"}, {1: "cat", 2: "dog"}, row(1, 1), row(2, 2, FAR))
HITS = [row(1, 1, score=0.9), row(2, 2, FAR, score=0.8)]


def ap(*inputs, **options):
    return refmap.evaluate(*inputs, **options).metrics["AP"]


def test_images_ascend_with_digit_strings_as_numbers():
    truth = data_set({"10": None, "b": None, 9: None, "a": None}, {1: "cat"})
    images = refmap.evaluate(truth, []).inputs.dataset.images
    assert images.ids == (9, 10, "a", "b")
    assert images.listed_at.tolist() == [2, 0, 3, 1]


def test_long_ids_keep_every_digit(tmp_path):
    first, second = 2**53, 2**53 + 1
    truth = data_set({first: None, second: None}, {1: "cat"}, row(second, 1))
    assert ap(truth, write(tmp_path / "dt.json", json.dumps([row(second, 1, score=1)]))) == 1


def test_classes_that_share_a_name_stay_apart():
    truth = data_set({1: None}, {1: "crane", 2: "crane"}, row(1, 1), row(1, 2))
    classes = refmap.evaluate(truth, [row(1, 2, score=1)]).classes
    assert {name: each["AP"] for name, each in classes.items()} == {"crane (1)": 0, "crane (2)": 1}


def test_one_id_for_two_images_is_refused():
    truth = TRUTH | {"images": [*TRUTH["images"], {"id": 1, "file_name": "c.jpg"}]}
    with pytest.raises(InputError, match="image id 1 twice"):
        ap(truth, [])
    assert ap(TRUTH | {"images": TRUTH["images"] * 2}, HITS) == 1


def test_detections_with_their_own_ids_are_joined_by_name():
    found = data_set(
        {2: "a.jpg", 1: "b.jpg"}, {2: "cat", 1: "dog"}, row(2, 2, score=1), row(1, 1, FAR, score=1)
    )
    result = refmap.evaluate(TRUTH, found)
    assert result.metrics["AP"] == 1
    assert ["joined by name" in each for each in result.warnings] == [True, True]
    assert ap(TRUTH, found, images_by="id") == 0


@pytest.mark.parametrize(
    ("images", "classes", "cause"),
    [({1: "z.jpg"}, {1: "cat"}, "image 'z.jpg'"), ({1: "a.jpg"}, {1: "cow"}, "class 'cow'")],
)
def test_an_id_that_the_detections_name_otherwise_is_unknown(images, classes, cause):
    with pytest.raises(InputError, match=f"unknown {cause}"):
        ap(TRUTH, data_set(images, classes, row(1, 1, score=1)))


def test_file_names_as_image_ids_on_request():
    assert ap(TRUTH, [row("a", 1, score=1), row("b.jpg", 2, FAR, score=1)], images_by="name") == 1


def test_folders_tell_images_apart():
    truth = data_set({1: "day/1.jpg", 2: "night/1.jpg"}, {1: "cat"}, row(2, 1))
    assert ap(truth, [row("night\\1.jpg", 1, score=1)], images_by="name") == 1
    with pytest.raises(InputError, match="any of several"):
        ap(truth, [row("1.jpg", 1, score=1)], images_by="name")
    with pytest.raises(InputError, match="unknown image"):
        ap(
            truth | {"images": truth["images"][1:]},
            [row("day/1.jpg", 1, score=1)],
            images_by="name",
        )


def test_text_that_is_an_id_and_another_name_is_refused(tmp_path):
    truth = data_set({0: "001.jpg", 1: "002.jpg"}, {1: "cat"}, row(1, 1))
    assert ap(truth, [[1, 1, 0.9, *BOX]], dt_layout="xywh") == 1
    assert (
        ap(truth, write(tmp_path / "a.csv", "image_id,class,conf,x,y,w,h\n1,1,1,10,10,40,40")) == 1
    )
    write(tmp_path / "dt/1.txt", "cat 0.9 10 10 40 40")
    with pytest.raises(InputError, match="id of one image and the name of another"):
        ap(truth, tmp_path / "dt", dt_layout="xywh")
    assert ap(truth, tmp_path / "dt", dt_layout="xywh", images_by="id") == 1


def test_unknown_records_are_left_out_on_request():
    found = [row(3, 1, score=1), row(1, 3, score=1), *HITS]
    with pytest.raises(InputError, match="record 2: unknown class 3"):
        ap(TRUTH, found, ignore_unknown="images")
    result = refmap.evaluate(TRUTH, found, ignore_unknown="images,classes")
    assert result.metrics["AP"] == 1
    assert result.inputs.dataset.detections.position.tolist() == [2, 3]
    assert result.signature.endswith("ignore_unknown=classes,images")


def test_with_no_lists_nothing_is_unknown():
    found = [row(3, 1, score=1), row(1, 3, score=1), *HITS]
    result = refmap.evaluate({"annotations": TRUTH["annotations"]}, found)
    assert [each["AP"] for each in result.classes.values()] == [0.5, 1, None]


def test_subsets_show_in_the_signature(tmp_path):
    assert ap(TRUTH, HITS[:1]) == 0.5
    by_class = refmap.evaluate(TRUTH, HITS[:1], classes=["cat"])
    assert (by_class.metrics["AP"], list(by_class.classes)) == (1, ["cat"])
    assert by_class.signature.endswith("classes=cat")
    first, second = (refmap.evaluate(TRUTH, HITS[:1], images=each) for each in ("a", [2]))
    assert (first.metrics["AP"], second.metrics["AP"]) == (1, 0)
    assert first.signature != second.signature
    listed = refmap.evaluate(TRUTH, HITS[:1], image_set=write(tmp_path / "cat_val.txt", "a -1\n"))
    assert (listed.metrics, listed.signature) == (first.metrics, first.signature)
    with pytest.raises(InputError, match="unknown class 'cow'"):
        ap(TRUTH, HITS, classes="cat,cow")


def test_class_names_are_joined_however_typed_but_single_letters_keep_their_case():
    truth = [["a", name, *BOX] for name in ("traffic light", "Traffic_Light", "A", "a")]
    result = refmap.evaluate(truth, [["a", "a", 1, *BOX]], gt_layout="xywh", dt_layout="xywh")
    assert [each["AP"] for each in result.classes.values()] == [0, 1, 0]
    assert "scored as one class" in result.warnings[0]


def test_numbers_against_names_need_the_names():
    named, numbered = [["a", "cat", *BOX]], [["a", 0, 0.9, *BOX]]
    layouts = {"gt_layout": "xywh", "dt_layout": "xywh"}
    with pytest.raises(InputError, match="--class-names"):
        ap(named, numbered, **layouts)
    with pytest.raises(InputError, match="--class-names"):
        ap([["a", 0, *BOX]], [["a", "cat", 0.9, *BOX]], **layouts)
    assert ap(named, numbered, class_names="cat,dog", **layouts) == 1
    assert ap(named, numbered, class_names={0: "dog"}, **layouts) == 0


def test_shifted_class_ids_are_pointed_out(example):
    truth, results = example
    truth["categories"].append({"id": 5, "name": "spare"})
    shifted = [each | {"category_id": each["category_id"] + 1} for each in results]
    with pytest.raises(InputError, match=r"shifted by one.*\(class_offset=\) to 1"):
        ap(truth, shifted)
    for few, offset in ((shifted[:4], None), (shifted, 0)):
        assert "shifted by one" in refmap.evaluate(truth, few, class_offset=offset).warnings[0]
    assert ap(truth, shifted, class_offset=1) == ap(truth, results)


def test_dicts_without_ids_follow_the_ground_truths_order():
    found = [
        {"boxes": np.array([[10, 10, 50, 50]]), "labels": [1], "scores": [0.9]},
        {"boxes": np.zeros((0, 4)), "labels": [], "scores": []},
    ]
    assert ap(TRUTH, found) == 0.5
    with pytest.raises(InputError, match="has 1 images"):
        ap(TRUTH, found[:1])
    with pytest.raises(InputError, match="give each dict an image_id"):
        ap(TRUTH | {"images": TRUTH["images"][::-1]}, found)
    with pytest.raises(InputError, match="image 2: image_id is missing"):
        ap(TRUTH, [found[0] | {"image_id": 2}, found[1]])
