"""What a certificate says, in the words that every report shares."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import shorten

from refmap.plain_text import counted

from ..cases.case import TIERS
from ..cases.features import FEATURES
from ..cases.values import CLASSES
from ..certification.certificate import Certificate, Change, Failure
from ..diagnosis.record import Cause, Crash, DataGap, Diagnosis
from ..grading.untested import Unanswered
from ..wording import mismatch, some_of

LONGEST_REASON = 80
NUMBER_WORDS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
CHANGE_WORDS = {
    "new-difference": "New difference",
    "changed": "Changed",
    "gone": "Gone",
    "lost-coverage": "Lost coverage",
    "new-case": "New in the suite",
}


def coverage(certificate: Certificate) -> Iterator[tuple[str, str]]:
    """What was and was not tested, each under a label."""
    yield "Tested", tested(certificate)
    if certificate.metrics:
        yield "Metrics", metric_names(certificate.metrics)
    if certificate.largest_error is not None:
        yield "Largest error", f"{certificate.largest_error:.2g}"
    missed = certificate.untested
    for group in missed.declined:
        remedy = f"; --without {group.tag} scopes them out" if group.tag else ""
        yield "Declined", unanswered_text(group) + remedy
    if missed.declined and not certificate.metrics:
        return  # nothing at all was tested
    for group in missed.refused:
        yield "Refused", f"{unanswered_text(group)}; that is allowed"
    for group in missed.optional:
        yield "Not tested", unanswered_text(group)
    if missed.metrics:
        is_owed = missed.owes_ap(certificate.scope)
        remedy = "; --without AP scopes AP out" if is_owed and certificate.metrics else ""
        yield "Not tested", f"{metric_names(missed.metrics)} (never returned){remedy}"
    yield "State" if certificate.state.is_tested else "Not tested", certificate.state.summary
    if missed.left_out:
        yield "Not tested", f"{counted(missed.left_out, 'case')} left out by --without"
    if certificate.conventions:
        effect = "these can move a real AP, and count with --strict"
        yield "Conventions", f"{differing(certificate.conventions)}; {effect}"
    if certificate.robustness:
        yield "Robustness", f"{differing(certificate.robustness)}; reported only"


def tested(certificate: Certificate) -> str:
    asked = Counter(each.tier for each in certificate.cases)
    passed = Counter(each.tier for each in certificate.cases if each.outcome == "passed")
    tiers = [f"{passed[tier]} of {asked[tier]} {tier}" for tier in TIERS if asked[tier]]
    return f"passed {', '.join(tiers)}"


def metric_names(metrics: Sequence[str]) -> str:
    names = [metric for metric in metrics if metric != CLASSES]
    return ", ".join([*names, "each class's AP"] if CLASSES in metrics else names)


def unanswered_text(group: Unanswered) -> str:
    which = f"with {FEATURES[group.tag]}" if group.tag else f"({some_of(group.cases, 2)})"
    said = f', saying "{shorten(group.reason, LONGEST_REASON)}"' if group.reason else ""
    return f"{counted(len(group.cases), 'case')} {which}{said}"


def differing(failures: Sequence[Failure]) -> str:
    names = some_of([failure.case for failure in failures], 2)
    return f"differs on {counted(len(failures), 'case')} ({names})"


def diagnosis_summary(diagnosis: Diagnosis) -> str:
    count = len(diagnosis.causes) + len(diagnosis.crashes)
    if not diagnosis.failing:
        return "No failure needs explaining."
    failures = counted(diagnosis.failing, "failure")
    explained = diagnosis.failing - diagnosis.unexplained
    if not count:
        return f"No known cause explains the {failures}."
    number = NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else str(count)
    subject = f"{number} cause explains" if count == 1 else f"{number} causes explain"
    if diagnosis.unexplained:
        return f"{subject} {explained:,} of the {failures}."
    return f"{subject} {'all' if explained > 1 else 'the'} {failures}."


def other_protocol(diagnosis: Diagnosis, protocol: str) -> str:
    other = diagnosis.other_protocol
    return f"It implements {other}, not {protocol}. If that is meant, certify it as {other}."


def cause_standing(cause: Cause) -> str:
    status = {
        "confirmed": "confirmed on fresh cases",
        "likely": "likely, but not confirmed",
        "ambiguous": "the evidence cannot tell it from the alternatives below",
    }[cause.status]
    fitted = "" if cause.parameter is None else f" = {cause.parameter:g}"
    return f"{cause.name}{fitted} ({cause.kind}); {counted(cause.failures, 'failure')}; {status}"


def other_cause(cause: Cause) -> str:
    doubt = "" if cause.status == "confirmed" else f", {cause.status}"
    return f"Outside the verdict ({cause.name}{doubt}): {cause.mistake}"


def crash_heading(crash: Crash) -> str:
    trigger = " and ".join(crash.trigger) or "no common trigger was found"
    return f"No answer on {counted(len(crash.cases), 'case')}: {trigger}."


def data_summary(data: DataGap) -> str:
    gap = "" if data.gap is None else f", a gap of {points(data.gap)}"
    return f"On your data, {mismatch('AP', data.expected, data.actual)}{gap}."


def data_effects(data: DataGap) -> list[tuple[str, str]]:
    effects = [(effect.name, points(effect.points)) for effect in data.effects]
    if data.remaining is not None and (effects or data.remainder):
        effects.append(("unexplained", points(data.remaining)))
    return effects


def points(value: float) -> str:
    return f"{round(value, 4) + 0.0:+.4f} points"  # adding 0.0 turns −0.0 into 0.0


def gate_summary(certificate: Certificate) -> str:
    assert certificate.gate
    relation = "is within" if certificate.gate.is_met else "is not within"
    return f"The gap {relation} --max-gap {certificate.gate.max_gap:g}."


def baseline_summary(changes: Sequence[Change]) -> str:
    broken = sum(change.fails for change in changes)
    added = sum(change.kind == "new-case" for change in changes)
    summary = "The baseline holds."
    if broken:
        summary = (
            f"The baseline is broken on {counted(broken, 'case')}. "
            "If that is meant, record it with --update-baseline."
        )
    return summary + (f" The suite has {counted(added, 'new case')}." if added else "")


def change_text(change: Change) -> str:
    is_noted = not change.fails and change.kind != "new-case"
    note = " (reported only)" if is_noted else ""
    return f"{CHANGE_WORDS[change.kind]}{note}: {change.case}: {change.detail}"


def provenance(certificate: Certificate) -> list[tuple[str, str]]:
    """What it takes to trust the verdict, or to get it again."""
    evaluator, suite, scope = certificate.evaluator, certificate.suite, certificate.scope
    facts = {
        "Evaluator": evaluator.name,
        "Evaluator's version": evaluator.version or "not given",
        "Adapter's SHA-256": evaluator.source_hash or "not known",
        "Protocol": scope.target,
        "Tolerance": f"{scope.tolerance:g}",
        "refmap's version": certificate.refmap_version,
        "Suite's version": suite.version,
        "Suite's SHA-256": suite.hash,
        "SHA-256 of the cases asked": suite.cases_hash,
        "Seed": scope.seed,
        "Command": certificate.command,
    }
    return [(label, str(value)) for label, value in facts.items() if value is not None]
