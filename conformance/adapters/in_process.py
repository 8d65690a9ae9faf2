"""An evaluator that is a function or a class in this process, for the Python API and pytest."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..cases.case import CaseInput
from ..suite.scope import Scope
from .inference.signatures import is_adapter
from .inferred import adapted_here
from .interface import Failed, Identity, Reply
from .messages import decode, encode
from .replies import reply_of
from .standalone.calling import Adapter, call, describe
from .standalone.shared_state import SharedState
from .standalone.stateful import methods_of
from .standalone.their_files import files_reached, hashes_of


class InProcess:
    """Nothing here can stop a hang or survive a segfault: those need `open_evaluator`."""

    resolution = 0.0

    def __init__(self, function: Adapter, scope: Scope | None = None) -> None:
        """With a scope, a function or a class that is no adapter gets one."""
        self.function = self.adapter = function
        self.convention: str | None = None
        if scope and not is_adapter(function):
            with empty_stdin():
                self.adapter, self.convention = adapted_here(function, scope)
        self.shared = SharedState(self.adapter if methods_of(self.adapter) else None)
        self.is_isolated = False

    @property
    def identity(self) -> Identity:
        named = self.function if hasattr(self.function, "__qualname__") else type(self.function)
        name = f"{named.__module__}:{named.__qualname__}"
        found = describe(sys.modules.get(named.__module__))
        methods = tuple(methods_of(self.adapter))
        files = hashes_of(files_reached(self.function), Path.cwd().resolve())
        return Identity(
            name, found["version"], found["source_hash"], methods, files, (), self.convention
        )

    def ask(self, case_inputs: Iterable[CaseInput]) -> Iterator[Reply]:
        return map(self.reply_to, case_inputs)

    def reply_to(self, case_input: CaseInput) -> Reply:
        traceback = io.StringIO()
        if self.is_isolated:
            self.shared.restore()
        try:
            with empty_stdin():
                returned = call(self.adapter, decode(encode(case_input)), traceback)
        except SystemExit as stop:
            return Failed("died", f"called exit({stop.code!r})")
        finally:
            if self.is_isolated:  # the class is the caller's, who may certify it again
                self.shared.restore()
        return reply_of(returned, traceback.getvalue())

    def restart(self) -> None:
        """The function's state is not ours to discard."""


@contextmanager
def empty_stdin() -> Iterator[None]:
    before = sys.stdin
    with Path(os.devnull).open() as sys.stdin:
        try:
            yield
        finally:
            sys.stdin = before
