"""The report as one self-contained HTML page."""

from base64 import b64encode
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from ..terminal import printable
from . import sentences, tables
from .errors import KINDS
from .figures import plots, rendered
from .record import Findings


def page(findings: Findings, digits: int) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["printable"] = printable
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    return template.render(
        findings=findings,
        digits=digits,
        sentences=sentences,
        tables=tables,
        kinds=KINDS,
        # Each is an image of its own, so that the ids inside one SVG cannot meet another's.
        plots={
            plot.name: (plot.caption, b64encode(rendered(plot, "svg")).decode())
            for plot in plots(findings)
        },
    )
