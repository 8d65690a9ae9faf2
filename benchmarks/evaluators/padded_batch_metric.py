"""Box AP for input pipelines that pad every image to a fixed number of instances."""

import numpy as np

_RECALL_POINTS = np.linspace(0.0, 1.0, 101)


def _overlaps(box, boxes, is_crowd):
    ymin, xmin, ymax, xmax = boxes.T
    height = np.maximum(np.minimum(box[2], ymax) - np.maximum(box[0], ymin), 0.0)
    width = np.maximum(np.minimum(box[3], xmax) - np.maximum(box[1], xmin), 0.0)
    intersection = height * width
    area = (box[2] - box[0]) * (box[3] - box[1])
    union = area + (ymax - ymin) * (xmax - xmin) - intersection
    divisor = np.where(is_crowd, area, union)
    return np.divide(intersection, divisor, out=np.zeros(len(boxes)), where=divisor > 0)


class BoxAveragePrecision:
    """Streaming COCO AP.

    Args:
      num_classes: Number of foreground classes. Ids start at 1; 0 marks padding.
      iou_thresholds: Thresholds to average over. Defaults to 0.50:0.05:0.95.
      max_detections: Detections kept for each image and class.
    """

    def __init__(self, num_classes, iou_thresholds=None, max_detections=100):
        if iou_thresholds is None:
            iou_thresholds = np.linspace(0.5, 0.95, 10)
        self._thresholds = np.minimum(iou_thresholds, 1 - 1e-10)
        self._class_ids = range(1, num_classes + 1)
        self._max_detections = max_detections
        self.reset_state()

    def reset_state(self):
        self._scores = {c: [] for c in self._class_ids}
        self._outcomes = {c: [] for c in self._class_ids}
        self._num_instances = dict.fromkeys(self._class_ids, 0)

    def update_state(self, y_true, y_pred):
        """Adds a batch. Boxes are [batch, instances, 4] as ymin, xmin, ymax, xmax."""
        for b in range(len(y_true["classes"])):
            for class_id in self._class_ids:
                truth = y_true["classes"][b] == class_id
                chosen = y_pred["classes"][b] == class_id
                self._update_class(
                    class_id,
                    y_true["boxes"][b][truth],
                    y_true["is_crowd"][b][truth],
                    y_pred["boxes"][b][chosen],
                    y_pred["confidence"][b][chosen],
                )

    def _update_class(self, class_id, gt_boxes, is_crowd, boxes, scores):
        self._num_instances[class_id] += np.count_nonzero(~is_crowd)
        available = np.tile(~is_crowd, (len(self._thresholds), 1))
        for index in np.argsort(-scores, kind="stable")[: self._max_detections]:
            overlaps = _overlaps(boxes[index], gt_boxes, is_crowd)
            outcome = np.zeros(len(self._thresholds))
            for t, threshold in enumerate(self._thresholds):
                candidates = np.flatnonzero(available[t] & (overlaps >= threshold))
                if candidates.size:
                    winner = max(reversed(candidates), key=overlaps.__getitem__)
                    available[t, winner] = False
                    outcome[t] = 1.0
                elif np.any(overlaps[is_crowd] >= threshold):
                    outcome[t] = np.nan
            self._scores[class_id].append(scores[index])
            self._outcomes[class_id].append(outcome)

    def result(self):
        """Returns the mean AP, or NaN if no instance has been seen."""
        values = []
        for class_id, num_instances in self._num_instances.items():
            if not num_instances:
                continue
            order = np.argsort(-np.array(self._scores[class_id]), kind="stable")
            outcomes = np.reshape(self._outcomes[class_id], (-1, len(self._thresholds)))
            for column in outcomes[order].T:
                true_positives = np.cumsum(column[~np.isnan(column)])
                recall = true_positives / num_instances
                precision = true_positives / (np.arange(true_positives.size) + 1)
                reached = recall[None, :] >= _RECALL_POINTS[:, None]
                values.append((reached * precision).max(axis=1, initial=0.0).mean())
        return np.float32(np.mean(values)) if values else np.float32("nan")
