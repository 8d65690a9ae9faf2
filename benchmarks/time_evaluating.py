"""The benchmark's sections on evaluating: beside peers, as the input grows, and in each format."""

import json
import random
import sys

from measure import HERE, REFMAP, evaluate, from_python, measure, once, refmap, script, table
from peers import COCO_PEERS, RUST_PEERS, VOC_PEERS
from workloads import BOXES, SHAPES

EVERY_BOXES = ("tiny", *BOXES)
FEW_SHAPES = 0.002  # of the workload: ten images


def cost(run):
    return f"{run.seconds:.2f} s ({run.cpu_seconds:.2f} of CPU), {run.megabytes:.0f} MB"


def times(run, base):
    ratios = f"{run.seconds / base.seconds:.2f}× time, {run.megabytes / base.megabytes:.2f}× memory"
    return ratios if run.output is not None else f"over {run.seconds / base.seconds:.0f}× time"


def python_evaluates(files, **settings):
    return from_python(f"refmap.evaluate(*files, **{settings})", files)


def last_line(run):
    return json.loads(run.output.splitlines()[-1])


def in_process(what, files):
    """It repeats its calls itself."""
    return last_line(once([sys.executable, HERE / "in_process.py", what, *files], 3600, [0]))


def metrics_of(*words):
    return json.loads(once([REFMAP, "evaluate", *words, "--json"], 3600, [0]).output)["metrics"]


def beside_peers(bench, label, files, iou_type, peers):
    words = [*files, "--iou-type", iou_type]
    numbers = [-1 if each is None else each for each in metrics_of(*words).values()]
    ours = evaluate(*words)

    def cell(name):
        if name not in peers and not bench.is_full:
            return ""
        theirs = script("peers.py", name, *files, iou_type, limit=bench.limit)
        if theirs.output is not None:
            printed = last_line(theirs)[: len(numbers)]
            if any(abs(a - b) > 1e-12 for a, b in zip(numbers, printed, strict=True)):
                sys.exit(f"{name} differs on {label}: {printed}, against {numbers}")
        return times(theirs, ours)

    python = times(python_evaluates(files, iou_type=iou_type), ours)
    return [label, cost(ours), python, *map(cell, COCO_PEERS)]


def boxes(bench):
    peers = {"tiny": COCO_PEERS, "coco": ("pycocotools", *RUST_PEERS)}
    rows = (
        beside_peers(bench, name, bench.files(name), "bbox", peers.get(name, RUST_PEERS))
        for name in EVERY_BOXES
    )
    table("COCO boxes: each over refmap", ["", "refmap", "from Python", *COCO_PEERS], rows)


def memory(bench):
    def row(name):
        seconds = in_process("memory", bench.files(name))
        ours = seconds["refmap"]
        return [name, f"{ours:.3f} s", *(f"{seconds[peer] / ours:.2f}×" for peer in RUST_PEERS)]

    header = ["", "refmap", *RUST_PEERS]
    table("COCO boxes in memory: each over refmap", header, map(row, EVERY_BOXES))


def voc(bench):
    def row(name):
        files = bench.files(name)
        number = metrics_of(*files, "--protocol", "voc2010")["AP"]
        ours = evaluate(*files, "--protocol", "voc2010")
        python = python_evaluates(files, protocol="voc2010")

        def cell(peer):
            if not (bench.is_full or name == "tiny" or peer == "object-detection-metrics"):
                return ""
            theirs = script("peers.py", peer, *files, limit=min(bench.limit, 25))  # far past 10×
            gap = f", AP {last_line(theirs)[0] - number:+.0e}" if theirs.output else ""
            return times(theirs, ours) + gap

        others = python, evaluate(*files, "--protocol", "voc2007")
        return [name, cost(ours), *(times(each, ours) for each in others), *map(cell, VOC_PEERS)]

    header = ["", "voc2010", "from Python", "voc2007", *VOC_PEERS]
    names = EVERY_BOXES if bench.is_full else ("tiny", "coco")
    table("VOC: each over refmap's voc2010", header, map(row, names))


def shapes(bench):
    sizes = (", tiny", FEW_SHAPES, COCO_PEERS), ("", 1, ("pycocotools", *RUST_PEERS))
    rows = (
        beside_peers(bench, f"{name}{label}", bench.files(name, size), name, peers)
        for name in SHAPES
        for label, size, peers in sizes
    )
    table("Masks and keypoints: each over refmap", ["", "refmap", "from Python", *COCO_PEERS], rows)


def scale(bench):
    """Starting up is taken off too, since it hides how the rest grows."""
    start = evaluate(*bench.files("tiny"))

    def row(name, size, *words):
        first, tenfold = (evaluate(*bench.files(name, size * each), *words) for each in (1, 10))
        less_start = (tenfold.seconds - start.seconds) / (first.seconds - start.seconds)
        label = f"{name}, {words[1]}" if name in BOXES else name
        return [label, cost(tenfold), times(tenfold, first), f"{less_start:.1f}× time"]

    def rows():
        for name in BOXES:
            for protocol in "coco", "voc2010":
                yield row(name, 1 if bench.is_full else 0.1, "--protocol", protocol)
        for name in SHAPES:  # ten times the masks would be a file of 1.7 GB
            yield row(name, 0.1, "--iou-type", name)

    header = ["", "refmap", "over a tenth of it", "less starting up"]
    table("Ten times the input", header, rows())


def one_image(bench):
    chance = random.Random(bench.seed)
    places = [[chance.uniform(0, 4000), chance.uniform(0, 4000), 30, 30] for _ in range(10_000)]
    objects = [{"image_id": 1, "category_id": 1, "bbox": box} for box in places]
    found = [
        row
        | {"bbox": [each + chance.uniform(-4, 4) for each in row["bbox"]], "score": chance.random()}
        for row in objects
    ]
    truth = {"images": [{"id": 1}], "categories": [{"id": 1}], "annotations": objects}
    bench.folder.mkdir(parents=True, exist_ok=True)
    files = [bench.folder / "one_gt.json", bench.folder / "one_dt.json"]
    for path, content in zip(files, (truth, found), strict=True):
        path.write_text(json.dumps(content))
    runs = [
        evaluate(*files, *words)
        for words in (["--protocol", "voc2010"], ["--max-detections", "10000"])
    ]
    table("One image, 10,000 objects and 10,000 detections", ["voc2010", "coco"], [map(cost, runs)])


def start(bench):
    numpy = measure(sys.executable, "-c", "import numpy")
    runs = {
        "import refmap": measure(sys.executable, "-c", "import refmap"),
        "and its first use": measure(sys.executable, "-c", "from refmap import evaluate"),
        "refmap --help": refmap("--help"),
    }
    rows = [
        [name, f"{run.seconds / numpy.seconds:.2f}× importing numpy"] for name, run in runs.items()
    ]
    seconds = in_process("tiny", bench.files("coco", 0.1))
    ratio = seconds["refmap"] / seconds["pycocotools"]
    rows.append(
        ["a few boxes, from Python", f"{ratio:.2f}× pycocotools ({seconds['refmap'] * 1e3:.2f} ms)"]
    )
    table("Small jobs", ["", "time"], rows)


def readers(bench):
    size = 1 if bench.is_full else 0.1  # writing each format takes far longer than reading it
    names = EVERY_BOXES if bench.is_full else ("tiny", "coco", "dense")
    columns = [in_process("readers", bench.files(name, size)) for name in names]
    rows = [["COCO JSON", *(f"{seconds['coco_json']:.3g} s" for seconds in columns)]]
    rows += [
        [name, *(f"{seconds[name] / seconds['coco_json']:.2f}×" for seconds in columns)]
        for name in list(columns[0])[1:]
    ]
    header = ["", "tiny", *(f"{name} × {size:g}" for name in names[1:])]
    table("Loading detections, over COCO JSON", header, rows)


def options(bench):
    """The definition is slow by design, so it is given less."""

    def row(name, size, option):
        files, keyword = bench.files(name, size), {option.replace("-", "_"): True}
        iou_type = name if name in SHAPES else "bbox"
        words = "evaluate", *files, "--iou-type", iou_type
        runs = (
            (refmap(*words, f"--{option}"), refmap(*words)),
            [python_evaluates(files, iou_type=iou_type, **each) for each in (keyword, {})],
        )
        cells = (f"{run.seconds:.2f} s, {run.seconds / base.seconds:.2f}×" for run, base in runs)
        return [f"`--{option}`", name + f" × {size:g}" * (size != 1), *cells]

    jobs = [
        *(("tiny", 1, option) for option in ("as-given", "literal")),
        *(("coco", 1, option) for option in ("as-given", "class-agnostic")),
        ("coco", 0.02, "literal"),
        *((name, FEW_SHAPES, "literal") for name in SHAPES),
    ]
    header = ["", "on", "command line", "from Python"]
    table("Options, over the same run without", header, (row(*job) for job in jobs))


SECTIONS = boxes, memory, voc, shapes, scale, one_image, start, readers, options
