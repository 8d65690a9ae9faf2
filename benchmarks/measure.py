"""Whole processes, timed from outside. Nothing large is imported: a child's peak starts at ours."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
SECONDS_WORTH_REPEATING = 4


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str | None  # None if it was stopped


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
        return Measured(seconds, megabytes, output.read() if seconds < limit else None)


def measure(*words, limit=3600, statuses=(0,)):
    """The quickest of five runs, or the only one of a slow command."""
    runs = [once(words, limit, statuses)]
    while len(runs) < 5 and runs[0].seconds < SECONDS_WORTH_REPEATING:
        runs.append(once(words, limit, statuses))
    return min(runs, key=lambda run: run.seconds)


def refmap(*words, **more):
    return measure(Path(sys.executable).with_name("refmap"), *words, **more)


def script(name, *words, **more):
    return measure(sys.executable, HERE / name, *words, **more)


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
