"""What `make_report` gives: the findings, and the ways to show them."""

from os import PathLike
from pathlib import Path

import msgspec

from ..settings import one_of
from ..writing import write_whole
from .record import Findings
from .sentences import citation
from .writers import WRITERS

PLOT_FORMATS = ("pdf", "svg", "png")


class Report(Findings, frozen=True, kw_only=True):
    def text(self, format: str = "text", digits: int = 2) -> str:
        """The tables in points, as text, markdown, latex or csv."""
        return WRITERS[one_of(format, WRITERS, "format")](self, digits)

    def json(self) -> str:
        """Every digit, in fractions of 1."""
        import json

        document = msgspec.to_builtins(self) | {"citation": citation(self, digits=2)}
        return json.dumps(document, indent=2, allow_nan=False)

    def html(self, digits: int = 2) -> str:
        """One page that needs no other file."""
        from .page import page

        return page(self, digits)

    def save_plots(self, folder: str | PathLike[str], format: str = "pdf") -> list[Path]:
        """Writes each plot into the folder, as pdf, svg or png, and returns the paths."""
        from .figures import plots, rendered

        kind = one_of(format, PLOT_FORMATS, "format")
        contents = {
            Path(folder, f"{each.name}.{kind}"): rendered(each, kind) for each in plots(self)
        }
        for path, content in contents.items():
            write_whole(path, content)
        return list(contents)

    def __str__(self) -> str:
        return self.text()
