"""Certify evaluators with no adapter, and compare each verdict with that through a written one.

    python benchmarks/inference.py [--set FOLDER] [--sound | --faulty] [--every N]
        [--whole] [NAME ...]

The set is as benchmarks/evaluator_set.py describes. Without --whole, only the suite's cases of at
most 60 boxes are asked. The exit status is 1 if any verdict differs: a miss is no verdict.
"""

import argparse
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluator_set import FOLDER, faulty, sound

from refmap_conformance.adapters import InProcess
from refmap_conformance.adapters.asking import ask_all
from refmap_conformance.adapters.inferred import NotInferred
from refmap_conformance.adapters.standalone.worker import import_file
from refmap_conformance.cases.case import box_count
from refmap_conformance.certification.recording import certificate_of
from refmap_conformance.certification.running import finished, started
from refmap_conformance.grading.grades import grade
from refmap_conformance.progress import quietly
from refmap_conformance.suite.scope import checked_scope
from refmap_conformance.suite.selection import suite_selection, target_cases

MOST_BOXES = 60
BATCH = 40


@cache
def cases_of(protocol, iou_type, is_whole):
    cases = target_cases(checked_scope(protocol, iou_type))
    counted = [case for case in cases if case.tier != "robustness"]
    return [case for case in counted if is_whole or box_count(case.question) <= MOST_BOXES]


def certificate_for(evaluator, scope, is_whole):
    """It stops at the first batch of cases in which one fails, since that settles the verdict."""
    start, replies, stopped = started(evaluator, scope), [], None
    cases = [*start.driver.set_aside(cases_of(scope.protocol, scope.iou_type, is_whole))]
    for first in range(0, len(cases), BATCH):
        batch, stopped = ask_all(evaluator, cases[first : first + BATCH], quietly)
        replies += batch
        if stopped or any(each.outcome == "failed" for each in grade(batch, scope)):
            return certificate_of(grade(replies, scope), scope, evaluator.identity, 0, stopped)
    return finished(start, suite_selection(scope), replies, None).certificate


def compared(subject, is_whole):
    """The outcome, the seconds that inference took, and the details."""
    scope = checked_scope(subject.protocol, subject.iou_type)
    with TemporaryDirectory() as folder:
        subject.write(folder)
        module = import_file(Path(folder, f"{subject.evaluator}.py"))
        start = time.process_time()
        try:
            evaluator = InProcess(getattr(module, subject.entry), scope)
        except NotInferred as error:
            return "miss", time.process_time() - start, error.nearest.problem
        finally:
            del sys.modules[module.__name__]
        seconds = time.process_time() - start
    inferred = certificate_for(evaluator, scope, is_whole)
    written = certificate_for(InProcess(subject.load()), scope, is_whole)
    if inferred.verdict == written.verdict:
        return "same", seconds, written.verdict
    failures = [(f.case, f.metric, f.message) for f in inferred.failures or written.failures]
    declined = [group.reason for group in inferred.untested.declined + written.untested.declined]
    return "WRONG", seconds, f"{inferred.verdict}, not {written.verdict}: {failures[:2]} {declined}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--set", type=Path, default=FOLDER)
    parser.add_argument("--sound", action="store_true", help="leave out the faulty copies")
    parser.add_argument("--faulty", action="store_true", help="leave out the sound ones")
    parser.add_argument("--every", type=int, default=1, help="take every Nth faulty copy")
    parser.add_argument("--whole", action="store_true")
    options = parser.parse_args()
    groups = {
        "sound": {} if options.faulty else sound(options.set),
        "faulty": {} if options.sound else dict([*faulty(options.set).items()][:: options.every]),
    }
    counts = Counter()
    for group, subjects in groups.items():
        for name, subject in subjects.items():
            if not options.names or name in options.names:
                outcome, seconds, details = compared(subject, options.whole)
                counts[group, outcome] += 1
                print(f"{outcome:5} {seconds:4.1f} s  {name}: {details}", flush=True)
    print(", ".join(f"{group} {outcome}: {count}" for (group, outcome), count in counts.items()))
    return any(outcome == "WRONG" for _, outcome in counts)


if __name__ == "__main__":
    sys.exit(main())
