"""What the worker says of their code beside its replies: which files ran, and what they lack."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from .missing import allow_missing_modules, missing_modules, starred
from .stand_ins import uses
from .their_files import hashes_of, is_theirs


class Watcher:
    def __init__(self) -> None:
        self.folder = Path.cwd().resolve()
        self.ran: set[str] = set()  # since the last news

    def start(self) -> None:
        allow_missing_modules()
        sys.addaudithook(self.hear)

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":  # however the file was loaded
            self.ran.add(getattr(arguments[0], "co_filename", ""))
        elif event == "import" and arguments[1]:  # a compiled module
            self.ran.add(arguments[1])

    def news(self, reply: object = None) -> dict[str, Any]:
        ran, self.ran = self.ran, set()
        error = str(reply.get("error")) if isinstance(reply, dict) else ""
        news = {
            "files": hashes_of(set(filter(is_theirs, ran)), self.folder),
            "missing_modules": sorted(missing_modules),
            "obstacle": obstacle(error),
        }
        return {name: value for name, value in news.items() if value}


def obstacle(error: str) -> str | None:
    """Why no verdict can be given, if a missing module has been used."""
    if starred and error.startswith("NameError"):
        return f"{error}: it imports * from {' and '.join(sorted(starred))}, which is missing"
    return uses[0] if uses else None
