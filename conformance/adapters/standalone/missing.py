"""Lets their files import modules that are not installed, so long as evaluation never uses them."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from traceback import walk_tb
from types import FrameType, ModuleType
from typing import Any

from .stand_ins import MissingModuleUsed, StandIn, frames_from, uses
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
        module = past_obstacles(lambda: usual_import(name, globals, locals, fromlist, level))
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


def past_obstacles(importing: Callable[[], ModuleType]) -> ModuleType:
    """A file of theirs that needs a missing module in order to load counts as missing too.

    A package's __init__ often loads far more than evaluation needs.
    """
    while True:
        try:
            return importing()
        except MissingModuleUsed as error:
            frames = [frame for frame, _ in walk_tb(error.__traceback__)]
            specs = [f.f_globals.get("__spec__") for f in frames if f.f_code.co_name == "<module>"]
            if not (specs and specs[-1] and is_theirs(specs[-1].origin)):
                raise
            uses.remove(str(error))
            sys.modules[specs[-1].name] = unloaded(specs[-1], error.module)


def unloaded(spec: Any, lacking: str) -> ModuleType:
    """Every name in it is a stand-in, except the modules of a package."""

    def attribute(name: str) -> object:
        if name == "__all__":
            starred.add(lacking)
        if name.startswith("__"):
            raise AttributeError(name)
        if PathFinder.find_spec(name, folders):
            return past_obstacles(lambda: import_module(f"{spec.name}.{name}"))
        return StandIn(lacking)

    module, folders = module_from_spec(spec), spec.submodule_search_locations or []
    vars(module)["__getattr__"] = attribute
    return module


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
