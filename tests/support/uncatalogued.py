"""Realistic faults that the catalogue does not hold, each a change to the ordinary evaluator.

They test the certifier on evaluators that it has not seen: each must deviate, and no catalogued
cause may be confirmed for it. Keep them out of the catalogue, or replace the one that goes in.
"""

from itertools import accumulate
from math import hypot
from statistics import median

from ordinary_evaluator import Ordinary, defined, grouped, mean

FAULTS = {}


def fault(protocol):
    """Register a fault, with the protocol under which it is tried."""

    def register(evaluator):
        FAULTS[evaluator.__name__] = (evaluator, protocol)
        return evaluator

    return register


def enclosing_sides(a, b):
    return [max(a[i] + a[i + 2], b[i] + b[i + 2]) - min(a[i], b[i]) for i in (0, 1)]


@fault("voc2010")
class PixelInWidthOnly(Ordinary):
    """The extra pixel is added to widths and not to heights."""

    def overlap(self, found, true, row):
        return super().overlap([*found[:3], found[3] - 1], [*true[:3], true[3] - 1], row)


@fault("voc2007")
class TwoExtraPixels(Ordinary):
    """The extra pixel is added when boxes are loaded, and again in IoU."""

    def prepare(self):
        self.pixel = 2


@fault("voc2010")
class DetectionsShifted(Ordinary):
    """Detections are moved to 1-based pixels, and objects are not."""

    def overlap(self, found, true, row):
        return super().overlap([found[0] + 1, found[1] + 1, *found[2:]], true, row)


@fault("coco")
class GeneralisedIou(Ordinary):
    """The training loss's GIoU is used for IoU."""

    def iou(self, shared, found, true):
        union = self.area(found) + self.area(true) - shared
        width, height = enclosing_sides(found, true)
        return shared / union - (width * height - union) / (width * height)


@fault("voc2010")
class DistanceIou(Ordinary):
    """The training loss's DIoU is used for IoU."""

    def iou(self, shared, found, true):
        apart = hypot(*(found[i] + found[i + 2] / 2 - true[i] - true[i + 2] / 2 for i in (0, 1)))
        diagonal = hypot(*(side + self.pixel for side in enclosing_sides(found, true)))
        return super().iou(shared, found, true) - (apart / diagonal) ** 2


@fault("voc2007")
class DiceForIou(Ordinary):
    """Overlap is the Dice coefficient."""

    def iou(self, shared, found, true):
        return 2 * shared / (self.area(found) + self.area(true))


@fault("coco")
class CrowdOverlapOverCrowd(Ordinary):
    """Overlap with a crowd is divided by the crowd's area, not the detection's."""

    def crowd_overlap(self, shared, found, true):
        return shared / self.area(true)


@fault("voc2010")
class ThresholdRaised(Ordinary):
    """IoU must reach the threshold plus 0.001."""

    def passes(self, overlap, threshold):
        return overlap >= threshold + 0.001


@fault("voc2007")
class ThresholdLowered(Ordinary):
    """A generous tolerance of 0.01 is taken off the threshold."""

    def passes(self, overlap, threshold):
        return overlap >= threshold - 0.01


@fault("voc2010")
class TinyDetectionsDropped(Ordinary):
    """Detections with a side under 2 pixels are dropped."""

    def prepare(self):
        self.detections = [row for row in self.detections if min(row["bbox"][2:]) >= 2]


@fault("voc2007")
class LastPartialBatchDropped(Ordinary):
    """Images come in batches of 8, and after the first an incomplete one is dropped."""

    def prepare(self):
        kept = {image["id"] for image in self.images[: max(8, len(self.images) // 8 * 8)]}
        self.objects = [row for row in self.objects if row["image_id"] in kept]
        self.detections = [row for row in self.detections if row["image_id"] in kept]


@fault("voc2010")
class ObjectsPaddedToFifty(Ordinary):
    """An image's objects are held in an array of 50, and the rest are lost."""

    def prepare(self):
        images = grouped(self.objects, "image_id").values()
        self.objects = [row for rows in images for row in rows[:50]]


@fault("voc2007")
class ImageIdsInFloat32(Ordinary):
    """Image ids pass through a float32 column, so large ones run together."""

    def prepare(self):
        def narrowed(row):
            lost = max(0, row["image_id"].bit_length() - 24)
            return row | {"image_id": round(row["image_id"] / 2**lost) << lost}

        self.objects = [narrowed(row) for row in self.objects]
        self.detections = [narrowed(row) for row in self.detections]


@fault("voc2010")
class RankedByScoreTimesIou(Ordinary):
    """Detections are ranked by their score times their best IoU."""

    def score_class(self, objects, detections):
        in_image = grouped(objects, "image_id")

        def rescored(row):
            overlaps = [iou for iou, _ in self.nearby(row, in_image[row["image_id"]])]
            return row | {"score": row["score"] * max(overlaps, default=0)}

        return super().score_class(objects, [rescored(row) for row in detections])


@fault("voc2007")
class RankedByMagnitude(Ordinary):
    """Scores lose their sign."""

    def ranked(self, detections):
        return sorted(detections, key=lambda row: -abs(row["score"]))


@fault("coco")
class WorstObjectChosen(Ordinary):
    """Of the objects that pass, the one of least overlap is taken."""

    def choose(self, pairs, taken, bounds):
        return super().choose([(-overlap, row) for overlap, row in pairs], taken, bounds)


@fault("voc2010")
class TakenByIndexAcrossImages(Ordinary):
    """One set of taken objects, keyed by the index within an image, serves every image."""

    def score_class(self, objects, detections):
        images = grouped(objects, "image_id").values()
        self.index = {id(row): index for rows in images for index, row in enumerate(rows)}
        return super().score_class(objects, detections)

    def outcome(self, detection, row, taken, bounds):
        if row is None or self.ignored(row, bounds):
            return super().outcome(detection, row, taken, bounds)
        first = ("index", self.index[id(row)]) not in taken
        taken.add(("index", self.index[id(row)]))
        return first


@fault("coco")
class SizeFromLongerSide(Ordinary):
    """An object's size is the square of its longer side."""

    def object_size(self, row):
        return max(row["bbox"][2:]) ** 2


@fault("voc2010")
class CounterInUint8(Ordinary):
    """The running count of true detections wraps at 256."""

    def running_total(self, hits):
        return [total % 256 for total in accumulate(hits)]


@fault("voc2007")
class LastDetectionLeftOut(Ordinary):
    """The loop over the ranking stops one short."""

    def curve(self, outcomes, count):
        return super().curve(outcomes[:-1], count)


@fault("voc2010")
class EnvelopeRunsForward(Ordinary):
    """The running maximum of precision goes from the first rank to the last."""

    def envelope(self, precisions):
        return list(accumulate(precisions, max))


@fault("voc2010")
class EnvelopeLooksOneAhead(Ordinary):
    """Each precision is compared with the next raw one, not with all that follow."""

    def envelope(self, precisions):
        return list(map(max, precisions, [*precisions[1:], 0]))


@fault("voc2007")
class PrecisionOneAtRecallZero(Ordinary):
    """The curve is given a first point of precision 1, which the level 0 then reads."""

    def sample(self, recalls, heights):
        return super().sample([0, *recalls], [1, *heights])


@fault("coco")
class UnreachedLevelsLeftOut(Ordinary):
    """Recall levels that are never reached stay out of the mean."""

    def sample(self, recalls, heights):
        return [height for height in super().sample(recalls, heights) if height] or [0]


@fault("voc2010")
class MedianOverClasses(Ordinary):
    """The median of the classes is reported."""

    def over_classes(self, values):
        return median(values) if values else None


@fault("voc2007")
class ZeroClassesSkipped(Ordinary):
    """A test for a missing AP also throws out the classes that score 0."""

    def over_classes(self, values):
        return mean([value for value in values if value] or values)


@fault("coco")
class RecallAtFirstThreshold(Ordinary):
    """AR is the recall at the first threshold, not the mean over all."""

    def score_class(self, objects, detections):
        score = super().score_class(objects, detections)
        thresholds, self.thresholds = self.thresholds, self.thresholds[:1]
        first = super().score_class(objects, detections)
        self.thresholds = thresholds
        return score | {name: value for name, value in first.items() if name.startswith("AR")}


@fault("coco")
class MeanOfSizes(Ordinary):
    """AP is the mean of APs, APm and APl."""

    def score_class(self, objects, detections):
        score = super().score_class(objects, detections)
        return score | {"AP": mean(defined(score["AP" + suffix] for suffix in "sml"))}
