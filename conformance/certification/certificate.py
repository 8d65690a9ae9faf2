"""The record of a verdict. Every report is drawn from it, and its JSON is a stored format."""

from typing import Literal

from msgspec import Struct

from ..adapters.interface import Identity
from ..cases.case import Tier
from ..cases.values import Shown
from ..diagnosis.record import DataGap, Diagnosis, Example
from ..grading.differences import Difference
from ..grading.grades import Grade
from ..grading.untested import Untested
from ..grading.verdict import Verdict
from ..state.record import State
from ..suite.scope import Scope


class Failure(Struct, frozen=True):
    """A case that went wrong, by its first wrong metric."""

    case: str
    tier: Tier
    metric: str
    expected: Shown
    actual: Shown
    others: list[Difference] = []
    message: str = ""  # of a crash
    stderr: str = ""


class CaseResult(Struct, frozen=True, omit_defaults=True):
    case: str
    tier: Tier
    outcome: Grade
    title: str = ""
    rules: tuple[str, ...] = ()
    reason: str = ""  # what the evaluator said in declining or refusing


class SuiteIdentity(Struct, frozen=True):
    version: int
    hash: str  # of every case of this protocol and IoU type, at the default seed
    cases_hash: str | None  # of its cases that this run asked; None for a replay


class Change(Struct, frozen=True):
    """How a case now stands against a baseline."""

    case: str
    kind: Literal["new-difference", "changed", "gone", "lost-coverage", "new-case"]
    detail: str
    fails: bool


class Gate(Struct, frozen=True):
    max_gap: float  # points of AP out of 100
    is_met: bool


class Certificate(Struct, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    verdict: Verdict
    headline: str
    connection: str | None = None  # why to check the adapter before believing the verdict
    scope: Scope
    evaluator: Identity
    refmap_version: str
    suite: SuiteIdentity
    command: str | None = None  # reproduces the run
    stopped: str | None  # why the run ended before the last case
    failures: list[Failure]  # only what counts against the verdict
    conventions: list[Failure]
    robustness: list[Failure]
    untested: Untested
    state: State = State()
    metrics: list[str]  # those that were graded
    rules_covered: list[str]
    largest_error: float | None  # over the cases that decide the verdict
    is_diagnosed: bool = False
    diagnosis: Diagnosis
    examples: list[Example]  # the smallest failures, in full
    data: DataGap | None = None
    built_in_data: DataGap | None = None  # measured in place of `data`
    patch: str | None = None  # the file that --patch wrote
    gate: Gate | None = None
    baseline: list[Change] | None = None
    cases: list[CaseResult]

    def failures_by_case(self) -> dict[str, Failure]:
        """Whether or not they count against the verdict."""
        return {each.case: each for each in (*self.failures, *self.conventions, *self.robustness)}

    def results_by_case(self) -> dict[str, CaseResult]:
        return {each.case: each for each in self.cases}

    @property
    def gap(self) -> DataGap | None:
        return self.data or self.built_in_data

    @property
    def is_acceptable(self) -> bool:
        """What the exit status says. A baseline or a gate, where given, decides instead."""
        checks = [self.gate.is_met] if self.gate else []
        if self.baseline is not None:
            checks.append(not any(change.fails for change in self.baseline))
        if checks:
            return all(checks) and not self.stopped
        if self.scope.is_replay:
            passes_all = all(each.outcome == "passed" for each in self.cases)
            return passes_all and not self.untested.lacks_ap(self.scope)
        return self.verdict == "conforms"
