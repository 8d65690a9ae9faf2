"""The benchmark's sections on what is built on evaluating: explaining, reporting and certifying."""

import json
import shlex
import subprocess
import sys
from dataclasses import replace

from evaluator_set import faulty, sound
from measure import HERE, from_python, once, refmap, script, table
from workloads import BOXES

ANY_VERDICT = (0, 1)
SCRIPT = [
    *("--command", shlex.join([sys.executable, str(HERE.parent / "examples/script/voc_map.py")])),
    *shlex.split(
        "--protocol voc2010 --view voc,text --place gt=input/annotations "
        "--place dt=input/detections --pattern '^mAP = (.*?)%?$' --scale 100 --digits 2 "
        "--integers gt --without fractional-coordinates"
    ),
]


def over(run, base):
    return f"{run.seconds:.1f} s, {run.seconds / base.seconds:.1f}×"


def commands(bench):
    def rows(name):
        files = bench.files(name)
        words = [sys.executable, HERE / "in_process.py", "ultralytics", *files]
        theirs = json.loads(once(words, 3600, [0]).output)
        reported = [word for each in theirs.items() for word in ("--reported", "=".join(each))]
        base = refmap("evaluate", *files)
        runs = [
            refmap("explain", *files),
            refmap("report", *files),
            refmap("identify", *files, *reported),
            refmap("identify", *files, "--reported", "0.987654", statuses=ANY_VERDICT),
        ]
        yield [name, *(over(run, base) for run in runs)]
        base = from_python("refmap.evaluate(*files)", files)
        calls = [
            "refmap.evaluate(*files).explain.classes()",
            "refmap.make_report(*files)",
            f"import refmap_conformance; assert refmap_conformance.identify(*files, {theirs}).fits",
        ]
        yield [
            f"{name}, from Python",
            *(over(from_python(each, files), base) for each in calls),
            "",
        ]

    header = ["", "explain", "report", "identify: a framework fits", "identify: nothing fits"]
    names = ("tiny", *BOXES) if bench.is_full else ("tiny", "coco")
    table("Commands, over evaluate", header, (row for name in names for row in rows(name)))


def own_tables(name, *words):
    subprocess.run([sys.executable, HERE / name, *map(str, words)], check=True)


def report(bench):
    """hotcoco takes minutes for a thousand resamples, even of a tenth of the workload."""
    tenth, whole = bench.files("coco", 0.1), bench.files("coco")
    own_tables("report_speed.py", *(whole if bench.is_full else [*tenth, "--resamples", 100]))
    own_tables("report_speed.py", *tenth, "--larger", *whole)


def protocols(bench):
    own_tables("protocol_speed.py", bench.scale)


def certify(bench):
    def seconds(*words):
        return refmap("certify", *words, statuses=ANY_VERDICT).seconds

    def written(subject):
        folder = bench.folder / subject.name
        folder.mkdir(parents=True, exist_ok=True)
        return subject.write(folder), "--protocol", subject.protocol

    def rows():
        one_case = seconds("pycocotools", "--case", "matching/repeat-is-false")
        yield ["pycocotools, one case", f"{one_case:.1f} s"]
        own, verdict = float(script("own_time.py").output), seconds("pycocotools")
        yield ["pycocotools", f"{verdict:.1f} s, {verdict / own:.2f}× its own time on the cases"]

        meter = sound()["voc_meter"]
        adapter, *protocol = written(meter)
        plain = seconds(adapter, *protocol)
        yield ["a small VOC evaluator, by its adapter", f"{plain:.1f} s"]
        call = f"import refmap_conformance as c; c.certify(files[0], protocol={meter.protocol!r})"
        yield ["from Python", f"{from_python(call, [adapter]).seconds / plain:.2f}×"]
        itself = adapter.replace("_adapter.py:evaluate", f".py:{meter.entry}")
        inferred = seconds(itself, *protocol)
        yield ["its class, with no adapter and with the state cases", f"{inferred / plain:.2f}×"]

        wrong = written(replace(faulty()["index_zero_is_no_match"], name="faulty"))
        verdict, diagnosed = seconds(*wrong, "--no-diagnosis"), seconds(*wrong)
        yield ["a fault's diagnosis", f"adds {diagnosed - verdict:.1f} s to {verdict:.1f} s"]
        yield ["and `--locate`", f"adds {seconds(*wrong, '--locate') - diagnosed:.1f} s"]

        run = refmap("certify", *SCRIPT)
        cores = run.cpu_seconds / run.seconds
        yield ["a script, run once a case", f"{run.seconds:.1f} s, on {cores:.1f} cores"]

    table("Certifying", ["", "time"], rows())


SECTIONS = commands, report, certify, protocols
