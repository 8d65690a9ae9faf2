"""An adapter around refmap/definition/ alone: none of refmap's readers or defaults take part."""

from dataclasses import replace

from refmap.definition import coco, coco_json, keypoints, masks, voc

SHAPES = {"bbox": None, "segm": "segmentation", "keypoints": "keypoints"}
DEFINED = {
    ("coco", "bbox"): (coco, coco.COCO),
    ("coco", "segm"): (coco, masks.COCO),
    ("coco", "keypoints"): (coco, keypoints.COCO),
    ("voc2007", "bbox"): (voc, voc.VOC2007),
    ("voc2007", "segm"): (voc, masks.VOC2007),
    ("voc2010", "bbox"): (voc, voc.VOC2010),
    ("voc2010", "segm"): (voc, masks.VOC2010),
}


def result_of(case, **changes):
    protocol, settings = DEFINED[case["protocol"], case["iou_type"]]
    chosen = {name: value for name, value in case["settings"].items() if value is not None}
    if "sigmas" in chosen:
        settings = keypoints.with_sigmas(settings, chosen.pop("sigmas"))
    records = coco_json.records(case["ground_truth"], case["detections"], SHAPES[case["iou_type"]])
    return protocol.evaluate(*records, replace(settings, **chosen, **changes))


def evaluate(case, **changes):
    result = result_of(case, **changes)
    listed = [category["id"] for category in case["ground_truth"]["categories"]]
    return result.metrics | {"classes": {id: result.classes.get(id, {}).get("AP") for id in listed}}
