"""The certificate for a terminal: the answer first, and the rest only if verbose."""

from collections.abc import Iterator, Sequence

from ..certification.certificate import Certificate
from ..diagnosis.record import Location
from ..wording import mismatch, some_of
from . import sentences
from .findings import Finding, findings_of, hiding, other_places
from .layout import fitted, headline, paragraph, styled
from .printing import print_lines
from .text import (
    crash_lines,
    example_lines,
    failed_case_lines,
    first_of,
    indented,
    rule_lines,
    short_example_lines,
    titled,
)

COLOURS = {"conforms": "green", "partial": "yellow", "deviates": "red"}
SCREEN = 40  # lines
MOST_ROWS = 7  # past these, only causes that move the number get a row
SHORTEST_EXAMPLE = 6  # lines
ROW_DEPTH, LABEL_WIDTH = 11, 15


def print_certificate(certificate: Certificate, *, is_verbose: bool = False) -> None:
    print_lines(report_lines(certificate, is_verbose=is_verbose))


def report_lines(certificate: Certificate, *, is_verbose: bool = False) -> list[str]:
    findings = findings_of(certificate)
    lines = list(opening_lines(certificate))
    if certificate.stopped and not certificate.metrics:
        return lines
    if not is_verbose:
        # Beside faults that count, a convention that costs nothing is only noise.
        findings = [each for each in findings if each.counts or each.size] or findings
    lines += table_lines(certificate, findings, is_verbose)
    is_brief = any(each.counts for each in findings) and not is_verbose
    hints = ["", *paragraph(sentences.next_steps(certificate))] if is_brief else []
    lines += coverage_lines(certificate, is_brief)
    if is_verbose:
        lines += fitted(detail_lines(certificate, findings))
    elif certificate.baseline is None and is_brief:
        lines += first_example(findings, max(SCREEN - len(lines + hints), SHORTEST_EXAMPLE))
    elif certificate.baseline is None:
        lines += fitted(smallest_failure_lines(certificate))
    return lines + hints


def opening_lines(certificate: Certificate) -> Iterator[str]:
    if decision := sentences.decision(certificate):
        colour = "green" if certificate.is_acceptable else "red"
        yield from styled(headline(decision), colour, bold=True)
    if changes := sentences.changes(certificate):
        yield from (*fitted(first_of(changes)), "")
    colour = COLOURS[certificate.verdict]
    yield from styled(headline(certificate.headline), colour, bold=not decision)
    if certificate.connection:
        yield from styled(paragraph(certificate.connection), "yellow", bold=True)
    if certificate.stopped:
        for last in certificate.failures[-1:]:
            last_words = f"The last was {last.case} ({last.actual})."
            yield from fitted(indented([last_words, *crash_lines(last)]))
    if gap := sentences.gap_summary(certificate):
        yield from styled(paragraph(gap), bold=True)
    for premise in sentences.premises(certificate):
        yield from paragraph(premise)


def table_lines(
    certificate: Certificate, findings: Sequence[Finding], is_verbose: bool
) -> Iterator[str]:
    if not findings:
        return
    is_measured = any(each.effect is not None for each in findings)
    yield ""
    summary = sentences.diagnosis_summary(certificate)
    yield from paragraph(summary, "   points  " if is_measured else "")
    rest = []
    for number, each in enumerate(findings, start=1):
        if number > MOST_ROWS and each.effect is not None and not (each.size or is_verbose):
            rest.append(each.name)
            continue
        effect = "-" if each.effect is None else sentences.points(each.effect)
        lead = f"{f'{number}.':<3}" + (f"{effect:>6}  " if is_measured else "")
        yield from styled(paragraph(each.what, lead), bold=number == 1)
        margin = " " * len(lead)
        for note in each.notes:
            yield from paragraph(note, margin)
        if each.fix:
            yield from styled(paragraph(f"Fix: {each.fix}", margin), "green")
        yield from place_lines(each.places, len(lead))
    if rest:
        yield from paragraph(f"With no effect on this data: {some_of(rest, 12)}.", " " * ROW_DEPTH)
    yield from place_lines(other_places(certificate, findings), 0)
    if warning := hiding(findings, certificate.gap):
        yield from styled(paragraph(warning), "yellow")
    if certificate.patch:
        yield from styled(paragraph(sentences.patch_summary(certificate.patch)), "green")


def place_lines(places: Sequence[Location], depth: int) -> Iterator[str]:
    for place in places:
        yield from styled(paragraph(sentences.place_text(place), " " * depth), "cyan")
        for line in sentences.edit_lines(place):
            colour = {"-": "red", "+": "green"}.get(line[0])
            yield from styled(paragraph(line[2:], " " * depth + line[:2]), colour)


def coverage_lines(certificate: Certificate, is_brief: bool) -> Iterator[str]:
    """In brief, only what the evaluator declined: mending every cause would still leave that."""
    rows = [row for row in sentences.coverage(certificate) if not is_brief or row[0] == "Declined"]
    if rows and (certificate.is_diagnosed or certificate.data):
        yield ""
    for label, text in rows:
        yield from paragraph(text, f"  {label + ':':<{LABEL_WIDTH}}")


def first_example(findings: Sequence[Finding], room: int) -> list[str]:
    for number, each in enumerate(findings, start=1):
        for example in each.examples:
            return ["", *short_example_lines(f"Example of {number}", example, room - 1)]
    return []


def detail_lines(certificate: Certificate, findings: Sequence[Finding]) -> Iterator[str]:
    failures = certificate.failures_by_case()
    crashes = {each.example.case: failures[each.cases[0]] for each in certificate.diagnosis.crashes}
    for number, each in enumerate(findings, start=1):
        yield from ("", *styled([f"{number}. {each.standing or each.what}"], bold=True))
        yield from indented(rule_lines(each.rules), 3)
        for example in each.examples:
            crash = crashes.get(example.case) if each.name == "crash" else None
            lines = [*(crash_lines(crash) if crash else ()), f"Smallest case: {example.case}"]
            yield from indented([*lines, *indented(example_lines(example))], 3)
    if not any(each.counts for each in findings):
        yield from smallest_failure_lines(certificate)
    if locations := certificate.diagnosis.locations:
        yield from ("", "Every line located:", *place_lines(locations, 2))
    yield from ("", *(f"{label}: {value}" for label, value in sentences.provenance(certificate)))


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
