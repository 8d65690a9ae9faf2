"""shape_fuzzing.py COUNT: scores damaged masks and keypoints under a cap on memory.

Prints how many were scored and how many refused. Anything else ends the process.
"""

import copy
import math
import random
import resource
import sys
from pathlib import Path

import numpy as np
from shape_scenes import HEIGHT, SQUARE, WIDTH, compressed, overlaps_in, scene, uncompressed

import refmap

MEMORY = 2**30  # bytes, beyond what the libraries have already reserved
STRANGE = [
    *(0, 1, -1, 2, 0.5, 48, 10**5, 10**6, -(10**6), 2**29, 2**31, 2**32, 2**63, 10**400, 1e308),
    *(math.nan, math.inf, None, True, "", "3", "x", "\ud800", b"0", [], [[]], [1, 2], {}),
]


def damaged(rng, value):
    """The value with one part replaced, dropped or repeated."""
    if isinstance(value, dict) and value and rng.random() < 0.95:
        key = rng.choice(list(value))
        return value | {key: damaged(rng, value[key])}
    if isinstance(value, list | str) and value and rng.random() < 0.95:
        index = rng.randrange(len(value))
        kept = value[index : index + 1]
        if isinstance(value, str):
            changed = chr(rng.randrange(40, 120))
        else:
            changed = [damaged(rng, value[index])]
        middle = rng.choice([changed, changed, changed, kept * 0, kept * 2, changed * 8])
        return value[:index] + middle + value[index + 1 :]
    return copy.deepcopy(rng.choice(STRANGE))


def damaged_scene(rng):
    pixels = np.random.default_rng(rng.getrandbits(32)).random((HEIGHT, WIDTH)) < rng.random()
    masks = [SQUARE, SQUARE * 2, compressed(pixels), uncompressed(pixels), pixels.tolist()]
    pose = {"keypoints": [1, 1, 2, 5, 4, 1], "num_keypoints": 2}
    iou_type = rng.choice(["segm"] * 4 + ["keypoints"])
    records = [
        {"segmentation": rng.choice(masks)} if iou_type == "segm" else pose for _ in range(4)
    ]
    for index in rng.choices(range(4), k=rng.choice([1, 1, 2, 3])):
        key = rng.choice(list(records[index]))
        records[index] = records[index] | {key: damaged(rng, records[index][key])}
    size = rng.choice([(HEIGHT, WIDTH)] * 8 + [None, (rng.choice(STRANGE), WIDTH)])
    objects = [each | {"area": 12} for each in records[:2]]
    return scene(objects, records[2:], size), iou_type


def main(count):
    cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    refused = 0
    for seed in range(count):
        inputs, iou_type = damaged_scene(random.Random(seed))
        sigmas = [0.1, 0.2] if iou_type == "keypoints" else None
        try:
            overlaps = overlaps_in(
                refmap.evaluate(*inputs, as_given=True, iou_type=iou_type, sigmas=sigmas)
            )
            assert ((overlaps >= 0) & (overlaps <= 1)).all()
        except refmap.InputError:
            refused += 1
        except Exception as error:
            raise SystemExit(f"{error!r} on {inputs!r}") from error
    print(count - refused, refused)


if __name__ == "__main__":
    main(int(sys.argv[1]))
