"""The certificate as one self-contained HTML page."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from refmap.terminal import printable

from .. import wording
from ..cases.rules import RULES
from ..certification.certificate import Certificate
from . import drawing, findings, sentences, specification, text, working


def html_page(certificate: Certificate) -> bytes:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=printable_text,
    )
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    found, results = findings.findings_of(certificate), certificate.results_by_case()
    is_explained = any(each.counts for each in found)
    examples = [] if is_explained else certificate.examples
    cited = {rule for each in found for rule in each.rules}
    cited.update(rule for each in examples for rule in results[each.case].rules)
    return template.render(
        found=found,
        examples=examples,
        cited=[rule for rule in RULES if rule in cited],
        findings=findings,
        specification=specification,
        working=working,
        certificate=certificate,
        results=results,
        failures=certificate.failures_by_case(),
        rules=RULES,
        drawing=drawing,
        sentences=sentences,
        text=text,
        wording=wording,
    ).encode()


def printable_text(value: object) -> object:
    """What a macro returns is markup, of a subclass of str, and has been through this already."""
    return printable(value) if type(value) is str else value
