"""Measures refmap beside its peers, in one run, and prints Markdown tables of ratios.

    run.py [SECTION ...] [--seed N] [--limit SECONDS]

Every section runs by default, which takes about half an hour. Workloads come from a fresh seed.
The run fails if a COCO peer's numbers differ from refmap's.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from measure import HERE, measure, refmap, script, table
from peers import COCO_PEERS, VOC_PEERS

SHAPES = ("coco", "dense", "many-classes")
EXAMPLE = [
    HERE.parent / "fixtures/example" / f"{each}.json" for each in ("ground_truth", "detections")
]


@cache
def workload(shape, scale=1):
    if shape == "tiny":
        return EXAMPLE
    folder = scratch / f"{shape}-{scale}"
    words = [folder, "--shape", shape, "--scale", scale, "--seed", options.seed]
    generate("make_workload.py", *words)
    return [folder / "gt.json", folder / "dt.json"]


def generate(name, *words):
    subprocess.run([sys.executable, HERE / name, *map(str, words)], check=True, capture_output=True)


def cost(run):
    return f"{run.seconds:.2f} s, {run.megabytes:.0f} MB"


def times(run, base):
    ratios = f"{run.seconds / base.seconds:.2f}× time, {run.megabytes / base.megabytes:.2f}× memory"
    return ratios if run.output is not None else f"over {run.seconds / base.seconds:.0f}× time"


def beside_peers(label, files, peers, iou_type="bbox"):
    ours = refmap("evaluate", *files, "--iou-type", iou_type)
    metrics = json.loads(refmap("evaluate", *files, "--iou-type", iou_type, "--json").output)[
        "metrics"
    ]
    numbers = [-1 if each is None else each for each in metrics.values()]
    cells = []
    for name in peers:
        theirs = script("peers.py", name, *files, iou_type, limit=options.limit)
        if theirs.output is not None:
            printed = json.loads(theirs.output.splitlines()[-1])[: len(numbers)]
            if any(abs(a - b) > 1e-12 for a, b in zip(numbers, printed, strict=True)):
                sys.exit(f"{name} differs on {label}: {printed}, against {numbers}")
        cells.append(times(theirs, ours))
    return [label, cost(ours), *cells]


def boxes():
    rows = (beside_peers(shape, workload(shape), COCO_PEERS) for shape in ("tiny", *SHAPES))
    table("COCO boxes: each peer over refmap", ["", "refmap", *COCO_PEERS], rows)


def voc():
    def row(shape):
        ours = refmap("evaluate", *workload(shape), "--protocol", "voc2010")
        eleven = refmap("evaluate", *workload(shape), "--protocol", "voc2007")
        limit = min(options.limit, 25)  # far past ten times our own
        theirs = (script("peers.py", name, *workload(shape), limit=limit) for name in VOC_PEERS)
        return [shape, cost(ours), *(times(each, ours) for each in (eleven, *theirs))]

    table(
        "VOC: each over refmap's voc2010", ["", "voc2010", "voc2007", *VOC_PEERS], map(row, SHAPES)
    )


def shapes():
    generate("shape_workloads.py", scratch, "--seed", options.seed)
    rows = (
        beside_peers(
            kind, [scratch / kind / "gt.json", scratch / kind / "dt.json"], COCO_PEERS, kind
        )
        for kind in ("segm", "keypoints")
    )
    table("Masks and keypoints: each peer over refmap", ["", "refmap", *COCO_PEERS], rows)


def scale():
    def row(shape):
        small, large = (refmap("evaluate", *workload(shape, each)) for each in (1, 10))
        peer = script(
            "peers.py", "ultrafast-pycocotools", *workload(shape, 10), limit=options.limit
        )
        for path in workload(shape, 10):
            path.unlink()
        return [shape, cost(large), times(large, small), times(peer, large)]

    header = ["", "refmap", "over its own at the first size", "ultrafast-pycocotools over refmap"]
    table("Ten times the input", header, map(row, SHAPES))


def one_image():
    chance = random.Random(options.seed)
    places = [[chance.uniform(0, 4000), chance.uniform(0, 4000), 30, 30] for _ in range(10_000)]
    objects = [{"image_id": 1, "category_id": 1, "bbox": box} for box in places]
    found = [
        row
        | {"bbox": [each + chance.uniform(-4, 4) for each in row["bbox"]], "score": chance.random()}
        for row in objects
    ]
    truth = {"images": [{"id": 1}], "categories": [{"id": 1}], "annotations": objects}
    files = [scratch / "one_gt.json", scratch / "one_dt.json"]
    for path, content in zip(files, (truth, found), strict=True):
        path.write_text(json.dumps(content))
    runs = [
        refmap("evaluate", *files, *words)
        for words in (["--protocol", "voc2010"], ["--max-detections", "10000"])
    ]
    table("One image, 10,000 objects and 10,000 detections", ["voc2010", "coco"], [map(cost, runs)])


def start():
    numpy = measure(sys.executable, "-c", "import numpy")
    runs = {
        "import refmap": measure(sys.executable, "-c", "import refmap"),
        "refmap --help": refmap("--help"),
    }
    rows = [
        [name, f"{run.seconds / numpy.seconds:.2f}× importing numpy"] for name, run in runs.items()
    ]
    seconds = json.loads(script("in_process.py", "tiny", *workload("coco", 0.01)).output)
    ratio = seconds["refmap"] / seconds["pycocotools"]
    rows.append(
        ["a few boxes, from Python", f"{ratio:.2f}× pycocotools ({seconds['refmap'] * 1e3:.2f} ms)"]
    )
    table("Small jobs", ["", "time"], rows)


def readers():
    seconds = json.loads(script("in_process.py", "readers", *workload("coco")).output)
    rows = ([name, f"{each / seconds['coco_json']:.2f}×"] for name, each in seconds.items())
    table(
        "Loading 500,000 detections", ["", f"over COCO JSON ({seconds['coco_json']:.2f} s)"], rows
    )


def commands():
    def row(shape):
        files = workload(shape)
        base = refmap("evaluate", *files)
        runs = refmap("explain", *files), refmap("identify", *files, "--reported", "0.512")
        return [shape, *(f"{run.seconds:.1f} s, {run.seconds / base.seconds:.1f}×" for run in runs)]

    table("Commands, over evaluate", ["", "explain", "identify"], map(row, ("tiny", "coco")))


def certify():
    own = float(script("own_time.py").output)
    verdict = refmap("certify", "pycocotools").seconds
    rows = [
        [
            "verdict on pycocotools",
            f"{verdict:.1f} s, {verdict / own:.2f}× its own time on the cases",
        ]
    ]
    for name in ("list-of-dicts", "per-image", "trapezoid"):
        plain, full = (
            refmap("certify", name, *more, statuses=[1]) for more in (["--no-diagnosis"], [])
        )
        rows.append(
            [
                f"diagnosis of {name}",
                f"adds {full.seconds - plain.seconds:.1f} s to {plain.seconds:.1f} s",
            ]
        )
    table("Certifying", ["", "time"], rows)


SECTIONS = {
    each.__name__: each
    for each in (boxes, voc, shapes, scale, one_image, start, readers, commands, certify)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--limit", type=float, default=150, help="after which a peer is stopped")
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"no such section: {', '.join(unknown)}")
    print(f"Seed {options.seed}.")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for section in options.sections or SECTIONS:
            SECTIONS[section]()
