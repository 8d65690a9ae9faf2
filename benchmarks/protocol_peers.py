"""Files to AP with another evaluator: protocol_peers.py NAME FOLDER prints it.

The folder is one of protocol_workloads.py. Nothing of refmap is imported.
"""

import contextlib
import importlib.util
import sys
from pathlib import Path


def hotcoco(folder):
    from hotcoco import COCO, LVISEval, LVISResults

    truth = COCO(f"{folder}/gt.json")
    evaluation = LVISEval(truth, LVISResults(truth, f"{folder}/dt.json"), "bbox")
    evaluation.run()
    return evaluation.stats[0]


def ultrafast_pycocotools(folder):
    from ultrafast_pycocotools import COCO, COCOeval

    truth = COCO(f"{folder}/gt.json")
    evaluation = COCOeval(truth, truth.loadRes(f"{folder}/dt.json"), "bbox", lvis_style=True)
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation.stats[0]


def vernier(folder):
    from vernier import _core

    truth = _core.CocoDataset.from_lvis_json(Path(folder, "gt.json").read_bytes())
    found = Path(folder, "dt.json").read_bytes()
    grid = _core.evaluate_bbox_grid(
        truth, found, parity_mode="strict", max_dets_per_image=300, use_cats=True
    )
    return grid.accumulate([300]).summarize_lvis(truth).stats[0]


def dotadevkit(folder):
    from dotadevkit.evaluate.task1 import voc_eval

    paths = f"{folder}/results/Task1_{{:s}}.txt", f"{folder}/labelTxt/{{:s}}.txt"
    files = [path for path in Path(folder, "results").iterdir() if path.stat().st_size]
    names = [path.stem.removeprefix("Task1_") for path in files]
    curves = [voc_eval(*paths, f"{folder}/images.txt", name, 0.5, True) for name in names]
    values = [value for recall, _, value in curves if recall[-1] >= 0]  # NaN: it has no object
    return sum(values) / len(values)


def effdet(folder):
    """Its evaluator is imported without the package's models, so that PyTorch is not timed."""
    import numpy as np

    vars(np).update(float_=np.float64, NAN=np.nan)
    sys.modules["effdet"] = importlib.util.module_from_spec(importlib.util.find_spec("effdet"))
    from effdet.evaluation.detection_evaluator import OpenImagesChallengeEvaluator

    ids = {}

    def by_image(name, class_column, columns):
        def class_id(label):
            return ids.setdefault(label, len(ids) + 1)

        options = {"fname": Path(folder, name), "delimiter": ",", "skiprows": 1}
        images = np.loadtxt(**options, usecols=0, dtype="U16")
        rows = np.loadtxt(
            **options, usecols=(class_column, *columns), converters={class_column: class_id}
        )
        starts = np.flatnonzero(np.r_[True, images[1:] != images[:-1]])
        return dict(zip(images[starts].tolist(), np.split(rows, starts[1:]), strict=True))

    objects = by_image("boxes.csv", 1, (4, 2, 5, 3, 6))
    labels = by_image("labels.csv", 2, (3,))
    found = by_image("predictions.csv", 1, (5, 3, 6, 4, 2))
    evaluator = OpenImagesChallengeEvaluator([{"id": id, "name": name} for name, id in ids.items()])
    for image, its_labels in labels.items():
        held, seen = objects.get(image, np.zeros((0, 6))), found[image]
        truth = {"bbox": held[:, 1:5], "cls": held[:, 0].astype(int), "group_of": held[:, 5] == 1}
        evaluator.add_single_ground_truth_image_info(
            image, truth | {"img_cls": its_labels[:, 0].astype(int)}
        )
        evaluator.add_single_detected_image_info(
            image, {"bbox": seen[:, 1:5], "cls": seen[:, 0].astype(int), "score": seen[:, 5]}
        )
    return next(iter(evaluator.evaluate().values()))


if __name__ == "__main__":
    name, folder = sys.argv[1:]
    with contextlib.redirect_stdout(sys.stderr):
        value = globals()[name.replace("-", "_")](folder)
    print(float(value))
