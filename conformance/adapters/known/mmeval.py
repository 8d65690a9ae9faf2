"""mmeval's VOCMeanAP, with its default coordinates, its COCODetection and its OIDMeanAP."""

from __future__ import annotations

from typing import Any

import numpy as np
from mmeval import COCODetection, OIDMeanAP, VOCMeanAP

from ..standalone.groups import mask_codec, run_lengths
from ..standalone.images import Image
from ..standalone.views import CaseViews
from . import arrays
from .offers import VOC, offering, unless_minus_one, unless_nan

ONE_BATCH = "it reads the whole ground truth once, when it is made"
KEYS = {"AP": "mAP", **{f"AP{each}": f"mAP_{each}" for each in (50, 75, "s", "m", "l")}}


class Metric:
    def __init__(self, case: CaseViews) -> None:
        kinds: dict[str, Any] = {"coco": Coco, "openimages": OpenImages}
        self.inner = kinds.get(case["protocol"], Voc)(case)

    def update(self, batch: CaseViews) -> None:
        self.inner.update(batch)

    def compute(self) -> Any:
        return self.inner.compute()

    def reset(self) -> None:
        self.inner.reset()


class Coco:
    def __init__(self, case: CaseViews) -> None:
        self.changed = offering(case, "coco", "bbox segm", "iou_thresholds")
        self.iou_type = case["iou_type"]
        self.metric: Any = None
        mask_codec()  # the metric is built on pycocotools

    def update(self, batch: CaseViews) -> None:
        if self.metric is not None:
            raise NotImplementedError(ONE_BATCH)
        categories = batch["ground_truth"]["categories"]
        categories.sort(key=lambda each: each["id"])  # labels index this list
        self.metric = COCODetection(
            ann_file=batch.coco_files().ground_truth,
            metric=self.iou_type,
            iou_thrs=list(map(float, self.changed["iou_thresholds"])) if self.changed else None,
            print_results=False,
            dataset_meta={"classes": [each["name"] for each in categories]},
        )
        for image in batch.images():
            found = {**found_in(image), "img_id": image.id}
            if self.iou_type == "segm":
                found["masks"] = [run_lengths(row, image) for row in image.detections.rows]
                if not image.detections.boxes:  # it needs boxes, and drops them to score masks
                    found["bboxes"] = np.zeros((len(found["masks"]), 4))
            self.metric.add_predictions([found])

    def compute(self) -> dict[str, Any]:
        result = self.metric.compute()
        keys = {name: f"{self.iou_type}_{key}" for name, key in KEYS.items()}
        return {name: unless_minus_one(result[key]) for name, key in keys.items()}

    def reset(self) -> None:
        raise NotImplementedError(ONE_BATCH)


class Voc:
    def __init__(self, case: CaseViews, **options: Any) -> None:
        offering(case, VOC, "bbox", "iou_thresholds")
        self.metric = VOCMeanAP(
            iou_thrs=[float(each) for each in case["settings"]["iou_thresholds"]],
            num_classes=len(case.class_ids),
            eval_mode="11points" if case["protocol"] == "voc2007" else "area",
            nproc=1,
            **options,
        )

    def update(self, batch: CaseViews) -> None:
        images = batch.images()
        self.metric.add(list(map(found_in, images)), list(map(target_in, images)))

    def compute(self) -> dict[str, Any]:
        return {"AP": unless_nan(self.metric.compute()["mAP"])}

    def reset(self) -> None:
        self.metric.reset()


class OpenImages(Voc):
    """The ground truth is expanded already, so each class is related only to itself."""

    def __init__(self, case: CaseViews) -> None:
        offering(case, "openimages", "bbox")
        count = len(case.class_ids)
        self.metric = OIDMeanAP(num_classes=count, class_relation_matrix=np.eye(count), nproc=1)

    def update(self, batch: CaseViews) -> None:
        for image in batch.images():
            held = image.objects
            instances = [
                {"bbox": box, "bbox_label": held.labels[at], "is_group_of": held.crowd[at]}
                for at, box in enumerate(held.boxes)
            ]
            labels = np.array(image.negative + image.positive, dtype=int)
            self.metric.add(
                [found_in(image)], [{"instances": instances, "image_level_labels": labels}]
            )


def found_in(image: Image) -> dict[str, Any]:
    return {
        "bboxes": arrays.boxes(image.detections),
        "labels": arrays.labels(image.detections),
        "scores": np.array(image.detections.scores, dtype=float),
    }


def target_in(image: Image) -> dict[str, Any]:
    boxes, labels = arrays.boxes(image.objects), arrays.labels(image.objects)
    is_difficult = np.array(image.objects.difficult, dtype=bool)
    return {
        "bboxes": boxes[~is_difficult],
        "labels": labels[~is_difficult],
        "bboxes_ignore": boxes[is_difficult],
        "labels_ignore": labels[is_difficult],
    }
