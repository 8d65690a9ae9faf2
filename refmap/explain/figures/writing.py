"""From a drawing function to a PNG, SVG or PDF file."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from ...errors import InputError
from ...writing import write_whole

# Told apart with any colour vision.
BLUE, ORANGE, GREEN, GREY, BLACK = "#0072b2", "#d55e00", "#009e73", "#8c8c8c", "#1a1a1a"
STYLE = {
    "text.parse_math": False,  # a name such as $x$ stays text
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "refmap",  # with no date, the same data gives the same file
    "figure.constrained_layout.use": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 11,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
}


def figure_bytes(draw: Callable[[], Figure], kind: str, more_style: dict[str, Any]) -> bytes:
    """It is drawn here, since the style must be in force while it is."""
    content = io.BytesIO()
    undated = {"CreationDate" if kind == "pdf" else "Date": None}
    with style.context(["default", STYLE, more_style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        draw().savefig(content, format=kind, metadata=undated)
    return content.getvalue()


def write_figure(path: Path, draw: Callable[[], Figure]) -> None:
    kind = path.suffix.lower()[1:]
    if kind not in ("png", "svg"):
        raise InputError(f"cannot plot to {path}: the name must end in .png or .svg")
    write_whole(path, figure_bytes(draw, kind, {"savefig.dpi": 130}))
