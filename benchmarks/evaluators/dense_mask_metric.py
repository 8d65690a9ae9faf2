from collections import defaultdict

import numpy as np


def mask_iou(pred, gt, crowd):
    """(N, H, W) and (M, H, W) binary masks -> (N, M)."""
    out = np.zeros((len(pred), len(gt)))
    pred_px = pred.sum(axis=(1, 2))
    for j, target in enumerate(gt):
        inter = pred[:, target].sum(axis=1)
        union = pred_px if crowd[j] else pred_px + target.sum() - inter
        out[:, j] = inter / np.maximum(union, 1)
    return out


class MaskAP:
    def __init__(self, iou_thresholds=None, top_k=100):
        if iou_thresholds is None:
            iou_thresholds = np.linspace(0.5, 0.95, 10)
        self.iou_thresholds = list(iou_thresholds)
        self.top_k = top_k
        self.points = defaultdict(list)
        self.num_gt = defaultdict(int)

    def reset(self):
        self.points.clear()
        self.num_gt.clear()

    def update(self, batch):
        for sample in batch:
            pred_masks = np.asarray(sample["pred_masks"]).astype(bool)
            gt_masks = np.asarray(sample["gt_masks"]).astype(bool)
            scores = np.asarray(sample["pred_scores"])
            pred_classes = np.asarray(sample["pred_classes"], dtype=int)
            gt_classes = np.asarray(sample["gt_classes"], dtype=int)
            gt_crowd = np.asarray(sample["gt_crowd"], dtype=bool)
            by_score = np.argsort(-scores, kind="stable")
            for cls in np.union1d(pred_classes, gt_classes).tolist():
                p = by_score[pred_classes[by_score] == cls][: self.top_k]
                g = np.flatnonzero(gt_classes == cls)
                self.num_gt[cls] += len(g) - int(gt_crowd[g].sum())
                iou = mask_iou(pred_masks[p], gt_masks[g], gt_crowd[g])
                for k, thr in enumerate(self.iou_thresholds):
                    self.points[cls, k] += self._match(iou, scores[p], gt_crowd[g], thr)

    @staticmethod
    def _match(iou, scores, crowd, thr):
        points, unmatched = [], np.flatnonzero(~crowd).tolist()
        for row, score in zip(iou, scores, strict=True):
            best = max(unmatched, key=lambda j, row=row: (row[j], j), default=None)
            if best is not None and row[best] >= thr:
                unmatched.remove(best)
                points.append((score, 1))
            elif not (row[crowd] >= thr).any():
                points.append((score, 0))
        return points

    def compute(self):
        """Mask AP in percent at each threshold, and their mean under "all"."""
        classes = [c for c, n in self.num_gt.items() if n > 0]
        if not classes:
            return {}
        result = {}
        for k, thr in enumerate(self.iou_thresholds):
            total = 0.0
            for cls in classes:
                tp = np.cumsum([h for _, h in sorted(self.points[cls, k], key=lambda x: -x[0])])
                precision = tp / (1 + np.arange(len(tp)))
                first = np.searchsorted(tp / self.num_gt[cls], np.linspace(0, 1, 101))
                total += np.mean([precision[i:].max(initial=0) for i in first])
            result[round(float(thr), 4)] = 100 * total / len(classes)
        result["all"] = sum(result.values()) / len(result)
        return result
