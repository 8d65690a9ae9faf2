from types import SimpleNamespace

import numpy as np
import pytest

import refmap


class Tensor:
    """Like torch's, when it tracks gradients or has a type that numpy lacks."""

    def __init__(self, values):
        self.values = np.array(values)
        self.ndim = self.values.ndim

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("cannot call numpy() on this tensor")

    def detach(self):
        return self

    def tolist(self):
        return self.values.tolist()


@pytest.mark.parametrize("wrap", [list, np.array, Tensor])
def test_a_dict_for_each_image(wrap):
    boxes = wrap([[10, 10, 50, 50], [100, 100, 300, 300]])
    truth = {"image_id": wrap([7]), "boxes": boxes, "labels": wrap([1, 1]), "iscrowd": wrap([0, 1])}
    found = {
        "boxes": wrap([[110, 110, 150, 150], [0, 0, 5, 5], [10, 10, 50, 50]]),
        "labels": wrap([1, 1, 1]),
        "scores": wrap([0.9, 0.8, 0.7]),
    }
    # The first lies in the crowd, the second is false, and the third finds the one object.
    assert refmap.evaluate([truth], [found]).metrics["AP"] == 0.5


def test_arrays_are_left_unchanged():
    truth, found = np.array([[0, 0, 10, 10, 50, 50.0]]), np.array([[0, 0, 0.9, 10, 10, 50, 50]])
    truth.flags.writeable = found.flags.writeable = False
    assert refmap.evaluate(truth, found, gt_layout="xyxy", dt_layout="xyxy").metrics["AP"] == 1


def test_ground_truth_rows_may_have_a_score_but_not_a_flag():
    found = [[0, 0, 0.9, 10, 10, 50, 50]]
    assert refmap.evaluate(found, found, gt_layout="xywh", dt_layout="xywh").metrics["AP"] == 1
    with pytest.raises(refmap.InputError, match="third is not a score"):
        refmap.evaluate([[0, 0, 10, 10, 50, 50, 1]], found, gt_layout="xywh", dt_layout="xywh")


@pytest.mark.parametrize("kind", ["pandas", "pandas, nullable", "polars"])
def test_a_frame_is_read_by_its_column_names(kind):
    def frame(**columns):
        made = pytest.importorskip(kind.split(",")[0]).DataFrame(columns)
        return made.convert_dtypes() if "nullable" in kind else made

    box = {"w": 40, "h": 30, "x": 1, "y": 2}
    truth = frame(
        label=["cat", "cat", None],
        **{name: [value, value, None] for name, value in box.items()},
        image=["a", "b", "has no objects"],
        iscrowd=[None, 1, None],
        area=[None, 7.5, None],
    )
    found = frame(label=["cat"], **{name: [box[name]] for name in box}, image=["a"], conf=[0.5])
    dataset = refmap.evaluate(truth, found).inputs.dataset
    assert dataset.detections.box.tolist() == [[1, 2, 40, 30]]
    assert dataset.images.names == ("a", "b", "has no objects")
    assert dataset.objects.is_crowd.tolist() == [False, True]
    assert dataset.objects.area.tolist() == [1200, 7.5]


def test_an_objects_area_is_as_stated_and_a_detections_is_its_boxes():
    row = {"image_id": np.int64(1), "category_id": 1.0, "bbox": np.float32([0, 0, 4, 5]), "area": 7}
    dataset = refmap.evaluate({"annotations": [row]}, [row | {"score": 1}]).inputs.dataset
    assert (dataset.objects.area.tolist(), dataset.detections.area.tolist()) == ([7], [20])


@pytest.mark.parametrize(
    ("mark", "protocol", "warning"),
    [("iscrowd", "voc2010", "VOC has no crowds"), ("difficult", "coco", "COCO has no difficult")],
)
def test_a_mark_from_the_other_protocol(mark, protocol, warning):
    truth = {"annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 4, 5], mark: 1}]}
    assert warning in refmap.evaluate(truth, [], protocol).warnings[0]


HIT, MISS, PADDING = [10, 10, 50, 50], [70, 70, 90, 90], [-1] * 4
TWO_IMAGES = [{"boxes": [HIT], "labels": [1]}, {"boxes": [], "labels": []}]


def supervision(xyxy, class_id, confidence=None, **data):
    """With the fields of its Detections."""
    xyxy = np.reshape(xyxy, (-1, 4))
    return SimpleNamespace(
        xyxy=xyxy, mask=None, class_id=class_id, confidence=confidence, data=data
    )


@pytest.mark.parametrize(
    "found",
    [
        [supervision([HIT], np.array([1]), [0.5]), supervision([MISS], np.array([1]), [0.9])],
        [
            {"pred_instances": {"bboxes": Tensor([box]), "labels": [1], "scores": [score]}}
            for box, score in ((HIT, 0.5), (MISS, 0.9))
        ],
        *(
            {
                "boxes": wrap([[HIT, PADDING], [MISS, PADDING]]),
                "classes": wrap([[1, -1], [1, -1]]),
                "confidence": wrap([[0.5, -1], [0.9, -1]]),
            }
            for wrap in (list, np.array)
        ),
        [
            {
                "boxes": [[box, MISS]],
                "labels": [[1, 1]],
                "scores": [[score, 1]],
                "num_detections": [1],
            }
            for box, score in ((HIT, 0.5), (MISS, 0.9))
        ],
    ],
    ids=["supervision", "mmdetection", "keras, lists", "keras, arrays", "batches with counts"],
)
def test_other_frameworks_forms(found):
    result = refmap.evaluate(TWO_IMAGES, found)
    assert (result.metrics["AP"], result.inputs.counts()["detections"]) == (0.5, 2)
    with pytest.raises(refmap.InputError, match="swapped"):
        refmap.evaluate(found, TWO_IMAGES)


def test_mmdetections_samples_hold_both_sides_and_keep_crowds_apart():
    sample = SimpleNamespace(
        img_id=7,
        gt_instances=SimpleNamespace(bboxes=SimpleNamespace(tensor=np.array([HIT])), labels=[0]),
        ignored_instances={"bboxes": np.array([[60, 60, 99, 99]]), "labels": np.array([0])},
        pred_instances={"bboxes": [MISS, HIT], "labels": [0, 0], "scores": [0.9, 0.5]},
    )
    assert refmap.evaluate([sample], [sample]).metrics["AP"] == 1


def test_supervisions_names_come_before_its_numbers_and_it_may_have_no_class():
    truth = supervision([HIT], [3], class_name=np.array(["cat"]))
    assert (
        refmap.evaluate(truth, supervision([HIT], [0], [1], class_name=["cat"])).metrics["AP"] == 1
    )
    unlabelled = supervision([HIT], None, [1])
    with pytest.raises(refmap.InputError, match="--class-agnostic"):
        refmap.evaluate(truth, unlabelled)
    assert refmap.evaluate(truth, unlabelled, class_agnostic=True).metrics["AP"] == 1


def test_masks_that_pycocotools_has_loaded_are_sized_by_their_pixels():
    from pycocotools.coco import COCO

    square, corner = [0, 0, 10, 0, 10, 10, 0, 10], [20, 20, 90, 20, 90, 22, 22, 22, 22, 90, 20, 90]
    row = {"image_id": 1, "category_id": 1}
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": 1, "width": 100, "height": 100}],
        "categories": [{"id": 1}],
        "annotations": [row | {"id": 1, "segmentation": [square]}],
    }
    truth.createIndex()
    masks = [truth.annToRLE(row | {"segmentation": [each]}) for each in (square, corner)]
    found = truth.loadRes([row | {"segmentation": m, "score": n} for n, m in enumerate(masks)])
    # The false positive comes first. It is small by its pixels, though not by the box around them.
    assert refmap.evaluate(truth, found, iou_type="segm").metrics["APs"] == 0.5


def test_an_images_oriented_boxes_may_be_rows_of_four_corners():
    square = np.array([[0, 5], [5, 0], [10, 5], [5, 10]])
    image = {"boxes": np.array([square, square + 50]), "labels": [1, 1], "scores": [0.9, 0.8]}
    assert refmap.evaluate([image], [image], iou_type="obb").metrics["AP"] == 1
