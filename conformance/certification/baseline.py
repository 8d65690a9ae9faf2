"""A baseline records how each case stands, so that only a change fails a later run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from refmap.errors import CannotRun, InputError
from refmap.explain.ties import tie_range
from refmap.files import write_whole
from refmap.protocols import build_protocol

from ..cases.case import Answer, Case, dataset_of, settings_of
from ..cases.values import Shown, distance, values_of
from ..documents import json_bytes, read_document
from ..grading.outcomes import Graded, Outcome
from ..suite.hashes import fingerprint
from ..suite.scope import Scope
from ..wording import mismatch, some_of, spelt
from .certificate import Change
from .judging import Judgement

DECIMALS = 12  # kept of each value, so that rewriting the file does not churn on the last bit
UNANSWERED = ("declined", "refused", "untested")


class Entry(Struct, frozen=True, omit_defaults=True):
    fingerprint: str
    outcome: Outcome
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


def write_baseline(path: Path, judgement: Judgement) -> None:
    certificate = judgement.certificate
    if certificate.stopped or certificate.largest_error is None:
        reason = certificate.stopped or "it gave no number"
        raise CannotRun(f"no baseline of this evaluator was written to {path}: {reason}")
    scope, suite = certificate.scope, certificate.suite
    entries = {each.case.name: entry_of(each) for each in judgement.graded}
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


def changes_since(baseline: Baseline, judgement: Judgement) -> list[Change]:
    certificate = judgement.certificate
    is_same_suite = (baseline.suite_version, baseline.suite_hash) == (
        certificate.suite.version,
        certificate.suite.hash,
    )
    changes = []
    for graded in judgement.graded:
        case, now = graded.case, entry_of(graded)
        before = baseline.cases.get(case.name)
        if before is None or before.fingerprint != now.fingerprint:
            if not is_same_suite and case.features.isdisjoint(baseline.without):
                changes.append(Change(case.name, "new-case", now.outcome, fails=False))
                continue
            # The case was there to be recorded, so nothing about it has been accepted.
            before = Entry(now.fingerprint, "untested")
        if change := change_of(before, graded, certificate.scope):
            changes.append(change)
    return changes + list(lost_coverage(baseline, judgement))


def change_of(before: Entry, graded: Graded, scope: Scope) -> Change | None:
    case, now = graded.case, entry_of(graded)
    fails = case.tier != "robustness"
    if now.outcome in UNANSWERED:
        if before.outcome not in UNANSWERED:
            return Change(case.name, "lost-coverage", f"it is now {now.outcome}", fails)
        if now.outcome == "declined" != before.outcome:
            return Change(case.name, "new-difference", "it is declined", fails)
        return None

    right = values_of(case.expected) if case.expected else {}
    old, new = right | before.wrong, right | now.wrong
    moved = [
        metric
        for metric in before.wrong | now.wrong
        if distance(old.get(metric), new.get(metric)) > scope.tolerance + 10**-DECIMALS
        or (metric in before.wrong) != (metric in now.wrong)
    ]
    # An unstable sort orders ties differently on another CPU. Under --strict, that may change
    # a recorded difference, but it may not make one.
    if moved and case.tier == "convention" and (before.wrong or not scope.strict):
        lowest, highest = tie_bounds(case)
        moved = [
            metric
            for metric in moved
            if not all(
                is_between(lowest.get(metric), values.get(metric), highest.get(metric), scope)
                for values in (old, new)
            )
        ]
    if not moved:
        return None
    metric = moved[0]
    if metric not in before.wrong:
        wrong = next(each for each in graded.differences if each.metric == metric)
        detail = mismatch(metric, wrong.expected, wrong.actual)
        return Change(case.name, "new-difference", detail, fails)
    detail = f"{metric} was {spelt(old[metric])}, and is now "
    if metric not in now.wrong:
        return Change(case.name, "gone", detail + "no longer wrong", fails)
    return Change(case.name, "changed", detail + spelt(new[metric]), fails)


def tie_bounds(case: Case) -> list[dict[str, Shown]]:
    """The lowest and the highest value of each metric, over the orders of tied scores."""
    dataset = dataset_of(case.question)
    ends = tie_range(build_protocol(settings_of(case.question)), dataset)
    ids = list(map(int, dataset.classes.ids))
    return [
        values_of(Answer(end.metrics, dict(zip(ids, end.classes, strict=True))))
        for end in (ends.lowest, ends.highest)
    ]


def is_between(lowest: Shown, value: Shown, highest: Shown, scope: Scope) -> bool:
    if isinstance(lowest, float) and isinstance(highest, float) and isinstance(value, int | float):
        return lowest - scope.tolerance <= value <= highest + scope.tolerance
    return False


def lost_coverage(baseline: Baseline, judgement: Judgement) -> Iterator[Change]:
    """What is no longer even asked for or given. A case that the suite has dropped is no loss."""
    for name in judgement.left_out:
        if name in baseline.cases and baseline.cases[name].outcome not in UNANSWERED:
            yield Change(name, "lost-coverage", "it is now left out", fails=True)
    certificate = judgement.certificate
    wanted = {*certificate.untested.metrics, *certificate.scope.without}
    if lost := [metric for metric in baseline.metrics if metric in wanted]:
        yield Change("every case", "lost-coverage", f"{some_of(lost, 12)} no longer graded", True)
