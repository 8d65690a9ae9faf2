"""The errors of `refmap report` beside tidecv's: tide_comparison.py GT DT [IOU_TYPE [IOU]]

It needs tidecv, and COCO files. tidecv runs as it is, and again with three listed departures taken
out: its errors are scored with COCO's AP, and it is not given the detections that it ignores.
The exit status is 1 unless refmap then agrees within 1e-12.
"""

import sys
from unittest.mock import patch

from tidecv import TIDE, Data, datasets
from tidecv.ap import ClassedAPDataObject

import refmap
from refmap.definition import coco, shared
from refmap.definition.shared import Outcome


def tide_errors(truth, detections, iou_type, iou):
    """Each kind's count and cost, in the order of refmap's."""
    mode = {"bbox": TIDE.BOX, "segm": TIDE.MASK}[iou_type]
    run = TIDE().evaluate(truth, detections, pos_threshold=iou, mode=mode)
    return [(len(run.error_dict[kind]), cost / 100) for kind, cost in run.fix_main_errors().items()]


def without_ignored(detections):
    """After a run, which marks them."""
    kept = Data(detections.name)
    for row in detections.annotations:
        if row["used"] is not None:
            kept.add_detection(row["image"], row["class"], row["score"], row["bbox"], row["mask"])
    return kept


def coco_ap(classes, rows):
    values = []
    for own in classes.objs.values():
        points = own.data_points
        ranking = sorted(points, key=lambda id: (-points[id][0], rows[id]["image"], id))
        outcomes = [Outcome("TP" if points[id][1] else "FP") for id in ranking]
        if own.num_gt_positives:
            curve = shared.precision_recall_curve(outcomes, own.num_gt_positives)
            values.append(coco.hundred_and_one_point_ap(curve))
    return 100 * shared.mean(values)


def main(gt, dt, iou_type="bbox", iou="0.5"):
    truth, detections = datasets.COCO(gt), datasets.COCOResult(dt)
    as_it_is = tide_errors(truth, detections, iou_type, float(iou))
    kept = without_ignored(detections)
    with patch.object(ClassedAPDataObject, "get_mAP", lambda self: coco_ap(self, kept.annotations)):
        adjusted = tide_errors(truth, kept, iou_type, float(iou))
    report = refmap.make_report(gt, dt, iou_type=iou_type, iou_thresholds=iou, bootstrap=0)
    kinds = report.models[0].errors.kinds
    ours = [(each.count, each.cost) for each in kinds.values()]
    print("| Error | refmap | tidecv, without the departures | tidecv |\n|---|---|---|---|")
    for kind, *row in zip(kinds, ours, adjusted, as_it_is, strict=True):
        print(f"| {kind} |", *(f"{100 * cost:.10f} ({count}) |" for count, cost in row))
    pairs = zip(ours, adjusted, strict=True)
    return any(a[0] != b[0] or abs(a[1] - b[1]) > 1e-12 for a, b in pairs)


if __name__ == "__main__":
    sys.exit(int(main(*sys.argv[1:])))
