"""VOC2010 mAP, written as such scripts often are, to show that refmap can run one unchanged.

Its arithmetic is right, and its manners are bad on purpose. It moves to its own folder, reads from
fixed places there, needs complete XML with whole numbers, trusts a cache, empties a folder, and
prints a rounded percentage among other lines. docs/adapters.md has the command that certifies it.
"""

import os
import pickle
import shutil
from pathlib import Path
from xml.etree import ElementTree


def read_objects():
    objects = []
    for path in sorted(Path("input/annotations").glob("*.xml")):
        for node in ElementTree.parse(path).findall("object"):
            corners = [node.find(f"bndbox/{side}") for side in ("xmin", "ymin", "xmax", "ymax")]
            objects.append(
                {
                    "image": path.stem,
                    "name": node.find("name").text,
                    "pose": node.find("pose").text,
                    "truncated": int(node.find("truncated").text),
                    "difficult": int(node.find("difficult").text),
                    "box": [int(corner.text) for corner in corners],
                }
            )
    return objects


def read_detections():
    detections = []
    for path in sorted(Path("input/detections").glob("*.txt")):
        for line in path.read_text().splitlines():
            name, score, *box = line.split()
            detections.append((name, float(score), path.stem, [float(each) for each in box]))
    return sorted(detections, key=lambda detection: -detection[1])


def iou(a, b):
    width, height = (max(0, min(a[i + 2], b[i + 2]) - max(a[i], b[i]) + 1) for i in (0, 1))
    areas = sum((box[2] - box[0] + 1) * (box[3] - box[1] + 1) for box in (a, b))
    return width * height / (areas - width * height)


def average_precision(objects, detections):
    by_image = {}
    for each in objects:
        by_image.setdefault(each["image"], []).append(each)
    precisions, counted_so_far = [], 0
    for _, _, image, box in detections:
        best = max(by_image.get(image, []), key=lambda each: iou(box, each["box"]), default=None)
        hit = best is not None and iou(box, best["box"]) >= 0.5
        if hit and best["difficult"]:
            continue
        counted_so_far += 1
        if hit and not best.get("used"):
            best["used"] = True
            precisions.append((len(precisions) + 1) / counted_so_far)
    total = highest = 0
    for precision in reversed(precisions):
        highest = max(highest, precision)
        total += highest
    return total / sum(not each["difficult"] for each in objects)


os.chdir(Path(__file__).resolve().parent)
shutil.rmtree("output", ignore_errors=True)
Path("output").mkdir()

cache = Path("annotations.pickle")
if not cache.exists():
    cache.write_bytes(pickle.dumps(read_objects()))
all_objects, all_detections = pickle.loads(cache.read_bytes()), read_detections()

values = []
for name in sorted({each["name"] for each in all_objects if not each["difficult"]}):
    of_class = [each for each in all_objects if each["name"] == name]
    values.append(average_precision(of_class, [row for row in all_detections if row[0] == name]))
    print(f"{name} AP = {100 * values[-1]:.2f}%")
summary = f"mAP = {100 * sum(values) / len(values):.2f}%" if values else "mAP = n/a"
Path("output/summary.txt").write_text(summary)
print(summary)
