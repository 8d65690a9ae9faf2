"""Runs their code with edits, for --locate. The edits are made in memory, and never on disk.

An input then holds `trial`: the edited `sources` by path, the `seconds` that it may take (or null),
and a file to write a `trace` to (or null).
"""

from __future__ import annotations

import _thread
import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from .calling import Adapter, one_line
from .guard import confine_to
from .their_files import code_of, edited_sources, globals_of, is_theirs, resolved
from .tracing import Tracer


class TimeIsUp(BaseException):
    """An edit can make a loop endless."""


class Editor:
    def __init__(self, load: Callable[[], Adapter], scratch: str) -> None:
        self.load, self.scratch = load, scratch
        self.adapter: Adapter | None = None
        self.is_confined = False
        self.search_path = list(sys.path)
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            return code_of(loader.path) if is_theirs(loader.path) else usual(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[assignment]

    def reply(
        self, trial: dict[str, Any], call: Callable[[Adapter], object], afresh: bool
    ) -> object:
        """`afresh` imports their code again, though the edits are the same as before."""
        if trial["trace"]:
            with Tracer() as tracer:
                reply = call(self.adapter_with({}, afresh=True))
            file = globals_of(self.adapter).get("__file__")
            record = {"adapter": file and resolved(file), **tracer.record()}
            Path(trial["trace"]).write_text(json.dumps(record))
            return reply
        if not self.is_confined:
            confine_to(self.scratch)
            self.is_confined = True
        try:
            with time_limit(trial["seconds"]):
                return call(self.adapter_with(trial["sources"], afresh))
        except BaseException as error:  # an edit can break the import, or reach an exit()
            return {"error": one_line(error)}

    def adapter_with(self, sources: dict[str, str], afresh: bool) -> Adapter:
        if afresh or self.adapter is None or sources != edited_sources:
            forget_modules({*sources, *edited_sources})
            edited_sources.clear()
            edited_sources.update(sources)
            self.adapter, sys.path[:] = None, self.search_path
            self.adapter = self.load()
        return self.adapter


def forget_modules(changed: set[str]) -> None:
    """Their modules that may hold something of the changed files, or with none changed, all.

    A module is listed when its import ends, so whatever imports it comes after it.
    """
    is_stale = not changed
    for name, module in list(sys.modules.items()):
        file = globals_of(module).get("__file__")
        if isinstance(file, str) and file.endswith(".py") and is_theirs(file):
            is_stale = is_stale or resolved(file) in changed
            if is_stale:
                del sys.modules[name]
                package, _, child = name.rpartition(".")
                if globals_of(sys.modules.get(package)).get(child) is module:
                    delattr(sys.modules[package], child)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    is_over = threading.Event()

    def stop(*signal_and_frame: object) -> None:
        if not is_over.is_set():
            raise TimeIsUp

    def watch() -> None:
        while not is_over.wait(seconds):  # again and again, since their code may catch it
            _thread.interrupt_main()

    signal.signal(signal.SIGINT, stop)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
