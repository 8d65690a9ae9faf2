# mAP for our labelling tool's export.
#   ground_truth = {"a.jpg": [{"class": "cat", "box": [l, t, r, b], "difficult": False}]}
#   predictions  = {"a.jpg": [{"class": "cat", "box": [l, t, r, b], "confidence": 0.9}]}

MIN_OVERLAP = 0.5


def pixels(box):
    return (box[2] - box[0] + 1) * (box[3] - box[1] + 1)


def get_iou(a, b):
    common = [max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])]
    if common[2] - common[0] + 1 <= 0 or common[3] - common[1] + 1 <= 0:
        return 0
    return pixels(common) / (pixels(a) + pixels(b) - pixels(common))


def get_map(ground_truth, predictions):
    counter = {}
    for objects in ground_truth.values():
        for obj in objects:
            if not obj.get("difficult"):
                counter[obj["class"]] = counter.get(obj["class"], 0) + 1

    results = {}
    for class_name in sorted(counter):
        candidates = []
        for filename, items in predictions.items():
            for item in items:
                if item["class"] == class_name:
                    candidates.append((item["confidence"], filename, item["box"]))
        candidates.sort(key=lambda c: c[0], reverse=True)

        used = set()
        right = wrong = 0
        precision_at_hit = []
        for _, filename, box in candidates:
            best_iou, best = -1, None
            objects = ground_truth.get(filename, [])
            for number, obj in enumerate(objects):
                if obj["class"] != class_name:
                    continue
                iou = get_iou(box, obj["box"])
                if iou > best_iou:
                    best_iou, best = iou, number
            key = (filename, best)
            if best_iou < MIN_OVERLAP:
                wrong += 1
            elif objects[best].get("difficult"):
                continue
            elif key in used:
                wrong += 1  # found twice
            else:
                used.add(key)
                right += 1
                precision_at_hit.append(right / (right + wrong))

        # every hit raises recall by the same step
        total = highest = 0
        for precision in reversed(precision_at_hit):
            highest = max(highest, precision)
            total += highest
        results[class_name] = 100 * total / counter[class_name]

    if not results:
        return {"mAP": None, "per_class": {}}
    return {"mAP": sum(results.values()) / len(results), "per_class": results}
