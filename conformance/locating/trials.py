"""The evaluator, with edits or under a trace."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from ..adapters.interface import Evaluator, Reply
from ..cases.case import Case, CaseInput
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


@dataclass(eq=False)
class Edited:
    """An evaluator like any other, to run the suite on."""

    evaluator: Evaluator
    edits: Sequence[Edit]
    seconds: float | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.evaluator, name)

    def ask(self, case_inputs: Iterable[CaseInput]) -> Iterator[Reply]:
        addition = trial(self.edits, self.seconds)
        return self.evaluator.ask(each | addition for each in case_inputs)
