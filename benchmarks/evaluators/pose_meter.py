from dataclasses import dataclass, field

import numpy as np

KAPPA = 0.002 * np.array([26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89])


def keypoint_similarity(pred, gt, areas, boxes):
    """pred (N, 17, 2), gt (M, 17, 3), areas (M,), boxes (M, 4) as xyxy -> (N, M)."""
    visible = gt[..., 2] > 0
    blank = ~visible.any(axis=1)
    offset = pred[:, None] - gt[None, :, :, :2]
    wh = boxes[:, 2:] - boxes[:, :2]
    near, far = (boxes[:, :2] - wh)[:, None], (boxes[:, 2:] + wh)[:, None]
    outside = np.maximum(near - pred[:, None], 0) + np.maximum(pred[:, None] - far, 0)
    offset = np.where(blank[:, None, None], outside, offset)
    weight = visible | blank[:, None]
    spread = 2 * KAPPA**2 * (areas[:, None] + np.spacing(1))
    closeness = np.exp(-np.square(offset).sum(axis=-1) / spread)
    return (closeness * weight).sum(axis=-1) / weight.sum(axis=-1)


@dataclass
class PoseMeter:
    """Keypoint AP and AR for a single class."""

    max_people: int = 20
    thresholds: np.ndarray = field(default_factory=lambda: np.linspace(0.5, 0.95, 10))
    scores: list = field(default_factory=list)
    flags: list = field(default_factory=list)
    n_targets: int = 0

    def reset(self) -> None:
        self.scores, self.flags, self.n_targets = [], [], 0

    def update(self, poses, scores, joints, areas, boxes, crowds) -> None:
        """Each argument is a list with one array per image."""
        for item in zip(poses, scores, joints, areas, boxes, crowds, strict=True):
            self._one_image(*item)

    def _one_image(self, poses, scores, joints, areas, boxes, crowd) -> None:
        top = np.argsort(-scores, kind="stable")[: self.max_people]
        oks = keypoint_similarity(poses[top], joints, areas, boxes)
        void = crowd | (joints[..., 2].sum(axis=1) == 0)
        self.n_targets += int((~void).sum())
        flags = np.zeros((len(top), len(self.thresholds)), dtype=np.int8)
        for t, threshold in enumerate(self.thresholds):
            gone = np.zeros(len(joints), dtype=bool)
            for n, row in enumerate(oks):
                for j in np.lexsort((row, ~void))[::-1]:
                    if gone[j] or row[j] < threshold:
                        continue
                    gone[j] = not crowd[j]
                    flags[n, t] = -1 if void[j] else 1
                    break
        self.scores.extend(scores[top])
        self.flags.extend(flags)

    def merge(self, other: "PoseMeter") -> None:
        self.scores += other.scores
        self.flags += other.flags
        self.n_targets += other.n_targets

    def compute(self) -> tuple[float, float]:
        if self.n_targets == 0:
            return float("nan"), float("nan")
        flags = np.reshape(self.flags, (-1, len(self.thresholds)))
        flags = flags[np.argsort(-np.array(self.scores), kind="stable")]
        tp, fp = np.cumsum(flags == 1, axis=0), np.cumsum(flags == 0, axis=0)
        precision = np.vstack([tp / (tp + fp + 1e-16), np.zeros(len(self.thresholds))])
        precision = np.maximum.accumulate(precision[::-1], axis=0)[::-1]
        samples = [
            precision[np.searchsorted(tp[:, t] / self.n_targets, np.linspace(0, 1, 101)), t]
            for t in range(len(self.thresholds))
        ]
        return float(np.mean(samples)), float((flags == 1).sum(axis=0).mean() / self.n_targets)
