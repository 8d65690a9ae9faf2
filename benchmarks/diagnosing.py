"""How often diagnosis explains a fault in code that was written without sight of the catalogue.

    diagnosing.py [FOLDER] [--faults FILE] [--every N] [--start N] [--only NAME ...]

Each cause is printed under the fault's own description, so that a reader can check it. To save
time, the evaluators run in this process and see only the required cases of up to 3,000 boxes.
"""

import argparse
import statistics
import time
from pathlib import Path

from evaluator_set import FOLDER, faulty
from locating import cases

from refmap_conformance.adapters import InProcess
from refmap_conformance.certification.running import diagnosed, run_suite
from refmap_conformance.progress import quietly
from refmap_conformance.suite.scope import checked_scope
from refmap_conformance.suite.selection import Selection


def diagnosis_of(subject):
    """With the processor time that it took beyond the evaluator's own. None if no case fails."""
    evaluate, theirs = subject.load(), []

    def timed(case):
        started = time.process_time()
        try:
            return evaluate(case)
        finally:
            theirs.append(time.process_time() - started)

    evaluator, target = InProcess(timed), (subject.protocol, subject.iou_type)
    required = [each for each in cases(*target) if each.tier == "required"]
    run = run_suite(evaluator, Selection(checked_scope(*target), required))
    if not run.certificate.failures:
        return None
    theirs.clear()
    started = time.process_time()
    diagnosis = diagnosed(evaluator, run, quietly, is_thorough=False).diagnosis
    return diagnosis, time.process_time() - started - sum(theirs)


def show(subject, diagnosis, seconds):
    left = f"{diagnosis.unexplained} of {diagnosis.failing} unexplained"
    print(f"{subject.name}: {left}, {seconds:.1f} s\n    fault: {subject.about}")
    for cause in diagnosis.every_cause:
        others = "".join(f" | {each.partition(':')[0]}" for each in cause.alternatives)
        print(f"    {cause.status}, {cause.failures}: {cause.mistake}{others}")
    for crash in diagnosis.crashes:
        print(f"    crash at line {crash.line}, {len(crash.cases)}: {'; '.join(crash.trigger)}")
    for rest in diagnosis.remainders:
        shown = f"{rest.example.metric} in {rest.example.case}"
        print(f"    left, {rest.failures}: {shown}: {'; '.join(rest.needs)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    parser.add_argument("--faults", default="faults.toml")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--only", nargs="+")
    arguments = parser.parse_args()
    subjects = faulty(arguments.folder, arguments.faults)
    names = arguments.only or list(subjects)[arguments.start :: arguments.every]
    in_full, times = 0, []
    for subject in map(subjects.get, names):
        if result := diagnosis_of(subject):
            show(subject, *result)
            in_full += not result[0].unexplained
            times.append(result[1])
        else:
            print(f"{subject.name}: no case fails")
    print(
        f"Of {len(times)} faults that fail a case, {in_full} are explained in full, in a median "
        f"of {statistics.median(times):.1f} s and at most {max(times):.1f} s."
    )


if __name__ == "__main__":
    main()
