"""The certificate as JUnit XML: one test a case, and one for the verdict."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from refmap.terminal import printable

from ..certification.certificate import CaseResult, Certificate, Change, Failure
from . import sentences
from .terminal import report_lines
from .text import failure_lines, rule_lines, titled


class Timing(NamedTuple):
    """In seconds. It is no part of a certificate, which is the same on every run."""

    total: float
    by_case: Mapping[str, float]


def junit_xml(certificate: Certificate, timing: Timing) -> bytes:
    """It has a failure exactly when the exit status is 1."""
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=f"refmap {certificate.scope.target}")
    properties = SubElement(suite, "properties")
    facts = [("Verdict", certificate.verdict), ("Connection", certificate.connection)]
    for name, value in [*facts, *sentences.provenance(certificate)]:
        if value:
            SubElement(properties, "property", name=printable(name), value=printable(value))

    verdict = SubElement(suite, "testcase", classname="refmap", name="verdict")
    # The verdict takes what the cases leave: starting, the state cases and the diagnosis.
    verdict.set("time", f"{max(timing.total - sum(timing.by_case.values()), 0):.4f}")
    opening = [sentences.decision(certificate) or certificate.headline, certificate.connection]
    tag = "system-out" if certificate.is_acceptable else "failure"
    add(verdict, tag, report_lines(certificate), " ".join(filter(None, opening)))

    failures = certificate.failures_by_case()
    broken = {change.case: change for change in certificate.baseline or () if change.fails}
    is_gated = certificate.baseline is not None or certificate.gate is not None
    for result in certificate.cases:
        name = printable(result.case)
        test = SubElement(suite, "testcase", classname=f"refmap.{result.tier}", name=name)
        test.set("time", f"{timing.by_case.get(result.case, 0):.4f}")
        add_outcome(test, result, failures.get(result.case), broken.get(result.case), is_gated)

    counts = {"tests": ".//testcase", "failures": ".//failure", "skipped": ".//skipped"}
    for element in (root, suite):
        element.attrib |= {key: str(len(suite.findall(path))) for key, path in counts.items()}
        element.attrib |= {"errors": "0", "time": f"{timing.total:.4f}"}
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def add_outcome(
    test: Element,
    result: CaseResult,
    failure: Failure | None,
    change: Change | None,
    is_gated: bool,
) -> None:
    lines = failure_lines(failure) if failure else [titled(result.outcome, result.reason)]
    lines += [result.title, *rule_lines(result.rules)]
    if change:
        add(test, "failure", [sentences.change_text(change), *lines])
    elif result.outcome in ("failed", "declined") and not is_gated:
        add(test, "failure", lines)
    elif result.outcome != "passed":
        add(test, "skipped", lines)


def add(test: Element, tag: str, lines: Iterable[str], message: str = "") -> None:
    # XML cannot hold most control characters, even escaped.
    text = [printable(line) for line in lines]
    message = printable(message) or text[0]
    element = SubElement(test, tag, {} if tag == "system-out" else {"message": message})
    element.text = "\n".join(text)
