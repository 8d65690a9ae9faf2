"""The twelve COCO box metrics, without the compiled dependency."""

from collections import defaultdict

import numpy as np

IOU_THRS = np.linspace(0.5, 0.95, 10)
REC_THRS = np.linspace(0.0, 1.0, 101)
AREAS = [(0, 1e10), (0, 32**2), (32**2, 96**2), (96**2, 1e10)]
MAX_DETS = [1, 10, 100]


def bbox_iou(d, g, crowd):
    w = min(d[0] + d[2], g[0] + g[2]) - max(d[0], g[0])
    h = min(d[1] + d[3], g[1] + g[3]) - max(d[1], g[1])
    if w <= 0 or h <= 0:
        return 0.0
    inter = w * h
    return inter / (d[2] * d[3] if crowd else d[2] * d[3] + g[2] * g[3] - inter)


def match_image(dts, gts, lo, hi):
    """Return a (T, D) array of 1 (hit), 0 (miss) or -1 (ignored), and the number of targets."""
    ignore = [bool(g["iscrowd"]) or not lo <= g["area"] <= hi for g in gts]
    order = sorted(range(len(gts)), key=lambda j: ignore[j])
    ious = [[bbox_iou(d["bbox"], g["bbox"], g["iscrowd"]) for g in gts] for d in dts]
    state = np.zeros((len(IOU_THRS), len(dts)), dtype=int)
    for t, thr in enumerate(IOU_THRS):
        taken = set()
        for i, det in enumerate(dts):
            best, m = thr, -1
            for j in order:
                if j in taken and not gts[j]["iscrowd"]:
                    continue
                if m >= 0 and not ignore[m] and ignore[j]:
                    break
                if ious[i][j] >= best:
                    best, m = ious[i][j], j
            if m >= 0:
                taken.add(m)
                state[t, i] = -1 if ignore[m] else 1
            elif not lo <= det["bbox"][2] * det["bbox"][3] <= hi:
                state[t, i] = -1
    return state, ignore.count(False)


def mean_defined(values):
    values = values[values > -1]
    return float(values.mean()) if values.size else -1.0


def coco_stats(dataset, results):
    """Score a results list against an instances dict. Same order as COCOeval.stats."""
    img_ids = sorted(im["id"] for im in dataset["images"])
    cat_ids = sorted(c["id"] for c in dataset["categories"])
    if not {r["image_id"] for r in results} <= set(img_ids):
        raise ValueError("results do not correspond to this dataset")
    gts, dts = defaultdict(list), defaultdict(list)
    for ann in dataset["annotations"]:
        gts[ann["image_id"], ann["category_id"]].append(ann)
    for res in sorted(results, key=lambda r: -r["score"]):
        dts[res["image_id"], res["category_id"]].append(res)

    ap = -np.ones((len(IOU_THRS), len(cat_ids), len(AREAS), len(MAX_DETS)))
    ar = ap.copy()
    for k, cat in enumerate(cat_ids):
        kept = [dts[i, cat][: MAX_DETS[-1]] for i in img_ids]
        for a, (lo, hi) in enumerate(AREAS):
            matched = [match_image(kept[n], gts[i, cat], lo, hi) for n, i in enumerate(img_ids)]
            npos = sum(n for _, n in matched)
            if npos == 0:
                continue
            for m, cap in enumerate(MAX_DETS):
                scores = np.array([d["score"] for dets in kept for d in dets[:cap]])
                state = np.hstack([s[:, :cap] for s, _ in matched])
                for t, row in enumerate(state[:, np.argsort(-scores, kind="mergesort")]):
                    tp, fp = np.cumsum(row == 1), np.cumsum(row == 0)
                    prec = np.append(tp / (tp + fp + np.spacing(1)), 0.0)
                    prec = np.maximum.accumulate(prec[::-1])[::-1]
                    ap[t, k, a, m] = prec[np.searchsorted(tp / npos, REC_THRS)].mean()
                    ar[t, k, a, m] = np.sum(row == 1) / npos

    parts = [ap[:, :, 0, 2], ap[0, :, 0, 2], ap[5, :, 0, 2]]
    parts += [ap[:, :, a, 2] for a in (1, 2, 3)]
    parts += [ar[:, :, 0, m] for m in (0, 1, 2)]
    parts += [ar[:, :, a, 2] for a in (1, 2, 3)]
    return [mean_defined(p) for p in parts]
