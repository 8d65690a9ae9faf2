import json

import pytest
from PIL import Image
from saved_formats import write

import refmap
from refmap import InputError

PIXELS = {"image_id": "a", "bbox": [50, 25, 100, 50], "score": 0.9}  # in an image of 200 × 100


@pytest.fixture
def labels(tmp_path):
    write(tmp_path / "data.yaml", "names: [cat, no, dog]")
    write(tmp_path / "labels/val/a.txt", "1 0.5 0.5 0.5 0.5")
    return tmp_path / "labels/val"


@pytest.fixture
def predictions(tmp_path):
    return write(tmp_path / "predict/labels/a.txt", "1 0.5 0.5 0.5 0.5 0.9").parent


def test_without_sizes_the_size_metrics_are_undefined_and_the_extra_pixel_is_refused(
    labels, predictions
):
    result = refmap.evaluate(labels, predictions)
    assert (result.classes["no"]["AP"], result.metrics["APs"], result.warnings) == (1, None, [])
    assert "normalised" in result.undefined["APs"]
    with pytest.raises(InputError, match="extra pixel"):
        refmap.evaluate(labels, predictions, "voc2010")
    assert (
        refmap.evaluate(labels, predictions, "voc2010", coordinates="continuous").metrics["AP"] == 1
    )


def test_an_image_with_no_label_file_is_background(labels, predictions):
    write(predictions / "b.txt", "1 0.5 0.5 0.5 0.5 0.95")
    result = refmap.evaluate(labels, predictions)
    assert (result.metrics["AP"], result.warnings) == (0.5, [])


def test_a_polygon_is_the_box_around_it(labels, predictions):
    write(labels / "a.txt", "1 0.25 0.5 0.5 0.25 0.75 0.75\n0 0.1 0.1 0.1 0.1")
    assert refmap.evaluate(labels, predictions).classes["no"]["AP"] == 1


def test_a_pose_needs_its_description(labels, predictions, tmp_path):
    write(labels / "a.txt", "1 0.5 0.5 0.5 0.5 0.1 0.1 2 0.2 0.2 2")
    with pytest.raises(InputError, match=r"a\.txt, line 1"):
        refmap.evaluate(labels, predictions)
    write(tmp_path / "data.yaml", "names: [cat, dog]\nkpt_shape: [2, 3]")
    assert refmap.evaluate(labels, predictions).metrics["AP"] == 1


def test_rows_that_could_be_poses_or_polygons_are_not_guessed(labels, tmp_path):
    row = "1 0.5 0.5 0.5 0.5 0.4 0.4 0.6 0.6 0.9"
    predictions = write(tmp_path / "runs/pose/predict/labels/a.txt", row).parent
    with pytest.raises(InputError, match="polygons, or boxes followed by keypoints"):
        refmap.evaluate(labels, predictions)
    write(predictions / "data.yaml", "kpt_shape: [2, 2]")
    assert refmap.evaluate(labels, predictions).metrics["AP"] == 1


@pytest.mark.parametrize(("stored", "orientation"), [((200, 100), 1), ((100, 200), 6)])
def test_sizes_come_from_the_upright_images(labels, tmp_path, stored, orientation):
    found = [PIXELS | {"category_id": 1}]
    with pytest.raises(InputError, match="--image-sizes"):
        refmap.evaluate(labels, found, class_offset=0)
    (tmp_path / "images/val").mkdir(parents=True)
    exif = Image.Exif()
    exif[274] = orientation
    Image.new("L", stored).save(tmp_path / "images/val/a.JPG", exif=exif)
    assert refmap.evaluate(labels, found, class_offset=0).metrics["APm"] == 1


@pytest.mark.parametrize(("ids", "offset"), [([1, 0], None), ([2, 3], None), ([2], 1), ([1], 0)])
def test_ultralytics_counts_from_0_or_1(labels, tmp_path, ids, offset):
    path = write(tmp_path / "p.json", json.dumps([PIXELS | {"category_id": each} for each in ids]))
    result = refmap.evaluate(labels, path, image_sizes="200x100", class_offset=offset)
    assert result.metrics["AP"] == 1


def test_ultralytics_ids_that_fit_both_ways_are_refused(labels):
    with pytest.raises(InputError, match="from 0 or from 1"):
        refmap.evaluate(labels, [PIXELS | {"category_id": 2}], image_sizes=(200, 100))


def test_class_indices_are_not_taken_for_coco_ids(example, examples):
    with pytest.raises(InputError, match="--class-names"):
        refmap.evaluate(example[0], examples / "yolo/predictions", dt_layout="yolo")
