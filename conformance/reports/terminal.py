"""The certificate as a short report for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import click

from refmap.terminal import printable

from ..certification.certificate import Certificate
from ..diagnosis.record import Example, Remainder
from ..wording import counted, mismatch
from . import sentences
from .text import crash_lines, example_lines, failed_case_lines, indented, rule_lines, titled

COLOURS = {"conforms": "green", "partial": "yellow", "deviates": "red"}
MOST_LISTED = 8


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line))


def print_certificate(certificate: Certificate) -> None:
    click.secho(printable(certificate.headline), fg=COLOURS[certificate.verdict], bold=True)
    print_lines(report_lines(certificate))


def report_lines(certificate: Certificate) -> Iterator[str]:
    """Everything under the headline."""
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
    wrong = chain(certificate.failures, certificate.conventions, certificate.robustness)
    failures = {failure.case: failure for failure in wrong}
    results = {result.case: result for result in certificate.cases}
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


def first_of(lines: Sequence[str]) -> Iterator[str]:
    yield from indented(lines[:MOST_LISTED])
    if len(lines) > MOST_LISTED:
        yield f"  and {len(lines) - MOST_LISTED:,} more; --json lists them all."


def diagnosis_lines(certificate: Certificate) -> Iterator[str]:
    diagnosis = certificate.diagnosis
    findings = []
    for cause in diagnosis.causes:
        findings.append(
            [
                cause.mistake,
                sentences.cause_standing(cause),
                *(f"Or: {alternative}" for alternative in cause.alternatives),
                *rule_lines(cause.rules),
                *smallest_case_lines(cause.example),
                f"Fix: {cause.fix}",
            ]
        )
    failures = {failure.case: failure for failure in certificate.failures}
    for crash in diagnosis.crashes:
        first = next((failures[name] for name in crash.cases if name in failures), None)
        said = crash_lines(first) if first else [f"Message: {crash.message}"]
        findings.append(
            [sentences.crash_heading(crash), *said, *smallest_case_lines(crash.example)]
        )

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
