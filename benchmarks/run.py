"""Measures refmap beside its peers, in one run, and prints Markdown tables of ratios.

    run.py [SECTION ...] [--seed N] [--limit SECONDS]

Every section runs by default, which takes about 45 minutes. Workloads come from a fresh seed.
The run fails if a COCO peer's numbers differ from refmap's.
"""

import argparse
import compileall
import json
import random
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from measure import HERE, REFMAP, evaluate, measure, once, refmap, script, table
from peers import COCO_PEERS, RUST_PEERS, VOC_PEERS

SHAPES = ("coco", "dense", "many-classes")
EVERY_SHAPE = ("tiny", *SHAPES)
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


def shape_workload(kind, scale):
    folder = scratch / f"shapes-{scale}"
    if not folder.exists():
        generate("shape_workloads.py", folder, "--scale", scale, "--seed", options.seed)
    return [folder / kind / "gt.json", folder / kind / "dt.json"]


def generate(name, *words):
    subprocess.run([sys.executable, HERE / name, *map(str, words)], check=True, capture_output=True)


def cost(run):
    return f"{run.seconds:.2f} s, {run.megabytes:.0f} MB"


def times(run, base):
    ratios = f"{run.seconds / base.seconds:.2f}× time, {run.megabytes / base.megabytes:.2f}× memory"
    return ratios if run.output is not None else f"over {run.seconds / base.seconds:.0f}× time"


def from_python(files, **settings):
    code = f"import sys, refmap; refmap.evaluate(*sys.argv[1:], **{settings})"
    return measure(sys.executable, "-c", code, *files)


def metrics_of(*words):
    return json.loads(once([REFMAP, "evaluate", *words, "--json"], 3600, [0]).output)["metrics"]


def beside_peers(label, files, iou_type="bbox"):
    words = [*files, "--iou-type", iou_type]
    ours = evaluate(*words)
    numbers = [-1 if each is None else each for each in metrics_of(*words).values()]
    cells = [times(from_python(files, iou_type=iou_type), ours)]
    for name in COCO_PEERS:
        theirs = script("peers.py", name, *files, iou_type, limit=options.limit)
        if theirs.output is not None:
            printed = last_line(theirs)[: len(numbers)]
            if any(abs(a - b) > 1e-12 for a, b in zip(numbers, printed, strict=True)):
                sys.exit(f"{name} differs on {label}: {printed}, against {numbers}")
        cells.append(times(theirs, ours))
    return [label, cost(ours), *cells]


def last_line(run):
    return json.loads(run.output.splitlines()[-1])


def boxes():
    rows = (beside_peers(shape, workload(shape)) for shape in EVERY_SHAPE)
    table("COCO boxes: each over refmap", ["", "refmap", "from Python", *COCO_PEERS], rows)


def memory():
    def row(shape):
        seconds = last_line(in_process("memory", shape))
        ours = seconds["refmap"]
        return [shape, f"{ours:.3f} s", *(f"{seconds[name] / ours:.2f}×" for name in RUST_PEERS)]

    header = ["", "refmap", *RUST_PEERS]
    table("COCO boxes in memory: each over refmap", header, map(row, EVERY_SHAPE))


def in_process(what, shape, scale=1):
    """It repeats its calls itself."""
    return once([sys.executable, HERE / "in_process.py", what, *workload(shape, scale)], 3600, [0])


def voc():
    def row(shape):
        files = workload(shape)
        ours = evaluate(*files, "--protocol", "voc2010")
        number = metrics_of(*files, "--protocol", "voc2010")["AP"]
        others = [from_python(files, protocol="voc2010"), evaluate(*files, "--protocol", "voc2007")]
        cells = [times(each, ours) for each in others]
        for name in VOC_PEERS:
            theirs = script("peers.py", name, *files, limit=min(options.limit, 25))  # far past 10×
            gap = f", AP {last_line(theirs)[0] - number:+.0e}" if theirs.output else ""
            cells.append(times(theirs, ours) + gap)
        return [shape, cost(ours), *cells]

    header = ["", "voc2010", "from Python", "voc2007", *VOC_PEERS]
    table("VOC: each over refmap's voc2010", header, map(row, EVERY_SHAPE))


def shapes():
    rows = (
        beside_peers(f"{kind}{label}", shape_workload(kind, size), kind)
        for kind in ("segm", "keypoints")
        for label, size in [(", tiny", 0.002), ("", 1)]
    )
    table("Masks and keypoints: each over refmap", ["", "refmap", "from Python", *COCO_PEERS], rows)


def scale():
    def growth(small, large, *words):
        first, tenfold = (evaluate(*files, *words) for files in (small, large))
        return tenfold, [cost(tenfold), times(tenfold, first)]

    def rows():
        for shape in SHAPES:
            small, large = workload(shape), workload(shape, 10)
            ours, cells = growth(small, large)
            peer = script("peers.py", "ultrafast-pycocotools", *large, limit=options.limit)
            yield [shape, *cells, times(peer, ours)]
            yield [f"{shape}, voc2010", *growth(small, large, "--protocol", "voc2010")[1], ""]
            for path in large:
                path.unlink()
        for kind in ("segm", "keypoints"):  # ten times the masks would be a file of 1.7 GB
            sizes = shape_workload(kind, 0.1), shape_workload(kind, 1)
            yield [f"{kind}, from a tenth", *growth(*sizes, "--iou-type", kind)[1], ""]

    header = ["", "refmap", "over its own at the first size", "ultrafast-pycocotools over refmap"]
    table("Ten times the input", header, rows())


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
        evaluate(*files, *words)
        for words in (["--protocol", "voc2010"], ["--max-detections", "10000"])
    ]
    table("One image, 10,000 objects and 10,000 detections", ["voc2010", "coco"], [map(cost, runs)])


def start():
    numpy = measure(sys.executable, "-c", "import numpy")
    runs = {
        "import refmap": measure(sys.executable, "-c", "import refmap"),
        "and its first use": measure(sys.executable, "-c", "from refmap import evaluate"),
        "refmap --help": refmap("--help"),
    }
    rows = [
        [name, f"{run.seconds / numpy.seconds:.2f}× importing numpy"] for name, run in runs.items()
    ]
    seconds = last_line(in_process("tiny", "coco", 0.01))
    ratio = seconds["refmap"] / seconds["pycocotools"]
    rows.append(
        ["a few boxes, from Python", f"{ratio:.2f}× pycocotools ({seconds['refmap'] * 1e3:.2f} ms)"]
    )
    table("Small jobs", ["", "time"], rows)


def readers():
    columns = [last_line(in_process("readers", shape)) for shape in EVERY_SHAPE]
    rows = [["COCO JSON", *(f"{seconds['coco_json']:.3g} s" for seconds in columns)]]
    rows += [
        [name, *(f"{seconds[name] / seconds['coco_json']:.2f}×" for seconds in columns)]
        for name in list(columns[0])[1:]
    ]
    table("Loading detections, over COCO JSON", ["", *EVERY_SHAPE], rows)


def commands():
    def row(shape):
        files = workload(shape)
        base = refmap("evaluate", *files)
        unknown = refmap("identify", *files, "--reported", "0.512", statuses=(0, 1))
        runs = refmap("explain", *files), unknown
        return [shape, *(f"{run.seconds:.1f} s, {run.seconds / base.seconds:.1f}×" for run in runs)]

    table("Commands, over evaluate", ["", "explain", "identify"], map(row, EVERY_SHAPE))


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
    for each in (boxes, memory, voc, shapes, scale, one_image, start, readers, commands, certify)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--limit", type=float, default=400, help="after which a peer is stopped")
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"no such section: {', '.join(unknown)}")
    for package in ("refmap", "conformance"):  # as installing would, and as the peers are
        compileall.compile_dir(HERE.parent / package, quiet=1)
    print(f"Seed {options.seed}.")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for section in options.sections or SECTIONS:
            SECTIONS[section]()
