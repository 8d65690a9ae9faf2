"""Puts back what instances of a stateful adapter share: lists on a class, defaults, globals.

Once it is proved that instances share state, each input would be answered for all those before
it, and the arithmetic could not be tested. A new process for each input would take minutes.
"""

from __future__ import annotations

import sys
from collections import deque
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from .their_files import globals_of, is_standard, is_theirs

MOST_VALUES = 200_000
SCALARS = (str, bytes, int, float, bool, type(None))


class SharedState:
    """What can be reached from the class, as it is now."""

    def __init__(self, adapter: object) -> None:
        self.restorers: list[Any] = []
        seen: dict[int, object] = {}  # holds the values too, so that no id is used twice
        waiting = deque([adapter])
        while waiting and len(seen) < MOST_VALUES:
            value = waiting.popleft()
            if type(value) not in SCALARS and id(value) not in seen:
                seen[id(value)] = value
                with suppress(Exception):  # any object at all may be there
                    waiting += self.keep(value)

    def restore(self) -> None:
        for restorer in self.restorers:
            with suppress(Exception):
                restorer()

    def keep(self, value: Any) -> list[Any]:
        """Notes how to put the value back, and returns those that it leads to."""
        kind = type(value)
        if issubclass(kind, (dict, list, set, deque)):
            self.restorers.append(partial(refill, value, value.copy()))
            return list(value.values() if isinstance(value, dict) else value)
        if issubclass(kind, tuple):
            return list(value)
        if kind.__name__ in ("ndarray", "Tensor"):
            self.restorers.append(partial(value.__setitem__, ..., value * 1))
        elif kind is FunctionType:
            return self.keep_function(value)
        elif kind in (MethodType, staticmethod, classmethod):
            return [value.__func__, getattr(value, "__self__", None)]
        elif hasattr(kind, "cache_clear"):
            self.restorers.append(value.cache_clear)
            return [value.__wrapped__]
        elif issubclass(kind, type) and not is_pythons(value):
            self.restorers.append(partial(rebind, value, dict(vars(value))))
            return [*vars(value).values(), *value.__bases__]
        elif not issubclass(kind, (type, ModuleType)) and not is_pythons(kind):
            return [kind, vars(value)]
        return []

    def keep_function(self, function: Any) -> list[Any]:
        """A library's function is followed no further than its defaults."""
        reached = [function.__defaults__, function.__kwdefaults__, vars(function)]
        if not is_theirs(function.__code__.co_filename):
            return reached
        for cell in function.__closure__ or ():
            self.restorers.append(partial(setattr, cell, "cell_contents", cell.cell_contents))
            reached.append(cell.cell_contents)
        names, spaces = names_in(function.__code__), [function.__globals__]
        for space in spaces:  # it grows by the modules that the function names
            named = {name: space[name] for name in names if name in space}
            self.restorers.append(partial(space.update, named))
            reached += named.values()
            modules = [each for each in named.values() if type(each) is ModuleType]
            new = [vars(each) for each in modules if not is_pythons(each)]
            spaces += [each for each in new if all(each is not old for old in spaces)]
        return reached


def is_pythons(value: object) -> bool:
    names = globals_of(value)
    return names.get("__name__") in sys.builtin_module_names or is_standard(names.get("__file__"))


def names_in(code: CodeType) -> set[str]:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*map(names_in, inner))


def refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.extend if hasattr(container, "extend") else container.update)(contents)


def rebind(kind: type, attributes: dict[str, Any]) -> None:
    for name in vars(kind).keys() - attributes.keys():
        delattr(kind, name)
    for name, value in attributes.items():
        if vars(kind).get(name) is not value:
            setattr(kind, name, value)
