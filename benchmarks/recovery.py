"""Does diagnosis recover deviations that it is not told of, through a real adapter?

    recovery.py singles                    each common box deviation
    recovery.py sets [--count 200]         seeded sets of two to four compatible ones

A diagnosis counts as recovered if it names exactly the planted deviations, or a set that gives the
same answers on the whole suite and on 200 random cases that neither has seen. Long runs split by
--start and --count, and --every takes a sample.
"""

import argparse
import os
import time
from functools import cache
from pathlib import Path
from random import Random

from refmap_conformance.adapters import EvaluatorSpec, open_evaluator
from refmap_conformance.cases.case import dataset_of, settings_of
from refmap_conformance.cases.values import distance, values_of
from refmap_conformance.certification.running import diagnosed, run_suite
from refmap_conformance.deviations import (
    CATALOGUE,
    adding,
    answer_under,
    applicable,
    deviated,
    in_order,
)
from refmap_conformance.diagnosis.gap import model_in
from refmap_conformance.progress import quietly
from refmap_conformance.suite import suite_cases
from refmap_conformance.suite.generated import random_case
from refmap_conformance.suite.scope import checked_scope
from refmap_conformance.suite.selection import Selection

ADAPTER = f"{Path(__file__).with_name('deviant.py')}:evaluate"
PROTOCOLS = ("coco", "voc2007", "voc2010")
SINGLES = [
    each
    for each in CATALOGUE.values()
    if not each.is_rare and any(each.applies_to(protocol, "bbox") for protocol in PROTOCOLS)
]


def single(number):
    deviation = SINGLES[number]
    protocols = sorted(deviation.protocols.intersection(PROTOCOLS))
    return protocols[number % len(protocols)], frozenset(deviation.instances()[:1])


def random_set(seed):
    chance = Random(seed)
    protocol = PROTOCOLS[seed % 3]
    pool = [each for each in applicable(protocol) if each.tier == "required"]
    for name in ("constant-output", "always-undefined"):  # each would hide the rest of its set
        pool.remove(CATALOGUE[name])
    model, size = frozenset(), chance.randint(2, 4)
    while len(model) < size:
        model = adding(model, chance.choice(chance.choice(pool).instances()))
    return protocol, model


@cache
def cases_of(protocol):
    """Without the few largest, which would double the time of a long run."""
    every = suite_cases(protocol, "bbox", 0)
    return [case for case in every if "over-10000-boxes" not in case.features]


def behave_the_same(protocol, one, other):
    unseen = [random_case(protocol, "bbox", 10**6 + number) for number in range(200)]
    for case in [*cases_of(protocol), *unseen]:
        if case.tier == "required":
            settings, dataset = settings_of(case.question), dataset_of(case.question)
            first, second = (
                values_of(answer_under(deviated(settings, each), dataset)) for each in (one, other)
            )
            if any(distance(first[name], second[name]) > 1e-6 for name in first if name in second):
                return False
    return True


def trial(protocol, planted):
    """What became of these deviations, what was named, and the seconds that diagnosis took."""
    os.environ["DEVIATIONS"] = " ".join(
        each.deviation.name + ("" if each.value is None else f"={each.value!r}") for each in planted
    )
    is_subtle = {each.deviation.tier for each in planted} != {"required"}
    scope = checked_scope(protocol, "bbox")
    with open_evaluator(EvaluatorSpec(ADAPTER)) as evaluator:
        suite_run = run_suite(evaluator, Selection(scope, cases_of(protocol)))
        started = time.process_time()
        diagnosis = diagnosed(evaluator, suite_run, quietly, is_thorough=is_subtle).diagnosis
        seconds = time.process_time() - started
    found = model_in(diagnosis)
    if found == planted:
        outcome = "exact"
    elif is_subtle:
        outcome = "missed"
    else:
        outcome = "same" if behave_the_same(protocol, planted, found) else "missed"
    return outcome, found, seconds


def labels(model):
    return " ".join(each.label for each in in_order(model))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=("singles", "sets"))
    parser.add_argument("--start", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    numbers = range(options.start, options.start + options.count)
    if options.what == "singles":
        numbers = numbers[: len(SINGLES) - options.start]

    outcomes, times = [], []
    for number in numbers[:: options.every]:
        protocol, planted = (single if options.what == "singles" else random_set)(number)
        outcome, found, seconds = trial(protocol, planted)
        named = "" if outcome == "exact" else f" -> {labels(found)}"
        print(
            f"{number:3} {outcome:6} {seconds:4.1f} s  {protocol} {labels(planted)}{named}",
            flush=True,
        )
        outcomes.append(outcome)
        times.append(seconds)
    counts = ", ".join(f"{outcomes.count(each)} {each}" for each in ("exact", "same", "missed"))
    print(f"{counts}; median {sorted(times)[len(times) // 2]:.1f} s, longest {max(times):.1f} s")


if __name__ == "__main__":
    main()
