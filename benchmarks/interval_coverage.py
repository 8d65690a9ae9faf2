"""How often the intervals of `refmap report` hold the truth: interval_coverage.py [TRIALS [SEED]]

Each trial draws a fresh test set and three simulated detectors: A, a better B, and a twin of A with
its own luck. The truth is the number on 100,000 images. The twin's true difference from A is 0.
"""

import sys

import numpy as np

import refmap

POPULATION, IMAGE_COUNT = 100_000, 300
# The mean number of a test set's images that each class is in.
CLASSES = {
    "3 classes, each in 100 images": [100] * 3,
    "10 classes, each in 20": [20] * 10,
    "10 classes, each in 3": [3] * 10,
}
READING = {"dt_layout": "xywh", "as_given": True}
WEAK, STRONG = (0.75, 0.11), (0.8, 0.1)  # the share of objects found, and the spread of the boxes


def random_boxes(random, count):
    return np.hstack([random.uniform(0, 500, (count, 2)), random.uniform(30, 130, (count, 2))])


def objects_of(random, image_count, images_by_class):
    """Rows of image, box and class, and how hard each is. A class's objects come in clumps."""
    is_in = random.random((image_count, len(images_by_class))) * IMAGE_COUNT < images_by_class
    image, category = np.repeat(is_in.nonzero(), 1 + random.poisson(0.7, is_in.sum()), axis=1)
    hardness = random.lognormal(0, 0.4, image_count)[image] * random.lognormal(0, 0.2, len(image))
    return np.column_stack([image, random_boxes(random, len(image)), category]), hardness


def detections_of(random, objects, hardness, image_count, share_found, spread):
    """Rows of image, class, score and box. Every detector finds the same objects hard."""
    is_found = random.random(len(objects)) < share_found**hardness
    found, hardness = objects[is_found], hardness[is_found]
    shifts = random.normal(0, 0.6 * spread, (len(found), 4)) * hardness[:, None]
    found[:, 1:3] += shifts[:, :2] * found[:, 3:5]
    found[:, 3:5] *= np.exp(shifts[:, 2:])
    false = objects[random.random(len(objects)) < 0.8]
    false[:, 1:5] = random_boxes(random, len(false))
    is_elsewhere = random.random(len(false)) < 0.5
    false[is_elsewhere, 0] = random.integers(image_count, size=is_elsewhere.sum())
    scores = np.append(random.beta(3, 2 * hardness), random.beta(1.5, 4, len(false)))
    rows = np.vstack([found, false])
    return np.column_stack([rows[:, [0, 5]], scores, rows[:, 1:5]])


def simulated(random, image_count, images_by_class, detectors):
    objects, hardness = objects_of(random, image_count, images_by_class)
    truth = {
        "images": [{"id": each} for each in range(image_count)],
        "categories": [{"id": each, "name": str(each)} for each in range(len(images_by_class))],
        "annotations": [
            {"image_id": int(image), "category_id": int(category), "bbox": box}
            for image, *box, category in objects.tolist()
        ],
    }
    return truth, *(detections_of(random, objects, hardness, image_count, *d) for d in detectors)


def holds(numbers, truth):
    return [low <= truth[name] <= high for name, (low, high) in numbers.intervals.items()]


def coverage(random, images_by_class, trials):
    """For B − A, twin − A and A alone, the share of trials for each of AP, AP50 and AP75."""
    truth, *models = simulated(random, POPULATION, images_by_class, [WEAK, STRONG])
    a, b = (refmap.evaluate(truth, each, **READING).metrics for each in models)
    gain = {name: b[name] - a[name] for name in ("AP", "AP50", "AP75")}
    truths, held = (gain, dict.fromkeys(gain, 0), a), []
    for trial in range(trials):
        data = simulated(random, IMAGE_COUNT, images_by_class, [WEAK, STRONG, WEAK])
        report = refmap.make_report(*data, seed=trial, **READING)
        held.append(list(map(holds, [*report.differences, report.models[0]], truths)))
    return np.mean(held, axis=0)


def main(trials=400, seed=0):
    print(f"Per cent of {trials} trials, for AP, AP50 and AP75\n")
    print(f"| {IMAGE_COUNT} images | B − A | Twin − A | A alone |\n|---|---|---|---|")
    for name, images_by_class in CLASSES.items():
        shares = coverage(np.random.default_rng(seed), images_by_class, trials)
        cells = (", ".join(f"{100 * each:.1f}" for each in row) for row in shares)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
