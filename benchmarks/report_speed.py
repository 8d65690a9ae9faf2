"""Times `refmap report` for two models: report_speed.py GT DT [--larger GT DT] [--resamples N]

It runs beside hotcoco's `compare`, both from files to intervals, on DT and a worse copy of it.
Given --larger, it times refmap on both inputs instead, with DT as both models.
"""

import argparse
import json
import resource
import sys
import tempfile
from pathlib import Path

from measure import REFMAP, once, table

WORSE_COPY = """
import json, random, sys
rows, random = json.load(open(sys.argv[1])), random.Random(0)
for row in rows:
    row["bbox"][0] = round(row["bbox"][0] + random.gauss(0, 0.03) * row["bbox"][2], 2)
open(sys.argv[2], "w").write(json.dumps(rows))
"""
HOTCOCO = """
import hotcoco, json, sys
truth = hotcoco.COCO(sys.argv[1])
runs = [hotcoco.COCOeval(truth, truth.loadRes(each), "bbox") for each in sys.argv[2:4]]
for run in runs:
    run.evaluate()
interval = hotcoco.compare(*runs, n_bootstrap=int(sys.argv[4]))["ci"]["AP"]
print(json.dumps([interval["lower"], interval["upper"]]))
"""


def timed(*words):
    """Seconds, CPU seconds and megabytes; and what was printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run = once(words, 3600, [0])
    cpu_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return (run.seconds, cpu_seconds, run.megabytes), run.output


def report(files, resamples):
    return timed(REFMAP, "report", *files, "--bootstrap", resamples, "--json")


def rows(names, first, second):
    for name, costs in zip(names, (first, second), strict=True):
        yield [name, *(f"{cost:.1f}" for cost in costs)]
    yield ["ratio", *(f"{b / a:.1f}×" for a, b in zip(first, second, strict=True))]


def beside_hotcoco(files, resamples):
    with tempfile.TemporaryDirectory() as folder:
        files = [*files, Path(folder, "worse.json")]
        timed(sys.executable, "-c", WORSE_COPY, *files[1:])
        ours, document = report(files, resamples)
        theirs, printed = timed(sys.executable, "-c", HOTCOCO, *files, resamples)
    intervals = (
        json.loads(document)["differences"][0]["intervals"]["AP"],
        json.loads(printed.splitlines()[-1]),
    )
    shown = [f"[{100 * low:.2f}, {100 * high:.2f}]" for low, high in intervals]
    names = f"refmap: {shown[0]}", f"hotcoco: {shown[1]}"
    return rows(names, ours, theirs)


def growth(inputs, resamples):
    costs = (report([gt, dt, dt], resamples)[0] for gt, dt in inputs)
    return rows(("smaller", "larger"), *costs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=2, metavar="FILE")
    parser.add_argument("--larger", nargs=2, metavar="FILE")
    parser.add_argument("--resamples", type=int, default=1000)
    given = parser.parse_args()
    table(
        f"A report on two models, with {given.resamples:,} resamples",
        ["", "seconds", "CPU seconds", "MB in the largest process"],
        growth([given.files, given.larger], given.resamples)
        if given.larger
        else beside_hotcoco(given.files, given.resamples),
    )
