"""What a certificate says, in the words that every report shares."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import dedent, shorten

from refmap.plain_text import counted

from ..cases.case import TIERS
from ..cases.features import FEATURES
from ..cases.values import CLASSES
from ..certification.certificate import Certificate, Change, Failure, Gate
from ..diagnosis.record import Cause, Crash, DataGap, Location
from ..grading.untested import Unanswered
from ..wording import some_of, spelt

LONGEST_REASON = 80
LEAST_POINTS = 0.005  # any less is printed as 0.00
PYTHON_NAME = re.compile(r":[\w.<>]+$")
EVIDENCE = {
    "verified": "verified on the whole suite",
    "mends": "this edit mends it on the small cases",
    "helps": "this edit mends some of the failures",
    "suspected": "only suspected",
}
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
        lacks_ap = missed.lacks_ap(certificate.scope)
        remedy = "; --without AP scopes AP out" if lacks_ap and certificate.metrics else ""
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


def diagnosis_summary(certificate: Certificate) -> str:
    diagnosis = certificate.diagnosis
    if not (diagnosis.failing and certificate.is_diagnosed):
        return "None of these counts against the verdict."
    count = len(diagnosis.causes) + sum(bool(crash.trigger) for crash in diagnosis.crashes)
    failures = counted(diagnosis.failing, "failure")
    explained = diagnosis.failing - diagnosis.unexplained
    if not count:
        return f"No known cause explains the {failures}."
    number = NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else str(count)
    if not explained:
        found = f"{number} cause is" if count == 1 else f"{number} causes are"
        return f"{found} known, and something else is at work too in the {failures}."
    subject = f"{number} cause explains" if count == 1 else f"{number} causes explain"
    if diagnosis.unexplained:
        return f"{subject} {explained:,} of the {failures}."
    return f"{subject} {'all' if explained > 1 else 'the'} {failures}."


def premises(certificate: Certificate) -> Iterator[str]:
    """What a reader must know before believing the causes."""
    if other := certificate.diagnosis.other_protocol:
        protocol = certificate.scope.protocol
        yield f"It implements {other}, not {protocol}. If that is meant, certify it as {other}."
    if convention := certificate.evaluator.convention:
        yield convention


def cause_standing(cause: Cause) -> str:
    status = {
        "confirmed": "confirmed on fresh cases",
        "likely": "likely, but not confirmed",
        "ambiguous": "the evidence cannot tell it from the alternatives below",
    }[cause.status]
    fitted = "" if cause.parameter is None else f" = {cause.parameter:g}"
    return f"{cause.name}{fitted} ({cause.kind}); {counted(cause.failures, 'failure')}; {status}"


def crash_heading(crash: Crash) -> str:
    trigger = " and ".join(crash.trigger) or "no common trigger was found"
    return f"No answer on {counted(len(crash.cases), 'case')}: {trigger}."


def gap_summary(certificate: Certificate) -> str | None:
    data = certificate.gap
    if not data:
        return None
    where = "On your data" if certificate.data else "On a built-in realistic data set"
    where += f", in batches of {data.batch_size} images" if data.batch_size else ""
    official = "undefined" if data.expected is None else f"{100 * data.expected:.2f}"
    if data.gap is None:
        given = f"{100 * data.actual:.2f}" if isinstance(data.actual, float) else spelt(data.actual)
        return f"{where}, the official {data.metric} is {official}, and its answer is: {given}."
    if abs(data.gap) < LEAST_POINTS:
        return f"{where}, its {data.metric} is the official {official}, to within 0.01 points."
    assert isinstance(data.actual, int | float)
    return (
        f"{where}, its {data.metric} is {abs(data.gap):.2f} points too "
        f"{'high' if data.gap > 0 else 'low'}: {100 * data.actual:.2f} for the official {official}."
    )


def points(value: float) -> str:
    return f"{value:+.2f}" if abs(value) >= LEAST_POINTS else "0.00"


def decision(certificate: Certificate) -> str | None:
    """What decides the exit status in place of the verdict. Of two, the one that fails is first."""
    checks = []
    if (listed := certificate.baseline) is not None:
        checks.append((not any(change.fails for change in listed), baseline_summary(listed)))
    if (gate := certificate.gate) and certificate.data:
        checks.append((gate.is_met, gate_summary(gate, certificate.data)))
    return " ".join(words for _, words in sorted(checks, key=lambda each: each[0])) or None


def gate_summary(gate: Gate, data: DataGap) -> str:
    limit = f"--max-gap {gate.max_gap:g}"
    if data.gap is None:
        return f"There is no AP to compare on your data, so it is not within {limit}."
    gap = round(data.gap, 4) + 0.0  # adding 0.0 turns −0.0 into 0.0
    return f"The gap of {gap:+.4f} points {'is' if gate.is_met else 'is not'} within {limit}."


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


def changes(certificate: Certificate) -> list[str]:
    """Those that fail come first. A new case that passes is only counted."""
    listed = [each for each in certificate.baseline or () if each.detail != "passed"]
    return list(map(change_text, sorted(listed, key=lambda each: not each.fails)))


def place_text(place: Location) -> str:
    return f"At {place.file}:{place.line} ({EVIDENCE[place.evidence]}):"


def edit_lines(place: Location) -> list[str]:
    if place.edit is None:
        return [f"  {place.code.strip()}"]
    return [f"- {place.code.strip()}", *(f"+ {line}" for line in dedent(place.edit).splitlines())]


def patch_summary(patch: str) -> str:
    return f"The verified edits are in {patch}: apply them with patch -p1 < {shlex.quote(patch)}"


def next_steps(certificate: Certificate) -> str:
    """Options of `refmap certify` that would tell more."""
    name, options = certificate.evaluator.name, (certificate.command or "").split()
    is_python = PYTHON_NAME.search(name) and not any(map(options.count, ("--command", "--locate")))
    steps = {
        "--verbose shows every example": True,
        "--data GT DT uses your own data": not certificate.data,
        "--locate looks for the faulty line": is_python and not certificate.diagnosis.locations,
    }
    text = "; ".join(step for step, applies in steps.items() if applies) + "."
    return text if certificate.command else f"refmap certify {text}"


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
        "How it was called": evaluator.convention,
        **{f"SHA-256 of {name}": digest for name, digest in evaluator.files.items()},
        "Missing modules, never used": ", ".join(evaluator.missing_modules) or None,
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
