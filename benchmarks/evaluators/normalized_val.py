# Validation metrics for labels in the normalised (class, cx, cy, w, h) format.
import numpy as np

IOUV = np.linspace(0.5, 0.95, 10)


def xywh2xyxy(x):
    y = x.copy()
    y[:, 0] = x[:, 0] - x[:, 2] / 2
    y[:, 1] = x[:, 1] - x[:, 3] / 2
    y[:, 2] = x[:, 0] + x[:, 2] / 2
    y[:, 3] = x[:, 1] + x[:, 3] / 2
    return y


def pairwise_iou(a, b, eps=1e-16):
    wh = np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])
    inter = wh.clip(0).prod(2)
    area_a, area_b = (a[:, 2:] - a[:, :2]).prod(1), (b[:, 2:] - b[:, :2]).prod(1)
    return inter / np.maximum(area_a[:, None] + area_b - inter, eps)


def process_image(pred, labels, max_det):
    # pred (n, 6): cx, cy, w, h, conf, cls    labels (m, 5): cls, cx, cy, w, h
    pred = pred[np.argsort(-pred[:, 4], kind="stable")]
    keep = np.zeros(len(pred), bool)
    for c in np.unique(pred[:, 5]):
        keep[np.flatnonzero(pred[:, 5] == c)[:max_det]] = True
    pred = pred[keep]
    correct = np.zeros((len(pred), len(IOUV)), bool)
    if len(labels):
        iou = pairwise_iou(xywh2xyxy(pred[:, :4]), xywh2xyxy(labels[:, 1:]))
        iou = iou * (pred[:, 5:6] == labels[:, 0])
        for k, thr in enumerate(IOUV):
            left = iou[:, ::-1].copy()
            for i in range(len(pred)):
                j = left[i].argmax()
                if left[i, j] >= thr:
                    correct[i, k] = True
                    left[:, j] = 0
    return correct, pred[:, 4], pred[:, 5], labels[:, 0]


def ap_per_class(tp, conf, pred_cls, target_cls):
    order = np.argsort(-conf, kind="stable")
    tp, pred_cls = tp[order], pred_cls[order]
    classes, counts = np.unique(target_cls, return_counts=True)
    ap = np.zeros((len(classes), tp.shape[1]))
    grid = np.linspace(0, 1, 101)
    for ci, c in enumerate(classes):
        mine = tp[pred_cls == c]
        tpc, fpc = mine.cumsum(0), (~mine).cumsum(0)
        recall = tpc / counts[ci]
        precision = tpc / (tpc + fpc + 1e-16)
        for k in range(tp.shape[1]):
            mpre = np.concatenate((precision[:, k], [0.0]))
            mpre = np.flip(np.maximum.accumulate(np.flip(mpre)))
            ap[ci, k] = mpre[np.searchsorted(recall[:, k], grid)].mean()
    return ap, classes.astype(int)


def validate(predictions, targets, max_det=100):
    # one array per image in each list -> (mAP50, mAP50-95, {class: AP})
    stats = [process_image(p, t, max_det) for p, t in zip(predictions, targets, strict=True)]
    if not any(len(t) for t in targets):
        return float("nan"), float("nan"), {}
    ap, classes = ap_per_class(*(np.concatenate(x, 0) for x in zip(*stats, strict=True)))
    return ap[:, 0].mean(), ap.mean(), dict(zip(classes.tolist(), ap.mean(1), strict=True))
