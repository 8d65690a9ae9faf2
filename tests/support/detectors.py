"""Data sets of several realistic kinds, and detectors of every quality, from a seed."""

import numpy as np

WIDTH, HEIGHT = 640, 480
# objects in an image, median side, spread of the sides' logarithm, and spread of the places
SCENES = {
    "everyday": (5, 70, 0.8, 1.0),
    "one large object": (0, 300, 0.2, 0.4),
    "dense": (60, 40, 0.2, 1.0),
    "aerial": (15, 12, 0.3, 1.0),
    "fixed camera": (6, 80, 0.4, 1.0),
}
# share of objects found, error of the box as a share of its size, share of wrong classes, clutter
FAIR = (0.8, 0.06, 0.05, 0.5)


def random_boxes(rng, count, side, variety, reach=1.0):
    size = side * np.exp(rng.normal(0, variety, (count, 1)) + rng.normal(0, 0.25, (count, 2)))
    size = np.clip(size, 3, (WIDTH - 2, HEIGHT - 2))
    return np.hstack(
        [(0.5 + reach * (rng.random((count, 2)) - 0.5)) * ((WIDTH, HEIGHT) - size), size]
    )


def data_set(rng, scene, image_count, class_count):
    """Rows of image, class and box. Some classes are far commoner than others."""
    crowding, *shape = SCENES[scene]
    weights = 1 / np.arange(1, class_count + 1)
    rows = []
    for image in range(image_count):
        if image and scene == "fixed camera":
            box = np.abs(box + rng.normal(0, 2, box.shape))  # noqa: F821
        else:
            box = random_boxes(rng, 1 + rng.poisson(crowding), *shape)
        classes = rng.choice(class_count, len(box), p=weights / weights.sum())
        rows.append(np.column_stack([np.full(len(box), image), classes, box]))
    return np.vstack(rows)


def detect(
    rng, objects, class_count, found, error, confusion, clutter, *, scale=1.0, favourite=None
):
    """Rows of image, class, box and score. `scale` is a bias in size; `favourite`, one in class."""
    hits = objects[rng.random(len(objects)) < found].copy()
    size = hits[:, 4:] * scale * np.exp(rng.normal(0, error, (len(hits), 2)))
    hits[:, 2:4] += (hits[:, 4:] - size) / 2 + hits[:, 4:] * rng.normal(0, error, (len(hits), 2))
    hits[:, 4:] = size
    count = int(clutter * len(objects))
    places = rng.choice(objects[:, 0], count), rng.integers(class_count, size=count)
    false = np.column_stack([*places, random_boxes(rng, count, rng.choice([15, 60, 250]), 0.5)])
    is_confused = rng.random(len(hits)) < confusion
    wrong = rng.integers(class_count, size=is_confused.sum()) if favourite is None else favourite
    hits[is_confused, 1] = wrong
    scores = np.concatenate([rng.beta(3, 1.5, len(hits)), rng.beta(1.2, 3, count)])
    return np.column_stack([np.vstack([hits, false]), scores])


def any_detector(rng, objects, class_count):
    """From perfect to untrained."""
    return detect(
        rng,
        objects,
        class_count,
        found=rng.choice([0, 0.1, 0.5, 1]),
        error=rng.choice([0, 0.05, 0.15, 0.3, 0.6]),
        confusion=rng.choice([0, 0.3, 0.7, 1]),
        clutter=rng.choice([0, 0.5, 3, 10]),
        scale=rng.choice([1, 1, 0.6, 1.5]),
        favourite=rng.choice([None, None, rng.integers(class_count)]),
    )


def in_layout(box, layout):
    x, y, width, height = box.T
    numbers = {
        "xywh": (x, y, width, height),
        "xyxy": (x, y, x + width, y + height),
        "yxyx": (y, x, y + height, x + width),
        "cxcywh": (x + width / 2, y + height / 2, width, height),
    }[layout.removeprefix("normalised-")]
    return np.column_stack(numbers) / ((WIDTH, HEIGHT) * 2 if "normalised" in layout else 1)


def as_coco(objects, image_count, class_ids, layout="xywh"):
    """Files are numbered in another order than the ids."""
    size = {"width": WIDTH, "height": HEIGHT}
    return {
        "images": [
            {"id": at, "file_name": f"{image_count - 1 - at:04}.jpg", **size}
            for at in range(image_count)
        ],
        "categories": [{"id": key, "name": f"class {key}"} for key in class_ids],
        "annotations": as_records(objects, class_ids, layout),
    }


def as_records(rows, class_ids, layout="xywh"):
    return [
        {"image_id": int(row[0]), "category_id": class_ids[int(row[1])], "bbox": box}
        | ({"score": row[6]} if len(row) > 6 else {})
        for row, box in zip(rows.tolist(), in_layout(rows[:, 2:6], layout).tolist(), strict=True)
    ]


def as_dicts(rows, image_count, class_ids, layout="xyxy"):
    """One for each image, which are read as xyxy."""
    return [
        {
            "image_id": image,
            "boxes": in_layout(own[:, 2:6], layout),
            "labels": np.array(class_ids)[own[:, 1].astype(int)],
            "scores": own[:, 6],
        }
        for image in range(image_count)
        for own in [rows[rows[:, 0] == image]]
    ]
