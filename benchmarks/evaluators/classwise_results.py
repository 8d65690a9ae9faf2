import numpy as np


def bbox_overlaps(bboxes1, bboxes2, mode="iou"):
    """Overlaps of (n, 4) and (k, 4) corner boxes; "iof" divides by the first box only."""
    out = np.zeros((len(bboxes1), len(bboxes2)))
    area1 = (bboxes1[:, 2] - bboxes1[:, 0]) * (bboxes1[:, 3] - bboxes1[:, 1])
    area2 = (bboxes2[:, 2] - bboxes2[:, 0]) * (bboxes2[:, 3] - bboxes2[:, 1])
    for i, box in enumerate(bboxes1):
        w = np.minimum(box[2], bboxes2[:, 2]) - np.maximum(box[0], bboxes2[:, 0])
        h = np.minimum(box[3], bboxes2[:, 3]) - np.maximum(box[1], bboxes2[:, 1])
        overlap = np.maximum(w, 0) * np.maximum(h, 0)
        base = area1[i] + area2 - overlap if mode == "iou" else area1[i]
        out[i] = overlap / np.maximum(base, 1e-16)
    return out


def tpfp(dets, gts, gts_ignore, iou_thr):
    """Mark score-sorted detections of one image and class."""
    tp, fp = np.zeros(len(dets)), np.zeros(len(dets))
    ious = bbox_overlaps(dets[:, :4], gts)
    iofs = bbox_overlaps(dets[:, :4], gts_ignore, mode="iof")
    covered = np.zeros(len(gts), dtype=bool)
    for i in range(len(dets)):
        matched, best = -1, iou_thr
        for j in np.flatnonzero(~covered):
            if ious[i, j] >= best:
                matched, best = j, ious[i, j]
        if matched > -1:
            covered[matched] = True
            tp[i] = 1
        elif not (iofs[i] >= iou_thr).any():
            fp[i] = 1
    return tp, fp


def eval_map(det_results, annotations, iou_thrs=(0.5,), max_dets=100):
    """Evaluate COCO-style AP and AR.

    Args:
        det_results (list[list[ndarray]]): [image][class] arrays of x1, y1, x2, y2, score.
        annotations (list[dict]): bboxes, labels, bboxes_ignore and labels_ignore (crowds).

    Returns:
        tuple: mean AP, mean AR and a list of per-class dicts.
    """
    assert len(det_results) == len(annotations)
    num_classes = len(det_results[0]) if det_results else 0
    summary = []
    for c in range(num_classes):
        dets = [r[c][np.argsort(-r[c][:, 4], kind="stable")[:max_dets]] for r in det_results]
        gts = [a["bboxes"][a["labels"] == c] for a in annotations]
        crowds = [a["bboxes_ignore"][a["labels_ignore"] == c] for a in annotations]
        num_gts = sum(len(g) for g in gts)
        if num_gts == 0:
            summary.append({"num_gts": 0, "ap": np.nan, "recall": np.nan})
            continue
        sort_inds = np.argsort(-np.vstack(dets)[:, 4], kind="stable")
        aps, recalls = [], []
        for thr in np.minimum(iou_thrs, 1 - 1e-10):
            marks = [tpfp(*args, thr) for args in zip(dets, gts, crowds, strict=True)]
            tp = np.cumsum(np.hstack([m[0] for m in marks])[sort_inds])
            fp = np.cumsum(np.hstack([m[1] for m in marks])[sort_inds])
            rec = tp / num_gts
            prec = tp / np.maximum(tp + fp, 1e-16)
            for i in range(len(prec) - 1, 0, -1):
                prec[i - 1] = max(prec[i - 1], prec[i])
            inds = np.searchsorted(rec, np.linspace(0, 1, 101))
            aps.append(prec[inds[inds < len(prec)]].sum() / len(inds))
            recalls.append(rec[-1] if len(rec) else 0.0)
        summary.append({"num_gts": num_gts, "ap": np.mean(aps), "recall": np.mean(recalls)})
    present = [s for s in summary if s["num_gts"] > 0]
    if not present:
        return np.nan, np.nan, summary
    return np.mean([s["ap"] for s in present]), np.mean([s["recall"] for s in present]), summary
