"""The certificate as a short report for a terminal."""

from collections.abc import Iterator
from itertools import chain

import click

from refmap.plain_text import counted
from refmap.terminal import printable

from ..certification.certificate import Certificate, Failure
from ..diagnosis.record import Cause, Crash, Example, Remainder
from ..wording import mismatch
from . import sentences
from .printing import print_lines
from .text import (
    crash_lines,
    example_lines,
    failed_case_lines,
    first_of,
    indented,
    rule_lines,
    titled,
)

COLOURS = {"conforms": "green", "partial": "yellow", "deviates": "red"}


def print_certificate(certificate: Certificate) -> None:
    click.secho(printable(certificate.headline), fg=COLOURS[certificate.verdict], bold=True)
    print_lines(report_lines(certificate))


def report_lines(certificate: Certificate) -> Iterator[str]:
    """Everything under the headline."""
    if certificate.connection:
        yield certificate.connection
    if certificate.stopped:
        yield from indented(stopped_lines(certificate))
        if not certificate.metrics:
            return
    yield from (f"  {label + ':':<15}{text}" for label, text in sentences.coverage(certificate))
    failures = diagnosis_lines if certificate.is_diagnosed else smallest_failure_lines
    yield from chain(failures(certificate), data_lines(certificate), baseline_lines(certificate))


def stopped_lines(certificate: Certificate) -> Iterator[str]:
    for last in certificate.failures[-1:]:
        yield from (f"The last was {last.case} ({last.actual}).", *crash_lines(last))


def smallest_failure_lines(certificate: Certificate) -> Iterator[str]:
    failures, results = certificate.failures_by_case(), certificate.results_by_case()
    for example in certificate.examples:
        failure, result = failures[example.case], results[example.case]
        yield from ("", titled(result.case, result.title))
        lines = failed_case_lines(failure, result.rules, example.question, example.working)
        yield from indented(lines)
    shown = {example.case for example in certificate.examples}
    rest = [
        f"{each.case}: {mismatch(each.metric, each.expected, each.actual)}"
        for each in certificate.failures
        if each.case not in shown
    ]
    if rest:
        yield from ("", "Other failures:" if shown else "Failures:", *first_of(rest))


def diagnosis_lines(certificate: Certificate) -> Iterator[str]:
    diagnosis = certificate.diagnosis
    failures = certificate.failures_by_case()
    findings = list(map(cause_lines, diagnosis.causes))
    findings += [crash_group_lines(each, failures[each.cases[0]]) for each in diagnosis.crashes]
    if diagnosis.other_protocol:
        yield from ("", sentences.other_protocol(diagnosis, certificate.scope.protocol))
    yield from ("", sentences.diagnosis_summary(diagnosis))
    for number, (heading, *body) in enumerate(findings, start=1):
        yield from ("", f"{number}. {heading}", *indented(body, 3))
    if diagnosis.unexplained:
        yield from ("", f"Unexplained: {counted(diagnosis.unexplained, 'failure')}.")
    if diagnosis.remainder:
        yield from indented(remainder_lines(diagnosis.remainder), 3)
    elif not findings:
        yield from smallest_failure_lines(certificate)
    if diagnosis.other_causes:
        yield from ("", *map(sentences.other_cause, diagnosis.other_causes))


def cause_lines(cause: Cause) -> list[str]:
    return [
        cause.mistake,
        sentences.cause_standing(cause),
        *(f"Or: {alternative}" for alternative in cause.alternatives),
        *rule_lines(cause.rules),
        *smallest_case_lines(cause.example),
        f"Fix: {cause.fix}",
    ]


def crash_group_lines(crash: Crash, first: Failure) -> list[str]:
    heading = sentences.crash_heading(crash)
    return [heading, *crash_lines(first), *smallest_case_lines(crash.example)]


def smallest_case_lines(example: Example) -> list[str]:
    return [f"Smallest case: {example.case}", *indented(example_lines(example))]


def remainder_lines(remainder: Remainder) -> list[str]:
    needs = [f"It goes wrong {need}." for need in remainder.needs]
    return needs + smallest_case_lines(remainder.example)


def data_lines(certificate: Certificate) -> Iterator[str]:
    if data := certificate.data:
        yield from ("", sentences.data_summary(data))
        yield from (f"  {size:>16}  {name}" for name, size in sentences.data_effects(data))
        if data.remainder:
            yield from indented(remainder_lines(data.remainder))
    if certificate.gate:
        yield sentences.gate_summary(certificate)


def baseline_lines(certificate: Certificate) -> Iterator[str]:
    if certificate.baseline is None:
        return
    yield from ("", sentences.baseline_summary(certificate.baseline))
    changes = sorted(certificate.baseline, key=lambda c: (not c.fails, c.detail == "passed"))
    yield from first_of(list(map(sentences.change_text, changes)))
