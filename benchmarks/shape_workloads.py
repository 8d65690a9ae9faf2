"""Writes mask and keypoint workloads: OUT/segm and OUT/keypoints, each with gt.json and dt.json.

    shape_workloads.py OUT [--boxes FOLDER] [--scale 1] [--seed 0]

segm       5,000 images, 80 classes, about 37,000 polygon objects (crowds as uncompressed RLE),
           and 100 detections an image as compressed RLE with a bbox, as detectors save them
keypoints  5,000 images, about 2.2 people an image, 4 in 10 unlabelled, 20 detections an image

With --boxes, the masks are drawn inside the boxes of that folder's gt.json and dt.json.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from pycocotools import mask as coding

IMAGES, CLASSES = 5000, 80
WIDTH, HEIGHT = 640, 480
KEYPOINTS = 17
ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def random_boxes(rng, count, side):
    size = np.exp(rng.normal(np.log(side), 0.95, (count, 1)) + rng.normal(0, 0.3, (count, 2)))
    size = size.clip(2, (WIDTH, HEIGHT))
    return np.hstack([rng.random((count, 2)) * ((WIDTH, HEIGHT) - size), size])


def box_workload(rng, image_count, class_count, mean_objects, per_image, side):
    """Each object has about three guesses, and clutter makes up the rest.

    A guess keeps its object's index under "guess_of", and its error under "spread".
    """
    images, objects, detections = [], [], []
    for image in range(1, image_count + 1):
        images.append({"id": image, "width": WIDTH, "height": HEIGHT})
        count = rng.poisson(rng.gamma(1.2) * mean_objects / 1.2)
        present = (rng.zipf(1.3, 12) - 1) % class_count + 1
        guesses = []
        for box in random_boxes(rng, count, side):
            record = {"image_id": image, "category_id": int(rng.choice(present[:4]))}
            for spread in rng.uniform(0.01, 0.3, rng.poisson(3)):
                moved = np.abs(box + rng.normal(0, spread, 4) * np.tile(box[2:], 2))
                score = rng.beta(0.3 / spread, 2)
                guess = {"guess_of": len(objects), "spread": spread}
                guesses.append(record | guess | {"bbox": moved.round(2).tolist(), "score": score})
            objects.append(
                record
                | {"id": len(objects) + 1, "bbox": box.round(2).tolist()}
                | {"area": round(box[2] * box[3] * 0.6, 2), "iscrowd": int(rng.random() < 0.012)}
            )
        for box in random_boxes(rng, max(per_image - len(guesses), 0), side).round(2).tolist():
            record = {"image_id": image, "category_id": int(present[rng.integers(12)])}
            guesses.append(record | {"bbox": box, "score": rng.beta(0.7, 14)})
        detections += guesses[:per_image]
    categories = [{"id": each, "name": f"class{each}"} for each in range(1, class_count + 1)]
    return {"images": images, "annotations": objects, "categories": categories}, detections


def outline(rng, box):
    """A bumpy ellipse inside the box."""
    unit = 0.5 + CIRCLE * rng.uniform(0.44, 0.5, (len(CIRCLE), 1))
    return [(box[:2] + unit * box[2:]).round(2).ravel().tolist()]


def drawn(polygons):
    return coding.frPyObjects(polygons, HEIGHT, WIDTH)[0]


def uncompressed(mask):
    changes = np.diff(coding.decode(mask).ravel(order="F"), prepend=0).nonzero()[0]
    return {"size": mask["size"], "counts": np.diff([0, *changes, WIDTH * HEIGHT]).tolist()}


def result(detection, **shape):
    kept = {key: detection[key] for key in ("image_id", "category_id", "bbox")}
    return kept | {"score": round(detection["score"], 5)} | shape


def mask_workload(rng, ground_truth, detections):
    for each in ground_truth["annotations"]:
        polygons = outline(rng, each["bbox"])
        each["segmentation"] = uncompressed(drawn(polygons)) if each["iscrowd"] else polygons
    results = []
    for each in detections:
        mask = drawn(outline(rng, each["bbox"]))
        results.append(result(each, segmentation=mask | {"counts": mask["counts"].decode()}))
    return ground_truth, results


def pose(rng, box):
    return box[:2] + rng.random((KEYPOINTS, 2)) * box[2:]


def keypoint_workload(rng, ground_truth, detections):
    objects = ground_truth["annotations"]
    poses = [pose(rng, each["bbox"]) for each in objects]
    for each, places in zip(objects, poses, strict=True):
        is_labelled = rng.random() > 0.4 and not each["iscrowd"]
        visibility = rng.choice(3, (KEYPOINTS, 1), p=[0.3, 0.1, 0.6]) * is_labelled
        points = np.hstack([places.round() * (visibility > 0), visibility])
        each["keypoints"] = points.astype(int).ravel().tolist()
        each["num_keypoints"] = int(np.count_nonzero(visibility))
    results = []
    for each in detections:
        places = pose(rng, each["bbox"])
        if "guess_of" in each:
            error = each["spread"] * objects[each["guess_of"]]["area"] ** 0.5 / 2
            places = poses[each["guess_of"]] + rng.normal(0, error, places.shape)
        points = np.hstack([places, rng.random((KEYPOINTS, 1))])
        results.append(result(each, keypoints=points.round(2).ravel().tolist()))
    return ground_truth, results


def write(folder, ground_truth, detections):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "gt.json").write_text(json.dumps({"info": {}} | ground_truth))
    (folder / "dt.json").write_text(json.dumps(detections))
    counts = len(ground_truth["images"]), len(ground_truth["annotations"]), len(detections)
    print("{} images, {} objects, {} detections".format(*counts), "in", folder)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("--boxes", type=Path, metavar="FOLDER")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rng = np.random.default_rng(options.seed)
    if options.boxes:
        boxes = [json.loads((options.boxes / name).read_text()) for name in ("gt.json", "dt.json")]
    else:
        boxes = box_workload(rng, max(1, round(IMAGES * options.scale)), CLASSES, 7.4, 100, 60.0)
    people = box_workload(rng, len(boxes[0]["images"]), 1, 2.2, 20, 90.0)
    write(options.out / "segm", *mask_workload(rng, *boxes))
    write(options.out / "keypoints", *keypoint_workload(rng, *people))


if __name__ == "__main__":
    main()
