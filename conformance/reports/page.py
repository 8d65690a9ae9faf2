"""The certificate as one self-contained HTML page."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from refmap.terminal import printable

from .. import wording
from ..cases.rules import RULES
from ..certification.certificate import Certificate
from . import drawing, sentences, text


def html_page(certificate: Certificate) -> bytes:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=printable_text,
    )
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    return template.render(
        certificate=certificate,
        results=certificate.results_by_case(),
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
