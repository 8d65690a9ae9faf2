"""Column-oriented COCO evaluation: all thresholds and size ranges are matched at once."""

import numpy as np

LO = np.array([0.0, 0.0, 32.0**2, 96.0**2])[:, None]
HI = np.array([1e10, 32.0**2, 96.0**2, 1e10])[:, None]


def _iou(d, g, crowd):
    far = np.minimum((d[:2] + d[2:]), g[:, :2] + g[:, 2:])
    inter = np.maximum(far - np.maximum(d[:2], g[:, :2]), 0).prod(-1)
    union = np.where(crowd, d[2] * d[3], d[2] * d[3] + g[:, 2] * g[:, 3] - inter)
    return inter / np.where(union > 0, union, 1)


def evaluate_columns(gt, dt, iou_thrs=None, max_dets=(1, 10, 100)):
    """gt: columns image, category, xywh, area, crowd. dt: columns image, category, xywh, score.

    Returns ap[size, threshold, category], ar[cap, size, threshold, category] and the category
    ids. Sizes are all, small, medium, large. Cells without ground truth are NaN.
    """
    thrs = np.linspace(0.5, 0.95, 10) if iou_thrs is None else np.minimum(iou_thrs, 1 - 1e-10)
    g_img, g_cat = np.asarray(gt["image"], np.int64), np.asarray(gt["category"], np.int64)
    d_img, d_cat = np.asarray(dt["image"], np.int64), np.asarray(dt["category"], np.int64)
    g_box = np.asarray(gt["xywh"], float).reshape(-1, 4)
    d_box = np.asarray(dt["xywh"], float).reshape(-1, 4)
    score = np.asarray(dt["score"], float)
    crowd, g_area = np.asarray(gt["crowd"], bool), np.asarray(gt["area"], float)
    if not (np.isfinite(score).all() and np.isfinite(d_box).all()):
        raise ValueError("non-finite detections")

    d_area = d_box[:, 2] * d_box[:, 3]
    g_ok = ~crowd & (g_area >= LO) & (g_area <= HI)
    d_ok = (d_area >= LO) & (d_area <= HI)
    tp = np.zeros((4, len(thrs), len(score)), bool)
    fp = np.repeat(d_ok[:, None], len(thrs), axis=1)
    busy = np.zeros((4, len(thrs), len(g_img)), bool)
    rank = np.zeros(len(score), np.int64)

    previous, position = None, 0
    for i in np.lexsort((-score, d_cat, d_img)):
        group = (d_img[i], d_cat[i])
        position = position + 1 if group == previous else 0
        previous, rank[i] = group, position
        js = np.flatnonzero((g_img == d_img[i]) & (g_cat == d_cat[i]))[::-1]
        if position >= max(max_dets) or not js.size:
            continue
        iou = _iou(d_box[i], g_box[js], crowd[js])
        able = (iou >= thrs[:, None]) & ~busy[:, :, js]
        regular = able & g_ok[:, None, js]
        able = np.where(regular.any(-1, keepdims=True), regular, able)
        a, t = np.nonzero(able.any(-1))
        j = js[np.where(able, iou, -1).argmax(-1)[a, t]]
        busy[a, t, j] = ~crowd[j]
        tp[a, t, i] = g_ok[a, j]
        fp[a, t, i] = False

    cats = np.unique(g_cat)
    ap = np.full((4, len(thrs), len(cats)), np.nan)
    ar = np.full((len(max_dets), *ap.shape), np.nan)
    ranking = np.lexsort((d_img, -score))
    for k, cat in enumerate(cats):
        sel = ranking[(d_cat[ranking] == cat) & (rank[ranking] < max(max_dets))]
        n_gt = g_ok[:, g_cat == cat].sum(1)
        for a in np.flatnonzero(n_gt):
            for m, cap in enumerate(max_dets):
                ar[m, a, :, k] = tp[a][:, sel[rank[sel] < cap]].sum(1) / n_gt[a]
            ctp = tp[a][:, sel].cumsum(1, dtype=np.int64)
            cfp = fp[a][:, sel].cumsum(1, dtype=np.int64)
            pr = np.pad(ctp / np.maximum(ctp + cfp, 1), ((0, 0), (0, 1)))
            pr = np.maximum.accumulate(pr[:, ::-1], axis=1)[:, ::-1]
            for t in range(len(thrs)):
                ap[a, t, k] = pr[t, (ctp[t] / n_gt[a]).searchsorted(np.linspace(0, 1, 101))].mean()
    return ap, ar, cats
