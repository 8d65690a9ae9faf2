from __future__ import annotations

from collections import Counter, defaultdict

import numpy as np

SIZES = {"all": (0, 1e10), "small": (0, 1024), "medium": (1024, 9216), "large": (9216, 1e10)}


def box_area(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def box_iou(dets: np.ndarray, gts: np.ndarray, crowd: np.ndarray) -> np.ndarray:
    lt = np.maximum(dets[:, None, :2], gts[None, :, :2])
    rb = np.minimum(dets[:, None, 2:], gts[None, :, 2:])
    inter = (rb - lt).clip(min=0).prod(axis=2)
    own = box_area(dets)[:, None]
    return inter / (np.where(crowd, own, own + box_area(gts) - inter) + 1e-16)


class MeanAveragePrecision:
    """COCO mAP and mAR, accumulated batch by batch. Boxes are absolute xyxy."""

    def __init__(self) -> None:
        self.thresholds = np.linspace(0.5, 0.95, 10)
        self.reset()

    def reset(self) -> None:
        self.records: dict = defaultdict(list)
        self.positives: Counter = Counter()

    def update(self, preds: list[dict], targets: list[dict]) -> None:
        """preds have boxes, scores, labels; targets have boxes, labels, iscrowd, area."""
        for pred, target in zip(preds, targets, strict=True):
            dets = np.asarray(pred["boxes"], dtype=np.float32).reshape(-1, 4)
            gts = np.asarray(target["boxes"], dtype=np.float32).reshape(-1, 4)
            scores = np.asarray(pred["scores"], dtype=np.float64)
            crowd = np.asarray(target["iscrowd"], dtype=bool)
            area = np.asarray(target["area"], dtype=np.float64)
            for label in set(pred["labels"]) | set(target["labels"]):
                d = np.flatnonzero(np.asarray(pred["labels"]) == label)
                d = d[np.argsort(-scores[d], kind="stable")][:100]
                g = np.asarray(target["labels"]) == label
                self._add(label, dets[d], scores[d], gts[g], crowd[g], area[g])

    def _add(self, label, dets, scores, gts, crowd, area) -> None:
        iou = box_iou(dets, gts, crowd)
        det_area = box_area(dets)
        for size, (low, high) in SIZES.items():
            ignore = crowd | (area < low) | (area > high)
            self.positives[label, size] += int((~ignore).sum())
            tp = np.zeros((len(dets), len(self.thresholds)), dtype=bool)
            skip = tp.copy()
            for t, thr in enumerate(self.thresholds):
                used = np.zeros(len(gts), dtype=bool)
                for i, row in enumerate(iou):
                    open_ = (row >= np.float32(thr)) & (~used | crowd)
                    pool = np.flatnonzero(open_ & ~ignore if (open_ & ~ignore).any() else open_)
                    if not len(pool):
                        skip[i, t] = det_area[i] < low or det_area[i] > high
                        continue
                    j = pool[::-1][row[pool[::-1]].argmax()]
                    used[j] = True
                    tp[i, t], skip[i, t] = not ignore[j], ignore[j]
            self.records[label, size].extend(zip(scores, range(len(dets)), tp, skip, strict=True))

    def merge(self, other: MeanAveragePrecision) -> None:
        for key, rows in other.records.items():
            self.records[key].extend(rows)
        self.positives.update(other.positives)

    def _curves(self, size: str, max_det: int) -> np.ndarray:
        out = []
        for (label, name), n in self.positives.items():
            if name != size or n == 0:
                continue
            rows = [r for r in self.records[label, size] if r[1] < max_det]
            rows.sort(key=lambda r: -r[0])
            for t in range(len(self.thresholds)):
                hits = np.cumsum([r[2][t] for r in rows if not r[3][t]])
                precision = hits / np.arange(1, len(hits) + 1)
                envelope = np.append(np.maximum.accumulate(precision[::-1])[::-1], 0)
                at = np.searchsorted(hits / n, np.linspace(0, 1, 101), side="left")
                out.append((envelope[at].mean(), hits.max(initial=0) / n))
        return np.reshape(out, (-1, len(self.thresholds), 2))

    def compute(self) -> dict[str, float]:
        full = self._curves("all", 100)
        parts = {"map": full[..., 0], "map_50": full[:, 0, 0], "map_75": full[:, 5, 0]}
        for cap in (1, 10, 100):
            parts[f"mar_{cap}"] = self._curves("all", cap)[..., 1]
        for size in ("small", "medium", "large"):
            curves = self._curves(size, 100)
            parts[f"map_{size}"], parts[f"mar_{size}"] = curves[..., 0], curves[..., 1]
        return {key: float(v.mean()) if v.size else -1.0 for key, v in parts.items()}
