"""How a run differs from its baseline, and which of those changes fail it."""

from collections.abc import Iterator
from dataclasses import replace

from refmap.explain.ties import tie_range
from refmap.protocols import build_protocol

from ..adapters.interface import Declined, Failed
from ..cases.case import TIERS, Answer, Case, dataset_of, settings_of
from ..cases.values import Shown, distance, values_of
from ..grading.grades import Graded
from ..suite.hashes import fingerprint
from ..suite.scope import Scope
from ..wording import mismatch, some_of, spelt
from .baseline import DECIMALS, Baseline, Entry, entry_of
from .certificate import Change
from .running import SuiteRun

UNANSWERED = ("declined", "refused", "untested")


def changes_since(baseline: Baseline, suite_run: SuiteRun) -> list[Change]:
    certificate = suite_run.certificate
    is_same_suite = (baseline.suite_version, baseline.suite_hash) == (
        certificate.suite.version,
        certificate.suite.hash,
    )
    changes = []
    for graded in suite_run.graded:
        case, now = graded.case, entry_of(graded)
        before = baseline.cases.get(case.name)
        if before is None or not is_same_case(before, case):
            if not is_same_suite and (before or case.features.isdisjoint(baseline.without)):
                changes.append(Change(case.name, "new-case", now.outcome, fails=False))
                continue
            # The case was there to be recorded, so nothing about it has been accepted.
            before = Entry(now.fingerprint, "untested")
        elif not is_same_suite and is_only_graded_anew(before, graded):
            if before.outcome != now.outcome:
                detail = f"the same reply was {before.outcome}, and is now {now.outcome}"
                changes.append(Change(case.name, "new-case", detail, fails=False))
            continue
        if change := change_of(before, graded, certificate.scope):
            changes.append(change)
    return changes + list(lost_coverage(baseline, suite_run, is_same_suite))


def is_same_case(before: Entry, case: Case) -> bool:
    """A case that has only moved to another tier is still held to what was recorded."""
    tiers = sorted(TIERS, key=lambda tier: tier != case.tier)
    return any(before.fingerprint == fingerprint(replace(case, tier=tier)) for tier in tiers)


def is_only_graded_anew(before: Entry, graded: Graded) -> bool:
    """It declined or raised then, and does so now. Another suite may excuse other input."""
    reply = graded.reply
    if isinstance(reply, Declined):
        return before.outcome in UNANSWERED
    has_raised = isinstance(reply, Failed) and reply.cause == "raised"
    return has_raised and (before.outcome == "refused" or before.wrong == {"AP": "raised"})


def change_of(before: Entry, graded: Graded, scope: Scope) -> Change | None:
    case, now = graded.case, entry_of(graded)
    fails = case.tier != "robustness"
    if now.outcome in UNANSWERED:
        if before.outcome not in UNANSWERED:
            return Change(case.name, "lost-coverage", f"it is now {now.outcome}", fails)
        if now.outcome == "declined" and before.outcome != "declined":
            return Change(case.name, "new-difference", "it is declined", fails)
        return None

    moved = moved_metrics(case, before, now, scope)
    if not moved:
        return None
    metric = moved[0]
    if metric not in before.wrong:
        wrong = next(each for each in graded.differences if each.metric == metric)
        detail = mismatch(metric, wrong.expected, wrong.actual)
        return Change(case.name, "new-difference", detail, fails)
    detail = f"{metric} was {spelt(before.wrong[metric])}, and is now "
    if metric not in now.wrong:
        return Change(case.name, "gone", detail + "no longer wrong", fails)
    return Change(case.name, "changed", detail + spelt(now.wrong[metric]), fails)


def moved_metrics(case: Case, before: Entry, now: Entry, scope: Scope) -> list[str]:
    """Those that have become wrong, or right, or are wrong by another amount."""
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
    may_be_ties = case.tier == "convention" and (before.wrong or not scope.strict)
    if not (moved and may_be_ties):
        return moved
    lowest, highest = tie_bounds(case)

    def stays_within_ties(metric: str) -> bool:
        low, high = lowest.get(metric), highest.get(metric)
        return all(is_between(low, values.get(metric), high, scope) for values in (old, new))

    return [metric for metric in moved if not stays_within_ties(metric)]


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


def lost_coverage(baseline: Baseline, suite_run: SuiteRun, is_same_suite: bool) -> Iterator[Change]:
    """What is no longer even asked for or given. A case that the suite has dropped is no loss."""
    certificate = suite_run.certificate
    # With no new tag, a case can be left out only because another suite tags it differently.
    is_retagged = not is_same_suite and set(certificate.scope.without) <= set(baseline.without)
    for name in () if is_retagged else suite_run.left_out:
        if name in baseline.cases and baseline.cases[name].outcome not in UNANSWERED:
            yield Change(name, "lost-coverage", "it is now left out", fails=True)
    had_state = any(
        name.startswith("state/") and entry.outcome not in UNANSWERED
        for name, entry in baseline.cases.items()
    )
    if had_state and not (suite_run.driver.graded or suite_run.driver.left_out):
        detail = f"no longer tested: {certificate.state.summary}"
        yield Change("every state case", "lost-coverage", detail, fails=True)
    wanted = {*certificate.untested.metrics, *certificate.scope.without}
    if lost := [metric for metric in baseline.metrics if metric in wanted]:
        yield Change("every case", "lost-coverage", f"{some_of(lost, 12)} no longer graded", True)
