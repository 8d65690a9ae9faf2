"""How often --locate names the faulty line of a one-line fault, and --patch mends it.

    locating.py [FOLDER] [--every N] [--start N]

To save time, the evaluators are not diagnosed, and see only the cases of up to 3,000 boxes.
"""

import argparse
import statistics
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluator_set import FOLDER, faulty

from refmap_conformance.adapters import EvaluatorSpec, open_evaluator
from refmap_conformance.cases.case import box_count
from refmap_conformance.certification.running import run_suite
from refmap_conformance.locating.finding import locate
from refmap_conformance.progress import quietly
from refmap_conformance.suite import suite_cases
from refmap_conformance.suite.scope import checked_scope
from refmap_conformance.suite.selection import Selection

MOST_BOXES = 3000


@cache
def cases(protocol, iou_type):
    return [
        each for each in suite_cases(protocol, iou_type) if box_count(each.question) <= MOST_BOXES
    ]


def located(subject):
    """What was found, and the seconds that it took. None if no case fails."""
    target = subject.protocol, subject.iou_type
    with (
        TemporaryDirectory() as folder,
        open_evaluator(EvaluatorSpec(subject.write(folder))) as evaluator,
    ):
        run = run_suite(evaluator, Selection(checked_scope(*target), cases(*target)))
        if not run.certificate.failures:
            return None
        started = time.monotonic()
        return locate(evaluator, run.graded, run.certificate, quietly), time.monotonic() - started


def faulty_line(subject):
    sound = (subject.folder / f"{subject.evaluator}.py").read_text(encoding="utf-8")
    return f"{subject.evaluator}.py", sound[: sound.index(subject.old)].count("\n") + 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--start", type=int, default=0)
    arguments = parser.parse_args()
    rows = []
    for subject in list(faulty(arguments.folder).values())[arguments.start :: arguments.every]:
        if not (result := located(subject)):
            continue
        found, seconds = result
        places = [(Path(each.file).name, each.line) for each in found.locations]
        rows.append((faulty_line(subject) in places[:3], bool(found.mend), seconds))
        print(
            f"{subject.name}: line {rows[-1][0]}, patch {rows[-1][1]}, {seconds:.0f} s", flush=True
        )
        print(f"    {faulty_line(subject)[1]}: {subject.new}  for  {subject.old}")
        for each in found.locations[:3]:
            print(f"    {each.line}: {each.evidence}: {each.edit or each.code}")
    named, mended, seconds = zip(*rows, strict=True)
    print(
        f"Of {len(rows)} faults, {sum(named)} have their line among the first three, and "
        f"{sum(mended)} get a verified patch, in a median of {statistics.median(seconds):.0f} s."
    )


if __name__ == "__main__":
    main()
