"""Whole processes, timed from outside. Nothing large is imported: a child's peak starts at ours."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
REFMAP = Path(sys.executable).with_name("refmap")
SECONDS_WORTH_REPEATING = 3  # in all


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str | None  # None if it was stopped
    cpu_seconds: float  # with those of its children


def once(words, limit, statuses):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, words)), stdout=output, stderr=errors)
        timer = threading.Timer(limit, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        for stream in (output, errors):
            stream.seek(0)
        if seconds < limit and process.returncode not in statuses:
            sys.exit(f"{' '.join(process.args)} failed:\n{errors.read()[-2000:]}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        printed = output.read() if seconds < limit else None
        return Measured(seconds, megabytes, printed, usage.ru_utime + usage.ru_stime)


def measure(*words, limit=3600, statuses=(0,)):
    """The quickest of up to five runs: fewer of a slower command."""
    runs = [once(words, limit, statuses)]
    while len(runs) < 5 and sum(run.seconds for run in runs) < SECONDS_WORTH_REPEATING:
        runs.append(once(words, limit, statuses))
    return min(runs, key=lambda run: run.seconds)


def with_children(run, *words):
    """One more run, untimed, in which the memory of forked processes is sampled and added."""
    process = subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL)
    peak = run.megabytes
    while process.poll() is None:
        with contextlib.suppress(OSError):  # a process has ended, or this is not Linux
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            own = sum(megabytes_of(child, "Private_") for child in children)
            peak = max(peak, megabytes_of(process.pid, "Rss") + own)
        time.sleep(0.001)
    return run._replace(megabytes=peak)


def megabytes_of(process, kind):
    lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(kind)) * 1024 / 1e6


def evaluate(*words):
    return with_children(refmap("evaluate", *words), REFMAP, "evaluate", *words)


def refmap(*words, **more):
    return measure(REFMAP, *words, **more)


def from_python(code, files):
    program = f"import sys, refmap; files = sys.argv[1:]; {code}"
    return measure(sys.executable, "-c", program, *files)


def script(name, *words, **more):
    return measure(sys.executable, HERE / name, *words, **more)


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
