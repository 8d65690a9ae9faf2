"""Lets their files import modules that are not installed, so long as evaluation never uses them."""

from __future__ import annotations

import ast
import builtins
import sys
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from .stand_ins import StandIn, frames_from
from .their_files import is_theirs

CATCH_A_FAILED_IMPORT = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}

missing_modules: set[str] = set()
starred: set[str] = set()  # those of them from which * was imported
usual_import = builtins.__import__


def allow_missing_modules() -> None:
    """Nothing enters sys.modules, so a library that looks for the same module still misses it."""
    builtins.__import__ = tolerant_import


def tolerant_import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    importer = sys._getframe(1)
    # `globals` is absent in a call of __import__, which is how a program looks for a module.
    if globals is not importer.f_globals or not is_theirs(importer.f_code.co_filename):
        return usual_import(name, globals, locals, fromlist, level)
    try:
        module = usual_import(name, globals, locals, fromlist, level)
    except ModuleNotFoundError as error:
        if is_guarded(importer):
            raise
        absent = stand_in_for(error.name or name)
        if "*" in (fromlist or ()):
            starred.add(error.name or name)
        top = name.partition(".")[0]
        if fromlist or top not in sys.modules:
            return absent
        return Package(sys.modules[top], absent)  # `import a.b` binds a, which is there
    lacking = [each for each in fromlist or () if each != "*" and not hasattr(module, each)]
    if not (lacking and is_their_package(module)):
        return module
    completed = ModuleType(module.__name__)
    vars(completed).update(vars(module))
    for each in lacking:
        full_name = f"{module.__name__}.{each}"
        # In a circle of imports a module is in sys.modules before it is in its package.
        if full_name not in sys.modules and not is_guarded(importer):
            setattr(completed, each, stand_in_for(full_name))
    return completed


class Package:
    """A package that is there, less one of its modules."""

    def __init__(self, package: ModuleType, absent: StandIn) -> None:
        self._package, self._absent = package, absent

    def __getattr__(self, name: str) -> Any:
        return getattr(self._package, name, self._absent)


def stand_in_for(name: str) -> StandIn:
    missing_modules.add(name)
    return StandIn(name)


def is_their_package(module: ModuleType) -> bool:
    folders = getattr(module, "__path__", ())
    return any(is_theirs(str(file)) for at in folders for file in Path(at).glob("*.py"))


def is_guarded(importer: FrameType) -> bool:
    """Whether any of their code that is now running would catch the failure."""
    return any(
        catches_at(frame.f_code.co_filename, frame.f_lineno)
        for frame in frames_from(importer)
        if is_theirs(frame.f_code.co_filename)
    )


def catches_at(file: str, line: int) -> bool:
    try:
        tree = ast.parse(Path(file).read_bytes())
    except (SyntaxError, ValueError):  # not source, so it cannot be shown to be unguarded
        return True
    for node in ast.walk(tree):
        if isinstance(node, ast.Try):
            guards = [handler.type or ast.Name("Exception") for handler in node.handlers]
        elif isinstance(node, ast.With):  # contextlib.suppress
            guards = [item.context_expr for item in node.items]
        else:
            continue
        names = {each.id for at in guards for each in ast.walk(at) if isinstance(each, ast.Name)}
        is_inside = node.body[0].lineno <= line <= (node.body[-1].end_lineno or line)
        if is_inside and names & CATCH_A_FAILED_IMPORT:
            return True
    return False
