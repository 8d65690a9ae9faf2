"""A sound VOC metric with state, other sound ways to write it, and real bugs in such metrics."""

import copy
from collections import Counter, deque
from statistics import fmean


def overlap(a, b):
    width, height = (min(a[at + 2], b[at + 2]) - max(a[at], b[at]) + 1 for at in (0, 1))
    shared = max(width, 0) * max(height, 0)
    return shared / (sum((x2 - x1 + 1) * (y2 - y1 + 1) for x1, y1, x2, y2 in (a, b)) - shared)


def area_under(hits, count):
    precisions, found = [], 0
    for rank, hit in enumerate(hits, start=1):
        found += hit
        precisions.append(found / rank)
    total = best = 0
    for hit, precision in zip(hits[::-1], precisions[::-1], strict=True):
        best = max(best, precision)
        total += best * hit
    return total / count


class Sound:
    def __init__(self, case):
        if case["settings"]["iou_thresholds"] != [0.5]:
            raise NotImplementedError("only the threshold 0.5")
        self.reset()

    def reset(self):
        self.objects, self.found, self.counts = {}, [], Counter()

    def key(self, image, index):
        return image.id

    def update(self, batch):
        for index, image in enumerate(batch.images()):
            key, objects, found = self.key(image, index), image.objects, image.detections
            for label, *row in zip(objects.labels, objects.boxes, objects.difficult, strict=True):
                self.objects.setdefault((key, label), []).append(row)
                self.counts[label] += not row[1]
            for row in zip(found.scores, found.labels, found.boxes, strict=True):
                self.found.append((*row, key))

    def ranked(self):
        return sorted(self.found, key=lambda row: -row[0])

    def taken(self):
        return set()

    def is_close(self, iou):
        return iou >= 0.5

    def compute(self):
        hits, taken = {label: [] for label, count in self.counts.items() if count}, self.taken()
        for _, label, box, key in self.ranked():
            rows = self.objects.get((key, label), [])
            iou, at = max(((overlap(box, r[0]), -n) for n, r in enumerate(rows)), default=(0, 0))
            if label in hits and not (self.is_close(iou) and rows[-at][1]):
                hits[label].append(self.is_close(iou) and (key, label, at) not in taken)
                taken.update([(key, label, at)] * self.is_close(iou))
        values = [area_under(each, self.counts[label]) for label, each in hits.items()]
        return {"AP": fmean(values) if values else None}

    def merge(self, other):
        for key, rows in other.objects.items():
            self.objects.setdefault(key, []).extend(rows)
        self.found += other.found
        self.counts.update(other.counts)


class SortsInPlace(Sound):
    def ranked(self):
        self.found.sort(key=lambda row: -row[0])
        return self.found


class CachesRightly(Sound):
    def reset(self):
        super().reset()
        self.kept = None

    def update(self, batch):
        self.kept = None
        super().update(batch)

    def merge(self, other):
        self.kept = None
        super().merge(other)

    def compute(self):
        self.kept = self.kept or super().compute()
        return self.kept


class UsesUpTheOtherWorker(Sound):
    def merge(self, other):
        other.found += self.found  # so the other worker's rows come first
        self.found = []
        super().merge(other)
        other.objects = other.found = other.counts = None


class RefusesToComputeNothing(Sound):
    instances = 0  # shared, and harmless

    def reset(self):
        super().reset()
        self.images = 0
        RefusesToComputeNothing.instances += 1

    def update(self, batch):
        self.images += max(image.id + 1 for image in batch.images())
        super().update(batch)

    def merge(self, other):
        self.images += other.images
        super().merge(other)

    def compute(self):
        if not self.images:
            raise RuntimeError("no batch yet")
        return super().compute()


class Bare(Sound):
    def __init__(self, case):
        self.objects, self.found, self.counts = {}, [], Counter()

    reset = merge = None


SOUND = [Sound, SortsInPlace, CachesRightly, UsesUpTheOtherWorker, RefusesToComputeNothing, Bare]
FAULTS = {}


def fault(name):
    def noted(kind):
        FAULTS[kind] = name
        return kind

    return noted


@fault("mean-of-batch-aps")
class MeanOfBatches(Sound):
    def reset(self):
        self.values = []

    def weight(self, batch):
        return 1

    def update(self, batch):
        Sound.reset(self)
        super().update(batch)
        if (value := super().compute()["AP"]) is not None:
            self.values += [value] * self.weight(batch)

    def compute(self):
        return {"AP": fmean(self.values) if self.values else None}

    def merge(self, other):
        self.values += other.values


@fault("mean-of-batch-aps")
class WeightedMeanOfBatches(MeanOfBatches):
    def weight(self, batch):
        return len(batch.images())


@fault("state-shared-between-instances")
class OnTheClass(Sound):
    objects, found, counts = {}, [], Counter()

    def __init__(self, case):
        if case["settings"]["iou_thresholds"] != [0.5]:
            raise NotImplementedError

    def reset(self):
        for each in (self.objects, self.found, self.counts):
            each.clear()


@fault("state-shared-between-instances")
class OnTheClassButEmptied(OnTheClass):
    objects, found, counts = {}, [], Counter()

    def __init__(self, case):
        super().__init__(case)
        self.reset()


@fault("state-shared-between-instances")
class MutableDefault(Sound):
    def __init__(self, case, found=[]):  # noqa: B006
        super().__init__(case)
        self.found = found


@fault("state-shared-between-instances")
class RefusesIdsThatAnyInstanceSaw(Sound):
    seen = set()  # noqa: RUF012

    def update(self, batch):
        ids = {image.id for image in batch.images()}
        assert self.seen.isdisjoint(ids)
        self.seen |= ids
        super().update(batch)


OBJECTS_BY_ID = {}


@fault("state-shared-between-instances")
class CachesObjectsByImageId(Sound):
    def update(self, batch):
        truth = batch["ground_truth"]
        for image in truth["images"]:
            rows = [row for row in truth["annotations"] if row["image_id"] == image["id"]]
            OBJECTS_BY_ID.setdefault(image["id"], rows)
        truth["annotations"] = [row for at in truth["images"] for row in OBJECTS_BY_ID[at["id"]]]
        super().update(batch)


@fault("only-last-batch-kept")
class Overwrites(Sound):
    def update(self, batch):
        self.reset()
        super().update(batch)


@fault("only-first-batch-kept")
class AddsOnce(Sound):
    def update(self, batch):
        if not self.found:
            super().update(batch)


@fault("image-index-restarts-each-batch")
class IndexWithinBatch(Sound):
    def key(self, image, index):
        return index


@fault("ranked-within-each-batch")
class RanksEachBatch(Sound):
    def update(self, batch):
        start = len(self.found)
        super().update(batch)
        self.found[start:] = sorted(self.found[start:], key=lambda row: -row[0])

    def ranked(self):
        return self.found


@fault("short-batch-dropped")
class DropsLast(Sound):
    def reset(self):
        super().reset()
        self.length = 0

    def update(self, batch):
        self.length = self.length or len(batch.images())
        if len(batch.images()) >= self.length:
            super().update(batch)


@fault("short-batch-dropped")
class NeedsTwoImages(Sound):
    def update(self, batch):
        if len(batch.images()) > 1:
            super().update(batch)


@fault("image-lost-from-each-batch")
class StopsOneShort(Sound):
    def update(self, batch):
        kept = batch.images()[:-1]
        batch.images = lambda: kept
        super().update(batch)


@fault("empty-batch-dropped")
class SkipsWithoutDetections(Sound):
    def update(self, batch):
        if batch["detections"]:
            super().update(batch)


@fault("empty-batch-dropped")
class SkipsWithoutObjects(Sound):
    def update(self, batch):
        if batch["ground_truth"]["annotations"]:
            super().update(batch)


@fault("empty-batch-mishandled")
class CrashesWithoutDetections(Sound):
    def update(self, batch):
        self.best = max(row["score"] for row in batch["detections"])
        super().update(batch)


@fault("right-only-image-by-image")
class TakesTheFirstImage(Sound):
    def update(self, batch):
        first = batch.images()[:1]
        batch.images = lambda: first
        super().update(batch)


@fault("answer-depends-on-batches")
class CountsTheLastBatchsObjects(Sound):
    def update(self, batch):
        before, self.counts = self.counts, Counter()
        super().update(batch)
        self.counts = Counter({**before, **self.counts})


@fault("answer-depends-on-batches")
class RemembersThirtyBatches(Sound):
    def reset(self):
        self.batches = deque(maxlen=30)

    def update(self, batch):
        self.batches.append(batch)

    def merge(self, other):
        self.batches += other.batches

    def compute(self):
        Sound.reset(self)
        for batch in self.batches:
            Sound.update(self, batch)
        return super().compute()


@fault("compute-cached")
class CachesForEver(CachesRightly):
    update, merge = Sound.update, Sound.merge


@fault("compute-clears-state")
class ComputeResets(Sound):
    def compute(self):
        answer = super().compute()
        self.reset()
        return answer


@fault("compute-changes-state")
class KeepsItsMatches(Sound):
    def reset(self):
        super().reset()
        self.matched = set()

    def taken(self):
        return self.matched


@fault("compute-changes-state")
class ComputeChangesTypes(Sound):
    def ranked(self):
        self.found = tuple(super().ranked())
        return self.found

    merge = None


@fault("reset-incomplete")
class ResetKeepsCounts(Sound):
    def reset(self):
        self.objects, self.found, self.counts = {}, [], getattr(self, "counts", Counter())


@fault("reset-incomplete")
class ResetKeepsTheAnswer(Sound):
    kept = None

    def update(self, batch):
        self.kept = self.kept if not self.found else None
        super().update(batch)

    def merge(self, other):
        self.kept = None
        super().merge(other)

    def compute(self):
        if not (self.kept and self.kept["AP"]):
            self.kept = super().compute()
        return self.kept


@fault("reset-incomplete")
class ResetHandsOutItsDefaults(Sound):
    def __init__(self, case):
        self.defaults = {}, [], Counter()
        super().__init__(case)
        self.objects, self.found, self.counts = copy.deepcopy(self.defaults)

    def reset(self):
        self.objects, self.found, self.counts = self.defaults


@fault("reset-incomplete")
class ResetKeepsWhatWasMerged(Sound):
    def __init__(self, case):
        self.merged = []
        super().__init__(case)

    def merge(self, other):
        self.merged += other.found + other.merged
        super().merge(other)
        self.found = self.found[: len(self.found) - len(other.found)]

    def ranked(self):
        return sorted(self.found + self.merged, key=lambda row: -row[0])


@fault("merge-loses-state")
class MergeDoesNothing(Sound):
    def merge(self, other):
        Sound.merge(copy.deepcopy(self), other)


@fault("merge-loses-state")
class MergeKeepsOneWorker(Sound):
    own = None

    def merge(self, other):
        self.own = self.own or copy.deepcopy((self.objects, self.found, self.counts))
        self.objects, self.found, self.counts = copy.deepcopy(self.own)
        super().merge(other)


@fault("merge-changes-answer")
class MergeForgetsCounts(Sound):
    def merge(self, other):
        counts = self.counts.copy()
        super().merge(other)
        self.counts = counts


@fault("merge-changes-answer")
class MergeKnowsOnlyItsOwnClasses(Sound):
    def merge(self, other):
        known = set(self.counts)
        super().merge(other)
        self.counts = Counter({label: self.counts[label] for label in known})


@fault("merge-confuses-images")
class NumbersItsOwnImages(Sound):
    def reset(self):
        super().reset()
        self.seen = 0

    def key(self, image, index):
        self.seen += 1
        return self.seen


@fault("merge-averages-aps")
class MergeAverages(Sound):
    def reset(self):
        super().reset()
        self.others = []

    def merge(self, other):
        self.others.append(other.compute()["AP"])

    def compute(self):
        values = [each for each in (super().compute()["AP"], *self.others) if each is not None]
        return {"AP": fmean(values) if values else None}


@fault("merge-aliases-state")
class MergeAdopts(Sound):
    def merge(self, other):
        if self.found:
            return super().merge(other)
        self.objects, self.found, self.counts = other.objects, other.found, other.counts
        return None


class StrictThreshold:
    def is_close(self, iou):
        return iou > 0.5


class NeverSorts(Sound):
    def ranked(self):
        return self.found


class CoarseScores(Sound):
    def ranked(self):
        return sorted(self.found, key=lambda row: -round(row[0], 1))
