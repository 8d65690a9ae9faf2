"""Watches their code run: which lines, the types that each name holds, and the fractions made."""

from __future__ import annotations

import sys
from collections import defaultdict
from contextlib import suppress
from types import FrameType
from typing import TYPE_CHECKING, Any

from .their_files import is_theirs, resolved

if TYPE_CHECKING:
    Name = tuple[str, int, str]  # a file, a function's first line, and one of its variables

MOST_VISITS = 60  # of one line, after which only its running is noted
MOST_VALUES = 300  # in one array or list
DIGITS = 5  # which float32 keeps
TYPES = {
    "bool": "flag",
    "int": "number int",
    "float": "number float",
    "list": "list",
    "tuple": "list",
    "range": "list",
    "set": "list set",
}


class Tracer:
    def __init__(self) -> None:
        self.visits: dict[tuple[str, int], int] = defaultdict(int)  # in order of the first
        self.jumps: set[tuple[str, int, int]] = set()  # a file, a line, and the next line or 0
        self.types: dict[Name, set[str]] = defaultdict(set)
        self.stamps: dict[Name, tuple[Any, int]] = {}  # the value last read, and its length
        self.origins: dict[float, tuple[str, int]] = {}  # the line that first made each fraction
        self.last_line: dict[FrameType, tuple[str, int]] = {}

    def __enter__(self) -> Tracer:
        sys.settrace(lambda frame, *_: self.step if is_theirs(frame.f_code.co_filename) else None)
        return self

    def __exit__(self, *error: object) -> None:
        sys.settrace(None)

    def step(self, frame: FrameType, event: str, returned: object) -> Any:
        code, finished = frame.f_code, self.last_line.pop(frame, None)
        if finished and self.visits[finished] <= MOST_VISITS and code.co_name != "<module>":
            for name, value in [*frame.f_locals.items(), ("return", returned)]:
                with suppress(Exception):  # a lazy object, or an array on another device
                    self.note((finished[0], code.co_firstlineno, name), value, finished, event)
        if finished:
            self.jumps.add((*finished, frame.f_lineno if event == "line" else 0))
        if event == "line":
            self.last_line[frame] = resolved(code.co_filename), frame.f_lineno
            self.visits[self.last_line[frame]] += 1
        return self.step

    def note(self, name: Name, value: Any, line: tuple[str, int], event: str) -> None:
        """A value is read when it is new or has grown, and at the end for what was filled in."""
        stamp = value, len(value) if type(value) is list else 0
        old, length = self.stamps.get(name, (self, 0))
        if old is not value or length != stamp[1] or event == "return":
            self.stamps[name] = stamp
            self.types[name].add(type_of(value))
            for fraction in fractions_in(value):
                self.origins.setdefault(fraction, line)

    def record(self) -> dict[str, Any]:
        return {
            "lines": list(self.visits),
            "jumps": list(self.jumps),
            "types": [[*key, sorted(seen)] for key, seen in self.types.items()],
            "origins": list(self.origins.items()),
        }


def type_of(value: Any) -> str:
    if type(value).__name__ in ("ndarray", "Tensor") and value.ndim:
        return f"array of {'bool' if 'bool' in str(value.dtype) else 'numbers'}"
    name = type(value.item() if hasattr(type(value), "item") else value).__name__
    return "dict" if isinstance(value, dict) else TYPES.get(name, name)


def fractions_in(value: Any) -> list[float]:
    if hasattr(type(value), "tolist"):
        value = value.reshape(-1)[:MOST_VALUES].tolist()
    values = value[:MOST_VALUES] if type(value) in (list, tuple) else [value]
    return [
        round(float(each), DIGITS) for each in values if isinstance(each, float) and 0 < each < 1
    ]
