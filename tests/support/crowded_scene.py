"""A small data set on which the frameworks' rules give different numbers.

Objects stand close together and have several detections each. One class has no objects.
"""

import random


def crowded_scene():
    draw, objects, detections = random.Random(18).random, [], []

    def near(box, spread):
        return [round(value + (draw() - 0.5) * spread * box[2], 2) for value in box]

    for image in range(1, 13):
        for category in (1, 2):
            first = [40 + int(200 * draw()) for _ in "xy"] + [20 + int(60 * draw())] * 2
            for _ in range(3):
                box = [round(value) for value in near(first, 0.4)]
                row = {"image_id": image, "category_id": category}
                objects.append(
                    {
                        **row,
                        "id": len(objects) + 1,
                        "bbox": box,
                        "area": box[2] * box[3],
                        "iscrowd": 0,
                    }
                )
                for _ in range(int(2.6 * draw())):
                    found = {"bbox": near(box, 0.45 * draw()), "score": round(draw(), 5)}
                    detections.append(row | found)
    detections.append({"image_id": 1, "category_id": 3, "bbox": [5, 5, 30, 30], "score": 0.6})
    ground_truth = {
        "images": [{"id": each, "width": 400, "height": 400} for each in range(1, 13)],
        "categories": [{"id": each, "name": f"class {each}"} for each in (1, 2, 3)],
        "annotations": objects,
    }
    return ground_truth, detections
