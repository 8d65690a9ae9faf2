"""The certificate as JUnit XML: one test a case, and one for the verdict."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from refmap.terminal import printable

from ..certification.certificate import CaseResult, Certificate, Change, Failure
from . import sentences
from .terminal import report_lines
from .text import failure_lines, rule_lines, titled


def junit_xml(certificate: Certificate) -> bytes:
    """It has a failure exactly when the exit status is 1."""
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=f"refmap {certificate.scope.target}")
    properties = SubElement(suite, "properties")
    for name, value in [("Verdict", certificate.verdict), *sentences.provenance(certificate)]:
        SubElement(properties, "property", name=name, value=printable(value))

    verdict = SubElement(suite, "testcase", classname="refmap", name="verdict")
    report = [certificate.headline, *report_lines(certificate)]
    add(verdict, "system-out" if certificate.is_acceptable else "failure", report)

    failures = certificate.failures_by_case()
    broken = {change.case: change for change in certificate.baseline or () if change.fails}
    is_gated = certificate.baseline is not None or certificate.gate is not None
    for result in certificate.cases:
        name = printable(result.case)
        test = SubElement(suite, "testcase", classname=f"refmap.{result.tier}", name=name)
        add_outcome(test, result, failures.get(result.case), broken.get(result.case), is_gated)

    counts = {"tests": ".//testcase", "failures": ".//failure", "skipped": ".//skipped"}
    for element in (root, suite):
        element.attrib |= {key: str(len(suite.findall(path))) for key, path in counts.items()}
        element.set("errors", "0")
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


def add(test: Element, tag: str, lines: Iterable[str]) -> None:
    # XML cannot hold most control characters, even escaped.
    text = [printable(line) for line in lines]
    element = SubElement(test, tag, {} if tag == "system-out" else {"message": text[0]})
    element.text = "\n".join(text)
