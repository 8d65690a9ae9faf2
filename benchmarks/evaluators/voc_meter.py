import numpy as np


class VOCMeter:
    """Running all-point VOC mAP. Call add() per batch and value() at the end of the epoch."""

    def __init__(self, num_classes: int, iou_thresh: float = 0.5):
        self.num_classes = num_classes
        self.iou_thresh = iou_thresh
        self.reset()

    def reset(self):
        self.n_pos = np.zeros(self.num_classes, dtype=np.int64)
        self.entries = [[] for _ in range(self.num_classes)]

    @staticmethod
    def _iou(a, b):
        a, b = a.copy(), b.copy()
        a[:, 2:] += 1
        b[:, 2:] += 1
        tl = np.maximum(a[:, None, :2], b[:, :2])
        br = np.minimum(a[:, None, 2:], b[:, 2:])
        inter = np.prod(br - tl, axis=2) * (tl < br).all(axis=2)
        size_a = np.prod(a[:, 2:] - a[:, :2], axis=1)
        size_b = np.prod(b[:, 2:] - b[:, :2], axis=1)
        return inter / (size_a[:, None] + size_b - inter)

    def add(self, outputs, targets):
        """outputs: (n, 6) x1 y1 x2 y2 score class. targets: (m, 6) x1 y1 x2 y2 class difficult."""
        for out, tgt in zip(outputs, targets, strict=True):
            out = out[np.argsort(-out[:, 4], kind="stable")]
            for c in np.union1d(out[:, 5], tgt[:, 4]).astype(int):
                det, gt = out[out[:, 5] == c], tgt[tgt[:, 4] == c]
                difficult = gt[:, 5] > 0
                self.n_pos[c] += np.count_nonzero(~difficult)
                if len(gt) == 0:
                    self.entries[c].extend((s, False) for s in det[:, 4])
                    continue
                iou = self._iou(det[:, :4].astype(np.float32), gt[:, :4].astype(np.float32))
                nearest = iou.argmax(axis=1)
                nearest[iou.max(axis=1) < self.iou_thresh] = -1
                taken = np.zeros(len(gt), dtype=bool)
                for score, g in zip(det[:, 4], nearest, strict=True):
                    if g < 0:
                        self.entries[c].append((score, False))
                    elif not difficult[g]:
                        self.entries[c].append((score, not taken[g]))
                        taken[g] = True

    def __iadd__(self, other):
        self.n_pos += other.n_pos
        for mine, theirs in zip(self.entries, other.entries, strict=True):
            mine.extend(theirs)
        return self

    def value(self):
        ap = np.full(self.num_classes, np.nan)
        for c in np.flatnonzero(self.n_pos):
            ranked = sorted(self.entries[c], key=lambda e: -e[0])
            hit = np.array([e[1] for e in ranked], dtype=bool)
            prec = hit.cumsum() / np.arange(1, hit.size + 1)
            prec = np.maximum.accumulate(prec[::-1])[::-1]
            ap[c] = prec[hit].sum() / self.n_pos[c]
        return {"ap": ap, "map": np.nanmean(ap) if self.n_pos.any() else np.nan}
