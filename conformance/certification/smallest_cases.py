"""Saves the smallest case of each cause, to be replayed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..cases.case import reference_case
from ..cases.saved import save_case
from ..diagnosis.record import Example
from ..suite.conventions import tier_of
from .certificate import Certificate
from .running import SuiteRun


def save_smallest_cases(certificate: Certificate, suite_run: SuiteRun, folder: Path) -> list[Path]:
    asked = {graded.case.name: graded.case for graded in suite_run.graded}
    paths = []
    for number, (label, example) in enumerate(labelled_examples(certificate), start=1):
        case = asked.get(example.case)
        if case is None or case.question != example.question:  # it was shrunk, or made afresh
            case = reference_case(example.case, example.question, tier_of(example.question))
            case = replace(case, working=example.working)
        paths.append(folder / f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', label)[:80]}.json")
        save_case(case, paths[-1])
    return paths


def labelled_examples(certificate: Certificate) -> Iterator[tuple[str, Example]]:
    diagnosis, data = certificate.diagnosis, certificate.data
    yield from ((cause.name, cause.example) for cause in diagnosis.causes)
    yield from (("crash", crash.example) for crash in diagnosis.crashes)
    yield from (("unexplained", remainder.example) for remainder in diagnosis.remainders)
    if not (diagnosis.causes or diagnosis.crashes or diagnosis.remainder):
        yield from ((example.case, example) for example in certificate.examples)
    if data and data.remainder:
        yield "your-data", data.remainder.example
