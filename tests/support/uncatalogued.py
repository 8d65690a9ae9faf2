"""Realistic faults, each a change to the definition, which shares no code with the deviations.

Each must deviate. Most are members of a family of deviations, and a few are in no list.
"""

from dataclasses import dataclass, replace
from functools import partial
from math import hypot
from statistics import median
from unittest.mock import patch

import by_definition

from refmap.definition import coco, coco_json, shared, voc
from refmap.definition.coco_json import records
from refmap.definition.records import Box
from refmap.definition.shared import Outcome, mean_over_classes

FAULTS = {}  # name: (an object whose `evaluate` is the adapter, the protocol to try it under)


@dataclass
class Faulty:
    """The definition with one of its settings, or one function of a module, replaced."""

    module: object
    part: str
    replacement: object

    def evaluate(self, case):
        if self.module is None:
            return by_definition.evaluate(case, **{self.part: self.replacement})
        with patch.object(self.module, self.part, self.replacement):
            return by_definition.evaluate(case)


def fault(protocol, part, module=None):
    def register(replacement):
        name = replacement.__name__.title().replace("_", "")
        FAULTS[name] = Faulty(module, part, replacement), protocol
        return replacement

    return register


def shared_area(a, b, across=0, down=0):
    width = min(a.x + a.width, b.x + b.width) - max(a.x, b.x) + across
    height = min(a.y + a.height, b.y + b.height) - max(a.y, b.y) + down
    return max(width, 0) * max(height, 0)


def enclosing_box(a, b):
    x, y = min(a.x, b.x), min(a.y, b.y)
    return Box(x, y, max(a.x + a.width, b.x + b.width) - x, max(a.y + a.height, b.y + b.height) - y)


@fault("voc2010", "iou")
def pixel_in_width_only(detection, obj):
    """The extra pixel is added to widths and not to heights."""
    d, o = detection.box, obj.box
    both = shared_area(d, o, across=1)
    return both and both / ((d.width + 1) * d.height + (o.width + 1) * o.height - both)


@fault("voc2007", "iou")
def two_extra_pixels(detection, obj):
    """The extra pixel is added when boxes are loaded, and again in IoU."""
    return voc.box_iou(detection, obj, extra_pixel=2)


@fault("voc2010", "iou")
def detections_shifted(detection, obj):
    """Detections are moved to 1-based pixels, and objects are not."""
    box = detection.box
    return voc.box_iou(replace(detection, box=replace(box, x=box.x + 1, y=box.y + 1)), obj)


@fault("coco", "iou")
def generalised_iou(detection, obj):
    """The training loss's GIoU is used for IoU."""
    d, o, iou = detection.box, obj.box, coco.box_iou(detection, obj)
    if obj.is_crowd or not iou:
        return iou
    return iou - 1 + (d.area + o.area - shared_area(d, o)) / enclosing_box(d, o).area


@fault("voc2010", "iou")
def distance_iou(detection, obj):
    """The training loss's DIoU is used for IoU."""
    d, o, around = detection.box, obj.box, enclosing_box(detection.box, obj.box)
    apart = hypot(d.x - o.x + (d.width - o.width) / 2, d.y - o.y + (d.height - o.height) / 2)
    return voc.box_iou(detection, obj) - (apart / hypot(around.width + 1, around.height + 1)) ** 2


@fault("voc2007", "iou")
def dice_for_iou(detection, obj):
    """The Dice coefficient is used for IoU."""
    iou = voc.box_iou(detection, obj)
    return 2 * iou / (1 + iou)


@fault("coco", "iou")
def crowd_overlap_over_crowd(detection, obj):
    """The IoU with a crowd is divided by the crowd's area, not the detection's."""
    iou = coco.box_iou(detection, obj)
    return shared_area(detection.box, obj.box) / obj.box.area if iou and obj.is_crowd else iou


@fault("voc2010", "passes")
def threshold_raised(iou, threshold):
    return iou >= threshold + 0.001


@fault("voc2007", "passes")
def threshold_lowered(iou, threshold):
    return iou >= threshold - 0.01


@fault("voc2010", "records", coco_json)
def tiny_detections_dropped(ground_truth, results, shapes):
    return records(ground_truth, [row for row in results if min(row["bbox"][2:]) >= 2])


@fault("voc2007", "records", coco_json)
def last_partial_batch_dropped(ground_truth, results, shapes):
    """Images come in batches of 8, and after the first an incomplete one is dropped."""
    images = ground_truth["images"]
    kept = {image["id"] for image in images[: max(8, len(images) // 8 * 8)]}
    return [[row for row in rows if row.image in kept] for rows in records(ground_truth, results)]


@fault("voc2010", "records", coco_json)
def objects_padded_to_fifty(ground_truth, results, shapes):
    """An image's objects are held in an array of 50, and the rest are lost."""
    objects, detections = records(ground_truth, results)
    return [obj for own in shared.by_image(objects).values() for obj in own[:50]], detections


@fault("voc2007", "records", coco_json)
def image_ids_in_float32(ground_truth, results, shapes):
    """Image ids pass through a float32 column, so large ones run together."""

    def narrowed(record):
        lost = max(0, record.image.bit_length() - 24)
        return replace(record, image=round(record.image / 2**lost) << lost)

    return [list(map(narrowed, rows)) for rows in records(ground_truth, results)]


@fault("voc2010", "records", coco_json)
def ranked_by_score_times_iou(ground_truth, results, shapes):
    objects, detections = records(ground_truth, results)
    objects_in = shared.by_image(objects)

    def rescored(detection):
        own = [obj for obj in objects_in[detection.image] if obj.category == detection.category]
        best = max(map(partial(voc.box_iou, detection), own), default=0)
        return replace(detection, score=detection.score * best)

    return objects, list(map(rescored, detections))


@fault("voc2007", "rank", voc)
def ranked_by_magnitude(detections):
    return sorted(detections, key=lambda detection: -abs(detection.score))


@fault("coco", "best_object", coco)
def worst_object_chosen(detection, candidates, iou):
    return min(reversed(candidates), key=partial(iou, detection))


@fault("voc2010", "match", voc)
def taken_by_index_across_images(ranking, objects, threshold, iou, match=voc.match):
    """One set of taken objects, keyed by the index within an image, serves every image."""
    outcomes, objects_in = match(ranking, objects, threshold, iou), shared.by_image(objects)
    taken = set()
    for rank, detection in enumerate(ranking):
        if outcomes[rank] is Outcome.TRUE_POSITIVE:
            own = objects_in[detection.image]
            index = own.index(voc.best_object(detection, own, iou))
            outcomes[rank] = Outcome.FALSE_POSITIVE if index in taken else outcomes[rank]
            taken.add(index)
    return outcomes


@fault("coco", "object_area")
def size_from_longer_side(obj):
    return max(obj.box.width, obj.box.height) ** 2


@fault("voc2010", "interpolation")
def counter_in_uint8(curve):
    """The running count of true positives wraps at 256."""
    counts = [round(point.recall * curve.object_count) % 256 for point in curve.points]
    total = highest = 0
    for index, count in reversed(list(enumerate(counts))):
        highest = max(highest, count / (index + 1))
        total += highest * (count - (counts[index - 1] if index else 0))
    return total / curve.object_count


@fault("voc2007", "interpolation")
def last_detection_left_out(curve):
    return voc.eleven_point_ap(curve._replace(points=curve.points[:-1]))


@fault("voc2010", "envelope", shared)
def envelope_runs_forward(curve, recall):
    """The running maximum of precision goes from the first rank to the last."""
    return max(point.precision for point in curve.points if point.recall <= recall)


@fault("voc2010", "envelope", shared)
def envelope_looks_one_ahead(curve, recall):
    """Each precision is compared with the next raw one, not with all that follow."""
    return max([point.precision for point in curve.points if point.recall >= recall][:2])


@fault("voc2007", "envelope", shared)
def precision_one_at_recall_zero(curve, recall, envelope=shared.envelope):
    """The curve is given a first point of precision 1, which the level 0 then reads."""
    return envelope(curve, recall) if recall else 1.0


@fault("coco", "interpolation")
def unreached_levels_left_out(curve):
    heights = [shared.envelope(curve, level) for level in coco.RECALL_LEVELS]
    return shared.mean([height for height in heights if height] or [0])


def with_mean(mean, *arguments):
    result = mean_over_classes(*arguments)
    values = [each["AP"] for each in result.classes.values() if each["AP"] is not None]
    return result._replace(metrics={"AP": mean(values) if values else None})


@fault("voc2010", "mean_over_classes", shared)
def median_over_classes(*arguments):
    return with_mean(median, *arguments)


@fault("voc2007", "mean_over_classes", shared)
def zero_classes_skipped(*arguments):
    """A test for a missing AP also throws out the classes that score 0."""
    return with_mean(lambda values: shared.mean([*filter(None, values)] or values), *arguments)


@fault("coco", "metrics")
def recall_at_first_threshold(settings):
    """AR is the recall at the first threshold, not the mean over all."""
    first = settings.iou_thresholds[0]
    return {
        name: metric._replace(threshold=first) if metric.mean_of == "recall" else metric
        for name, metric in coco.twelve_metrics(settings).items()
    }


@fault("coco", "measure", coco)
def mean_of_sizes(objects, detections, metric, settings, measure=coco.measure):
    """AP is the mean of APs, APm and APl."""
    is_ap = metric[:3] == ("AP", None, coco.ALL_AREAS)
    return shared.mean_of_defined(
        measure(objects, detections, metric._replace(area_range=each), settings)
        for each in (settings.area_ranges.values() if is_ap else [metric.area_range])
    )
