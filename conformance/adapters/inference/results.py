"""Finds the numbers in whatever an evaluator returns, and the names that it gives them."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .clues import Clues
from .convention import Task
from .probes import CLASS_COUNT, NAMES
from .words import metric_named

if TYPE_CHECKING:
    Path = tuple[Any, ...]  # keys, indices and attributes; ... is the mean over one level
    Numbers = dict[Path, "float | None"]

DEEPEST = 5
LONGEST = 24  # a longer sequence is a curve, or one value for each detection
CLASS_KEYS = {*NAMES, *range(CLASS_COUNT + 1), *map(str, range(CLASS_COUNT + 1))}
AVERAGED_LENGTHS = (CLASS_COUNT, CLASS_COUNT + 1, 10)  # classes, with a background, thresholds


def numbers_in(value: Any, has_absent_class: bool = False, depth: int = 0) -> Numbers:
    """Each number by its path. The usual marks for undefined become None."""
    if hasattr(value, "shape") and hasattr(value, "tolist"):
        value = value.tolist() if math.prod(value.shape) < 2000 else []
    if value is None:
        return {(): None}
    if isinstance(value, (bool, str, bytes)) or depth > DEEPEST:
        return {}
    if hasattr(value, "__float__") and not hasattr(value, "__len__"):
        number = float(value)
        return {(): number if number >= 0 else None}
    children = {
        key: numbers_in(child, has_absent_class, depth + 1) for key, child in children_of(value)
    }
    found = {(key, *path): n for key, child in children.items() for path, n in child.items()}
    if (
        len(children) in (*AVERAGED_LENGTHS, CLASS_COUNT - has_absent_class)
        if isinstance(value, list)
        else not isinstance(value, tuple)
        and (children.keys() <= CLASS_KEYS or all(map(is_threshold, children)))
    ):
        found.update({(..., *path): n for path, n in means(list(children.values())).items()})
    return found


def is_threshold(key: Any) -> bool:
    return isinstance(key, float) or bool(re.fullmatch(r"0?\.\d+", str(key)))


def children_of(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, Mapping) or hasattr(value, "to_dict") and hasattr(value, "items"):  # noqa: RUF021
        items = [(getattr(key, "item", lambda key=key: key)(), each) for key, each in value.items()]
        yield from ((k, each) for k, each in items[:200] if isinstance(k, (str, int, float)))
    elif hasattr(value, "_asdict"):
        yield from value._asdict().items()
    elif isinstance(value, (list, tuple)):
        if len(value) <= LONGEST:
            yield from enumerate(
                value[:CLASS_COUNT]
                if len(value) == CLASS_COUNT + 1 and isinstance(value, list)
                else value
            )
            if len(value) == CLASS_COUNT + 1 and isinstance(value, list):
                yield -1, value[-1]  # the classes and then their mean
    elif not callable(value) or hasattr(value, "__dict__") and not hasattr(value, "__name__"):  # noqa: RUF021
        for name in dir(value):
            if not name.startswith("_") and (
                metric_named(name) or re.search("stats|res|mean|class|value|summary|metric", name)
            ):
                with suppress(Exception):  # a property can raise anything
                    yield name, getattr(value, name)


def means(parts: list[Numbers]) -> Numbers:
    values: dict[Path, list[float]] = {}
    for part in parts:
        for path, number in part.items():
            values.setdefault(path, []).extend([] if number is None else [number])
    return {path: sum(each) / len(each) if each else None for path, each in values.items()}


def names_of(numbers: Numbers, clues: Clues, task: Task) -> dict[Path, str]:
    """The metric that each number is said to be, by its key, or by its place in the docs."""
    names: dict[Path, str] = {}
    lengths: dict[Path, int] = {}
    for path in numbers:
        for depth, step in enumerate(path):
            if type(step) is int:
                lengths[path[:depth]] = max(lengths.get(path[:depth], 0), step + 1)
    for path in numbers:
        if not path or ... in path:
            continue
        if isinstance(path[-1], str):
            is_for_a_class = any(type(step) is int for step in path[1:]) or any(
                n in str(path) for n in NAMES
            )
            name = (
                None
                if is_for_a_class
                else metric_named(path[-1])
                or metric_named(
                    " ".join(map(str, path[-2:]))
                    if isinstance(path[-2:][0], str)
                    and path[-1] in ("all", "small", "medium", "large", "mean")
                    else ""
                )
            )
        elif lengths.get(path[:-1]) == len(task.metrics) > 1 and is_summary(
            numbers, path[:-1], task
        ):
            name = task.metrics[path[-1]]
        else:
            is_outer = len(path) == 1 and type(path[0]) is int
            name = returned_names(clues, lengths.get((), 0))[path[0]] if is_outer else None
        if name:
            largest = (
                task.settings["max_detections"] and f"AR{max(task.settings['max_detections'])}"
            )
            names[path] = largest if name == "AR" and largest in task.metrics else name
    return names


def is_summary(numbers: Numbers, path: Path, task: Task) -> bool:
    """COCO's twelve. Its ten for keypoints are as many as the thresholds, so they need a name."""
    return len(task.metrics) != len(task.settings["iou_thresholds"]) or not path or "stats" in path


def returned_names(clues: Clues, length: int) -> list[str | None]:
    """For a tuple: from the docs' list of what it returns, or else from its return statement."""
    texts = re.findall(
        r"(?is)return\w*:?\s*(?:tuple:?)?\s*(\([^()]*\)|.*?(?=\.\s|\.$|\n\n|$))", clues.docs
    )
    lists = [re.split(r",\s*(?:and\s)?|\sand\s", text) for text in texts]
    for node in clues.nodes:
        if (
            isinstance(node, ast.Return)
            and isinstance(node.value, ast.Tuple)
            and node in clues.entry
        ):
            lists.append([getattr(each, "id", "") for each in node.value.elts])
    named = [[metric_named(each) for each in found] for found in lists if len(found) == length]
    return next((each for each in named if any(each)), [None] * max(length, 1))
