"""Instance segmentation metrics on COCO dicts, using only the RLE routines."""

from collections import defaultdict

import numpy as np
from pycocotools import mask as mask_util

RANGES = {"": (0, 1e10), "s": (0, 32 * 32), "m": (32 * 32, 96 * 96), "l": (96 * 96, 1e10)}
THRESHOLDS = np.linspace(0.5, 0.95, 10)


def to_rle(segm, image):
    h, w = image["height"], image["width"]
    if isinstance(segm, list):
        return mask_util.merge(mask_util.frPyObjects(segm, h, w))
    if isinstance(segm["counts"], list):
        return mask_util.frPyObjects(segm, h, w)
    return segm


def assign(ious, crowd, ignored, threshold):
    """Index of the ground truth that each detection takes, or -1."""
    out = np.full(len(ious), -1)
    free = np.ones(len(crowd), dtype=bool)
    for d, row in enumerate(ious):
        for tier in (~ignored, ignored):
            options = np.flatnonzero(tier & free & (row >= threshold))
            if options.size:
                g = options[np.argsort(row[options], kind="stable")[-1]]
                out[d], free[g] = g, crowd[g]
                break
    return out


def evaluate_masks(gt, results):
    images = {im["id"]: im for im in gt["images"]}
    groups = defaultdict(lambda: ([], []))
    for ann in gt["annotations"]:
        groups[ann["category_id"], ann["image_id"]][0].append(ann)
    for res in results:
        groups[res["category_id"], res["image_id"]][1].append(res)

    rows, n_gt = defaultdict(list), defaultdict(int)
    for (cat, image_id), (anns, dets) in sorted(groups.items()):
        dets = sorted(dets, key=lambda d: -d["score"])[:100]
        g_rles = [to_rle(a["segmentation"], images[image_id]) for a in anns]
        d_rles = [to_rle(d["segmentation"], images[image_id]) for d in dets]
        crowd = np.array([a["iscrowd"] for a in anns], dtype=bool)
        ious = np.zeros((len(dets), len(anns)))
        if dets and anns:
            ious = mask_util.iou(d_rles, g_rles, crowd.astype(np.uint8))
        g_area = np.array([a["area"] for a in anns])
        d_area = [float(mask_util.area(r)) for r in d_rles]
        for size, (lo, hi) in RANGES.items():
            ignored = crowd | (g_area < lo) | (g_area > hi)
            n_gt[size, cat] += int(np.sum(~ignored))
            for t, threshold in enumerate(THRESHOLDS):
                for d, g in enumerate(assign(ious, crowd, ignored, threshold)):
                    counted = not ignored[g] if g >= 0 else lo <= d_area[d] <= hi
                    if counted:
                        rows[size, cat, t].append((dets[d]["score"], d, g >= 0))

    values = defaultdict(list)
    for (size, cat), n in n_gt.items():
        for t in range(len(THRESHOLDS) if n else 0):
            ranked = sorted(rows[size, cat, t], key=lambda r: -r[0])
            tp = np.cumsum([r[2] for r in ranked])
            precision = np.r_[tp / np.arange(1, len(tp) + 1), 0]
            precision = np.maximum.accumulate(precision[::-1])[::-1]
            ap = precision[np.searchsorted(tp / n, np.linspace(0, 1, 101))].mean()
            values["AP" + size].append(ap)
            if size:
                values["AR" + size].append(sum(r[2] for r in ranked) / n)
                continue
            values[f"AP{50 + 5 * t}"].append(ap)
            for cap in (1, 10, 100):
                values[f"AR{cap}"].append(sum(r[2] for r in ranked if r[1] < cap) / n)
    names = ["AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl"]
    return {f"segm/{k}": float(np.mean(values[k])) if values[k] else -1 for k in names}
