"""The evaluator, with edits or under a trace."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from ..adapters.interface import Evaluator
from ..adapters.wrapped import Wrapped
from ..cases.case import Case
from .source import Edit, Line, edited


class Trace(msgspec.Struct):
    adapter: str | None  # its file
    lines: list[Line]  # in the order in which they first ran
    jumps: list[tuple[str, int, int]]  # a file, a line, and one that ran next
    types: list[tuple[str, int, str, frozenset[str]]]  # file, function's first line, name, types
    origins: list[tuple[float, Line]]  # each fraction, and the line that first made it


def trace_of(evaluator: Evaluator, case: Case) -> Trace:
    with TemporaryDirectory(prefix="refmap-") as folder:
        path = Path(folder, "trace.json")
        list(evaluator.ask([case.question | {"trial": {"trace": str(path)}}]))
        return (
            msgspec.convert(json.loads(path.read_bytes()), Trace)
            if path.exists()
            else Trace(None, [], [], [], [])
        )


def trial(edits: Sequence[Edit], seconds: float | None) -> dict[str, Any]:
    """What is added to an input, so that the evaluator answers it with these edits."""
    sources = {source.path: text for source, text in edited(edits).items()}
    return {"trial": {"sources": sources, "seconds": seconds, "trace": None}}


def with_edits(
    evaluator: Evaluator, edits: Sequence[Edit], seconds: float | None = None
) -> Evaluator:
    """An evaluator like any other, to run the suite on."""
    addition = trial(edits, seconds)
    return Wrapped(evaluator, lambda inputs: evaluator.ask(each | addition for each in inputs))
