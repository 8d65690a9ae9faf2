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


BOX_ROW = "0 0.5 0.5 0.5 0.5"
NAMED = [["a", "cat", 0.9, *PIXELS["bbox"]]]


@pytest.mark.parametrize(
    ("folder", "pictures", "names", "text"),
    [
        ("labels", "images", "classes.txt", "cat"),
        ("obj_train_data", "obj_train_data", "obj.names", "cat"),
        ("valid", "valid", "valid/_darknet.labels", "cat"),
        ("valid/labels", "valid/images", "data.yaml", "names: [cat]"),
        ("valid/labels", "valid/images", "pets.yml", "val: ../valid/images\nnames: [cat]"),
        ("labels/val", "images/val", "pets.yaml", "names: {0: cat}"),
    ],
)
def test_the_layouts_that_tools_export(folder, pictures, names, text, tmp_path):
    write(tmp_path / folder / "a.txt", BOX_ROW)
    write(tmp_path / names, text)
    write(tmp_path / "args.yaml", "epochs: 3")
    (tmp_path / pictures).mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif[274] = 6
    Image.new("L", (100, 200)).save(tmp_path / pictures / "a.png", exif=exif)
    assert refmap.evaluate(tmp_path / folder, NAMED, dt_layout="xywh").metrics["AP"] == 1


def test_two_descriptions_that_differ_need_a_choice(tmp_path):
    labels = write(tmp_path / "labels/a.txt", BOX_ROW).parent
    chosen, _ = (write(tmp_path / f"{name}.yaml", f"names: [{name}]") for name in ("cat", "dog"))
    with pytest.raises(InputError, match="describe the data set differently"):
        refmap.evaluate(labels, [])
    assert list(refmap.evaluate(labels, [], class_names=chosen).classes) == ["cat"]


def test_subfolders_are_read_but_not_splits_or_copies(labels, predictions):
    write(labels / "night/b.txt", "1 0.5 0.5 0.5 0.5")
    write(predictions / "b.txt", "1 0.5 0.5 0.5 0.5 0.9")
    result = refmap.evaluate(labels, predictions)
    assert (result.metrics["AP"], result.inputs.dataset.images.names) == (1, ("a", "night/b"))
    with pytest.raises(InputError, match=r"themselves, such as .*val"):
        refmap.evaluate(labels.parent, predictions)
    write(labels / "old/a.txt", "1 0.5 0.5 0.5 0.5")
    with pytest.raises(InputError, match="in a subfolder"):
        refmap.evaluate(labels, predictions)


def test_a_track_id_is_not_a_confidence(labels, predictions):
    write(labels / "a.txt", "1 0.5 0.5 0.5 0.5 7")
    write(predictions / "a.txt", "1 0.5 0.5 0.5 0.5 0.9 1\n1 0.1 0.1 0.1 0.1 0.5 2")
    assert refmap.evaluate(labels, predictions).metrics["AP"] == 1
    write(predictions / "a.txt", "1 0.5 0.5 0.5 0.5 1\n1 0.1 0.1 0.1 0.1 2")
    with pytest.raises(InputError, match=r"line 2: .*track ids.*save_conf"):
        refmap.evaluate(labels, predictions)
    assert refmap.evaluate(labels, predictions, confidence="last").metrics["AP"] == 0.5


def test_rotated_rows_are_refused_and_upright_ones_are_boxes(labels, predictions):
    write(labels / "a.txt", "1 0.25 0.25 0.75 0.25 0.75 0.75 0.25 0.75")
    assert refmap.evaluate(labels, predictions).metrics["AP"] == 1
    write(labels / "a.txt", "1 0.25 0.35 0.35 0.25 0.75 0.65 0.65 0.75")
    with pytest.raises(InputError, match="rotated"):
        refmap.evaluate(labels, predictions)
    assert refmap.evaluate(labels, predictions, as_given=True).metrics["AP"] == 1


def test_polygons_as_masks(labels, predictions):
    write(labels / "a.txt", "1 0 0 0.5 0 0.5 0.5 0 0.5")
    write(predictions / "a.txt", "1 0 0 0.5 0 0.5 0.36 0 0.36 0.9")
    with pytest.raises(InputError, match="--image-sizes"):
        refmap.evaluate(labels, predictions, iou_type="segm")
    result = refmap.evaluate(labels, predictions, iou_type="segm", image_sizes="200x100")
    assert result.metrics["APm"] == 0.5  # an IoU of 36/50 passes five thresholds


@pytest.mark.parametrize(("numbers", "seen", "sure"), [(3, " 2", " 0.9"), (2, "", "")])
def test_poses_by_oks_with_the_data_sets_own_sigmas(numbers, seen, sure, labels, predictions):
    described = f"names: [cat, dog]\nkpt_shape: [2, {numbers}]\nkpt_oks_sigmas: [0.1, 0.2]"
    write(labels.parents[1] / "data.yaml", described)
    write(labels / "a.txt", f"1 0.5 0.5 0.5 0.5 0.4 0.4{seen} 0.6 0.6{seen}")
    write(predictions / "a.txt", f"1 0.5 0.5 0.5 0.5 0.5 0.4{sure} 0.6 0.6{sure} 0.9")
    points = [[50, 40, 1][:numbers], [60, 60, 1][:numbers]]
    listed = [PIXELS | {"category_id": 2, "keypoints": [*points[0], *points[1]]}]
    for found in (predictions, listed, write(predictions.parent / "p.json", json.dumps(listed))):
        result = refmap.evaluate(labels, found, iou_type="keypoints", image_sizes="100x100")
        assert result.metrics["AP"] == 0.7  # one point is 10 off in a box of 50²: (exp(−1/2) + 1)/2


def test_poses_of_three_numbers_a_point_show_themselves(labels, predictions):
    pose = "1 0.5 0.5 0.5 0.5 0.4 0.4 0.95 0.6 0.6 0.95 0.4 0.6 0.95"
    write(predictions / "a.txt", f"{pose} 0.9")
    assert refmap.evaluate(labels, predictions).metrics["AP"] == 1
    write(predictions / "a.txt", pose)
    with pytest.raises(InputError, match="poses of 3 points, with no confidence"):
        refmap.evaluate(labels, predictions, dt_layout="yolo")


def test_on_coco_ultralytics_writes_the_91_ids(tmp_path):
    labels = write(tmp_path / "labels/a.txt", "79 0.5 0.5 0.5 0.5").parent
    names = ["person", *(f"class {at}" for at in range(1, 80))]
    found = [PIXELS | {"category_id": 90}]
    for options in ({"class_names": names}, {"class_map": "coco91-to-80"}):
        assert refmap.evaluate(labels, found, image_sizes="200x100", **options).metrics["AP"] == 1


def test_identify_and_certify_use_the_data_sets_own_sigmas(labels, predictions):
    from refmap_conformance import identify
    from refmap_conformance.certification.measuring import users_data
    from refmap_conformance.suite.scope import checked_scope

    described = "names: [cat, dog]\nkpt_shape: [2, 3]\nkpt_oks_sigmas: [0.1, 0.2]"
    write(labels.parents[1] / "data.yaml", described)
    write(labels / "a.txt", "1 0.5 0.5 0.5 0.5 0.4 0.4 2 0.6 0.6 2")
    write(predictions / "a.txt", "1 0.5 0.5 0.5 0.5 0.5 0.4 0.9 0.6 0.6 0.9 0.9")
    found = identify(labels, predictions, "AP=0.700", iou_type="keypoints", image_sizes="100x100")
    assert found.fits[0].kind == "official"
    options = {"iou_type": "keypoints", "image_sizes": "100x100", "sigmas": [9, 9]}
    assert identify(labels, predictions, "AP=1.000", **options).gaps[0].official == 1
    scope = checked_scope("coco", iou_type="keypoints")
    data, _ = users_data(labels, predictions, scope, None, image_sizes="100x100")
    assert data["settings"]["sigmas"] == [0.1, 0.2]
