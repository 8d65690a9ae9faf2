"""COCO keypoint evaluation (OKS)."""

from collections import OrderedDict, defaultdict

import numpy as np

COCO_SIGMAS = np.array([26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89]) / 1e3
SCALES = {"all": (0, 1e10), "M": (32**2, 96**2), "L": (96**2, 1e10)}


def compute_oks(det, ann, sigmas):
    d = np.reshape(det["keypoints"], (-1, 3))[:, :2].astype(float)
    g = np.reshape(ann["keypoints"], (-1, 3))
    labelled = g[:, 2] > 0
    if labelled.any():
        delta, sigmas = (d - g[:, :2])[labelled], sigmas[labelled]
    else:
        # nothing is labelled: measure the distance to the enlarged box
        corner, extent = np.array(ann["bbox"][:2]), np.array(ann["bbox"][2:])
        delta = d - np.clip(d, corner - extent, corner + 2 * extent)
    e = (delta**2).sum(axis=1) / (2 * sigmas) ** 2 / (ann["area"] + np.spacing(1)) / 2
    return np.exp(-e).mean()


def pose_area(det):
    xs, ys = det["keypoints"][0::3], det["keypoints"][1::3]
    return (max(xs) - min(xs)) * (max(ys) - min(ys))


def match(dets, anns, oks, thr, lo, hi):
    skip = [a["iscrowd"] or a["num_keypoints"] == 0 or not lo <= a["area"] <= hi for a in anns]
    done, out = set(), []
    for i, det in enumerate(dets):
        found = [(not skip[j], v, j) for j, v in enumerate(oks[i]) if v >= thr and j not in done]
        if not found:
            if lo <= pose_area(det) <= hi:
                out.append((det["score"], 0))
            continue
        real, _, j = max(found)
        if not anns[j]["iscrowd"]:
            done.add(j)
        if real:
            out.append((det["score"], 1))
    return out, len(anns) - sum(skip)


def evaluate_keypoints(coco_gt, coco_dt, sigmas=None, max_dets=20):
    """Return the ten usual numbers by name, with -1 where there is nobody to find."""
    sigmas = COCO_SIGMAS if sigmas is None else np.asarray(sigmas)
    anns, dets = defaultdict(list), defaultdict(list)
    for ann in coco_gt["annotations"]:
        anns[ann["category_id"], ann["image_id"]].append(ann)
    for det in coco_dt:
        dets[det["category_id"], det["image_id"]].append(det)

    stats = {scale: [] for scale in SCALES}
    for category in coco_gt["categories"]:
        cells = []
        for image_id in sorted(im["id"] for im in coco_gt["images"]):
            key = category["id"], image_id
            top = sorted(dets[key], key=lambda d: -d["score"])[:max_dets]
            oks = [[compute_oks(d, a, sigmas) for a in anns[key]] for d in top]
            cells.append((top, anns[key], oks))
        for scale, bounds in SCALES.items():
            for thr in np.linspace(0.5, 0.95, 10):
                matches = [match(*cell, thr, *bounds) for cell in cells]
                people = sum(n for _, n in matches)
                if people == 0:
                    break
                flat = sorted((m for out, _ in matches for m in out), key=lambda m: -m[0])
                tp = np.cumsum([m[1] for m in flat])
                pr, rc = tp / np.arange(1, tp.size + 1), tp / people
                ap = np.mean([pr[rc >= r].max(initial=0) for r in np.linspace(0, 1, 101)])
                stats[scale].append((ap, rc.max(initial=0)))

    table = OrderedDict()
    for col, name in enumerate(("AP", "AR")):
        by = {s: np.reshape(v, (-1, 10, 2))[..., col] for s, v in stats.items()}
        picks = {"": by["all"], " .5": by["all"][:, 0], " .75": by["all"][:, 5]}
        picks.update({" (M)": by["M"], " (L)": by["L"]})
        for suffix, v in picks.items():
            table[name + suffix] = float(v.mean()) if v.size else -1.0
    return table
