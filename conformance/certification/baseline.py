"""A baseline records how each case stands, so that only a change fails a later run."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from refmap.errors import CannotRun, InputError
from refmap.writing import write_whole

from ..cases.values import Shown
from ..documents import json_bytes, read_document
from ..grading.grades import Grade, Graded
from ..suite.hashes import fingerprint
from ..suite.scope import Scope
from .running import SuiteRun

DECIMALS = 12  # kept of each value, so that rewriting the file does not churn on the last bit


class Entry(Struct, frozen=True, omit_defaults=True):
    fingerprint: str
    outcome: Grade
    wrong: dict[str, Shown] = {}  # what the evaluator gave, for each metric that differs


class Baseline(Struct, frozen=True):
    format_version: Literal[1]
    target: str
    seed: int
    suite_version: int
    suite_hash: str
    without: tuple[str, ...]
    metrics: list[str]  # those that were graded
    cases: dict[str, Entry]


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise InputError(f"there is no baseline at {path}: write one with --update-baseline")
    return read_document(path, Baseline, "a baseline")


def check_applies(baseline: Baseline, scope: Scope) -> None:
    if (baseline.target, baseline.seed) != (scope.target, scope.seed):
        raise InputError(
            f"the baseline is for {baseline.target} with seed {baseline.seed}, and this run for "
            f"{scope.target} with seed {scope.seed}: keep a baseline for each"
        )


def write_baseline(path: Path, suite_run: SuiteRun) -> None:
    certificate = suite_run.certificate
    if certificate.stopped or certificate.largest_error is None:
        reason = certificate.stopped or "it gave no number"
        raise CannotRun(f"no baseline of this evaluator was written to {path}: {reason}")
    scope, suite = certificate.scope, certificate.suite
    entries = {each.case.name: entry_of(each) for each in suite_run.graded}
    baseline = Baseline(
        1, scope.target, scope.seed, suite.version, suite.hash, scope.without,
        certificate.metrics, cases={},
    )  # fmt: skip
    # One line a case, so that a diff shows just the cases that changed.
    lines = [b"    " + one_line(name) + b": " + one_line(entries[name]) for name in sorted(entries)]
    cases = b'"cases": {\n' + b",\n".join(lines) + b"\n  }"
    write_whole(path, json_bytes(baseline).replace(b'"cases": {}', cases))


def one_line(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def entry_of(graded: Graded) -> Entry:
    wrong = {
        each.metric: round(each.actual, DECIMALS) if isinstance(each.actual, float) else each.actual
        for each in graded.differences
    }
    return Entry(fingerprint(graded.case), graded.outcome, wrong)
