"""Runs a written adapter on probes, and leaves the evaluator as it found it."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType
from typing import Any

from ..standalone.calling import one_line
from ..standalone.shared_state import SharedState
from ..standalone.stateful import driven, methods_of
from ..standalone.views import CaseViews
from .clues import Clues
from .convention import Convention, Reading, Task
from .probes import Probes
from .results import means, numbers_in
from .source import adapter_source

MOST_LINES = 3_000_000  # of theirs, on one probe: past this, a guess has sent it into a loop


class Endless(BaseException):
    pass


class Subject:
    """The evaluator, and what is needed to call it."""

    def __init__(
        self, theirs: Any, name: str, clues: Clues, task: Task, scratch: str | None
    ) -> None:
        self.theirs, self.name, self.clues, self.task, self.scratch = (
            theirs,
            name,
            clues,
            task,
            scratch,
        )
        self.shared = SharedState(clues.target)
        self.inputs: dict[tuple[Any, ...], str] = {}  # each probe, as JSON
        self.call_count = 0
        self.folder = TemporaryDirectory(dir=scratch)  # their working directory

    def adapter(self, source: str) -> Any:
        return adapter_from(source, self.theirs, self.clues.target)

    def answer(self, adapter: Any, case_input: dict[str, Any], lines: set[Any] | None) -> Any:
        """Raises what the evaluator raises. Adds the lines of it that ran to `lines`."""
        is_traced = lines is not None or self.clues.has_while  # tracing is slow
        case = CaseViews(case_input, self.scratch)
        self.call_count += 1
        before = Path.cwd()
        os.chdir(self.folder.name)
        try:
            with quiet(), traced(self.clues.files if is_traced else set(), lines):
                return driven(adapter, case) if methods_of(adapter) else adapter(case)
        except (SystemExit, Endless) as stop:
            raise RuntimeError(one_line(stop)) from None
        finally:
            case.remove_files()
            os.chdir(before)
            if any(Path(self.folder.name).iterdir()):
                self.folder.cleanup()
                self.folder = TemporaryDirectory(dir=self.scratch)
            self.shared.restore()


def adapter_from(source: str, theirs: Any, target: Any) -> Any:
    names = {"theirs": theirs, "__name__": "inferred_adapter"}
    exec(compile(source, "<inferred adapter>", "exec"), names)
    adapter = names.get("Metric") or names["evaluate"]
    adapter.evaluator = staticmethod(target)  # so that `SharedState` can reach it
    return adapter


class Trial:
    """One convention's results on the probes, each asked for at most once."""

    def __init__(
        self, subject: Subject, convention: Convention, reading: Reading | None = None
    ) -> None:
        self.subject, self.convention, self.reading = subject, convention, reading
        self.source = adapter_source(convention, reading, subject.task, subject.name)
        inputs = convention.inputs
        self.shape = ("label" in inputs, "image" in inputs, "each threshold" in inputs)
        self.probes = Probes(subject.task, *self.shape)
        self.adapter: Any = None
        self.results: dict[str, Any] = {}
        self.found: dict[str, dict[Any, float | None]] = {}
        self.errors: dict[str, str] = {}
        self.lines: set[Any] = set()

    def numbers(
        self, probe: str, case_input: dict[str, Any] | None = None
    ) -> dict[Any, float | None]:
        """There are none if it raises."""
        if probe not in self.found:
            key, inputs = (probe, *self.shape), self.subject.inputs
            if key not in inputs or case_input:
                inputs[key] = json.dumps(case_input or self.probes.case(probe))
            try:
                self.adapter = self.adapter or self.subject.adapter(self.source)
                result = self.results[probe] = self.subject.answer(
                    self.adapter, json.loads(inputs[key]), self.lines if probe == "hit" else None
                )
                is_many = self.convention.is_repeated and not self.reading
                self.found[probe] = (
                    means([numbers_in(each) for each in result.values()])
                    if is_many
                    else numbers_in(result, probe == "absent classes")
                )
            except Exception as error:
                self.found[probe], self.errors[probe] = {}, one_line(error)
        return self.found[probe]

    def raises(self, probe: str, case_input: dict[str, Any] | None = None) -> bool:
        self.numbers(probe, case_input)
        return probe in self.errors


@contextmanager
def quiet() -> Iterator[None]:
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@contextmanager
def traced(files: set[str], lines: set[Any] | None) -> Iterator[None]:
    """How far into their code a guess gets tells the search that it is getting warmer."""
    count, ran = 0, set() if lines is None else lines

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal count
        count += 1
        if count > MOST_LINES:
            raise Endless
        ran.add(frame.f_lineno)
        return on_line

    before = sys.gettrace()
    if files:
        sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename in files else None)
    try:
        yield
    finally:
        sys.settrace(before)
