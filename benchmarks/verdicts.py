"""Verdicts on evaluators that were written without sight of the suite.

    python benchmarks/verdicts.py [--folder SET] [NAME ...]

Exits with 1 if a sound evaluator deviates, or if a fault that matters does not.
"""

import argparse
import sys
import warnings
from functools import cache
from pathlib import Path

from evaluator_set import FOLDER, faulty, sound

from refmap_conformance.adapters import InProcess
from refmap_conformance.cases.case import box_count
from refmap_conformance.grading.grades import grade
from refmap_conformance.suite import suite_cases
from refmap_conformance.suite.scope import Scope

MATTERS = 1e-4  # a fault that moves a metric by more, on realistic data, must be caught
ENOUGH = 3  # cases that catch a fault
BATCH = 20  # cases between gradings


@cache
def smallest_first(protocol, iou_type):
    cases = [case for case in suite_cases(protocol, iou_type) if case.tier != "robustness"]
    return sorted(cases, key=lambda case: box_count(case.question))


def failures(subject, enough=ENOUGH, most_boxes=sys.maxsize):
    """The cases that count against it without --strict. It stops once there are enough."""
    scope, evaluator = Scope(subject.protocol, subject.iou_type), InProcess(subject.load())
    cases = smallest_first(subject.protocol, subject.iou_type)
    cases = [case for case in cases if box_count(case.question) <= most_boxes]
    case_replies, failed = [], []
    for start in range(0, len(cases), BATCH):
        batch = cases[start : start + BATCH]
        with warnings.catch_warnings(action="ignore"):
            case_replies += zip(batch, evaluator.ask(case.question for case in batch), strict=True)
        failed = [each for each in grade(case_replies, scope) if each.outcome == "failed"]
        if len(failed) >= enough:
            break
    return failed


def described(failed):
    return ", ".join(each.case.name for each in failed[:6]) or "none"


def main():
    sys.stdout.reconfigure(line_buffering=True)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=FOLDER)
    parser.add_argument("names", nargs="*", help="evaluators or faults; by default, all")
    options = parser.parse_args()

    def chosen(subjects):
        return [each for name, each in subjects.items() if name in (options.names or subjects)]

    originals, false_alarms = chosen(sound(options.folder)), {}
    for subject in originals:
        if failed := failures(subject, enough=sys.maxsize):
            false_alarms[subject.name] = {each.case for each in failed}
            print(f"sound, but deviates: {subject.name} on {described(failed)}")

    counts = {}
    for subject in chosen(faulty(options.folder)):
        known = false_alarms.get(subject.evaluator, set())  # these say nothing of the fault
        failed = [e for e in failures(subject, ENOUGH + len(known)) if e.case not in known]
        counts[subject] = len(failed)
        if len(failed) < ENOUGH:
            print(
                f"{subject.name} moves {subject.moves:g}; caught by {described(failed)}", flush=True
            )

    that_matter = [count for subject, count in counts.items() if subject.moves > MATTERS]
    print(f"Sound: {len(originals) - len(false_alarms)} of {len(originals)} do not deviate.")
    for label, group in ("All faults", counts.values()), (f"Over {MATTERS:g}", that_matter):
        once, often = (sum(count >= least for count in group) for least in (1, ENOUGH))
        print(f"{label}: {once} of {len(group)} deviate, {often} on {ENOUGH} cases or more.")
    return bool(false_alarms) or not all(that_matter)


if __name__ == "__main__":
    sys.exit(main())
