"""Decides how the result of a convention that fits is read."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

from .convention import Code, Reading
from .fitting import Fit
from .probes import CLASS_COUNT, NAMES, SIZES
from .trial import Trial
from .words import has_word, meaning, metric_named

if TYPE_CHECKING:
    from .results import Numbers, Path

CLASS_KEYS = {
    "category.index": [*range(CLASS_COUNT)],
    "category.index + 1": [*range(1, CLASS_COUNT + 1)],
    "category.id": [*range(1, CLASS_COUNT + 1)],
    "category.name": [*NAMES],
}
MARKS = {
    "-1": r"(?<![\w)] )(?<![\w)])-1\b|(is|are|as|or|with|returns?) -1",
    "NaN": r"\bnan\b",
    "None": r"\bNone\b",
}
UNDEFINED = r"[^.]*(undefined|\bno(body|thing)?\b|without|empty|absent)[^.]*"
METHODS = {
    "reset": ("reset", "reset_state", "reset_states", "clear"),
    "merge": ("merge", "merge_state", "merge_from", "__iadd__"),
}


class Unclear(Exception):
    """Says what cannot be decided."""


def reading_of(fit: Fit) -> Reading:
    paths = metric_paths(fit)
    reading = with_classes(fit, Reading(paths, fit.scale, marks_of(fit)))
    result = fit.trial.results["hit"]
    result = next(iter(result.values())) if fit.convention.is_repeated else result
    reading = replace(
        reading,
        has_attributes=any(
            has_attribute(result, path) for path in (*paths.values(), reading.classes or ())
        ),
        most_classes=most_classes(fit),
        needs_whole_numbers="XML" in fit.convention.inputs and fit.trial.raises("fractions"),
    )
    return with_methods(fit, with_settings(fit, reading))


def metric_paths(fit: Fit) -> dict[str, Path]:
    """Names decide. A number with no name is known by what it does on probes."""
    task, numbers = fit.task, fit.trial.numbers("hit")
    if len(task.metrics) == 1 or fit.convention.is_repeated:
        return {"AP": only_path(fit)}
    paths = {name: path for path, name in reversed(fit.names.items()) if name in task.metrics}
    paths.update({fit.names[path]: path for path in fit.paths[::-1] if path in fit.names})
    unnamed = [
        p for p in numbers if p not in fit.names and 0.2 < (numbers[p] or 0) / fit.scale < 1.2
    ]
    if unnamed == fit.paths[:1] and not paths:
        return {"AP": unnamed[0]}
    has_own_mean = False
    for path in sorted(unnamed, key=lambda path: (path.count(...), len(path))):
        has_own_mean |= ... not in paths.get("AP", (...,))
        if has_own_mean and ... in path:
            continue
        name = behaviour(fit, path)
        if name in task.metrics:
            paths.setdefault(name, path)
        elif name and is_listed_alone(path, numbers) and name not in ("AR50", "AR75"):
            raise Unclear(
                f"its result {shown(path)} acts as an {name[:2]}, but as none of {task.protocol}'s"
            )
    if not set(fit.paths) & set(paths.values()):
        paths.setdefault("AP", fit.paths[0])
    return {name: paths[name] for name in task.metrics if name in paths}


def is_listed_alone(path: Path, numbers: Numbers) -> bool:
    """Whether it is a result of its own, and not a cell of a table by threshold or class."""
    is_in_table = (..., *path[1:]) in numbers or type(path[-1]) is float
    return (
        len(path) == 1
        and not is_in_table
        and not re.search(r"\d", str(path[0]) * isinstance(path[0], str))
    )


def only_path(fit: Fit) -> Path:
    """At one threshold, an AP at 0.5 is meant. Those that fit must then be one and the same."""
    paths = [path for path in fit.paths if ratio(fit, "overlap 0.53", path) > 0.9] or fit.paths
    if len({round(fit.trial.numbers("mixed").get(path) or 0, 4) for path in paths}) > 1:
        raise Unclear(f"any of its results {', '.join(map(shown, paths[:4]))} could be the AP")
    return paths[0]


def ratio(fit: Fit, probe: str, path: Path) -> float:
    value, hit = fit.trial.numbers(probe).get(path), fit.trial.numbers("hit").get(path)
    return math.nan if value is None or not hit else value / hit


def behaviour(fit: Fit, path: Path) -> str | None:
    """The metric that a number acts as. One that only acts as some AP is "AP?"."""

    def falls(probe: str) -> bool:
        return not ratio(fit, probe, path) > 0.97

    sizes = [size for size in SIZES if ratio(fit, f"{size} missed", path) < 0.03]
    is_of_all_classes = (
        "label" not in fit.convention.inputs or 0.5 < ratio(fit, "one class missed", path) < 0.97
    )
    if falls("false last") or not is_of_all_classes or not (sizes or falls("miss")):
        return None
    caps = fit.task.settings["max_detections"]
    is_capped_at_one = not sizes and not falls("s missed") and 1 in caps
    kind = "AP" if falls("false first") and not is_capped_at_one else "AR"
    if 0.15 < ratio(fit, "overlap 0.62", path) < 0.5:
        if sizes and kind == "AR" and falls("many false first"):
            return "AR?"  # of one size, under a lower cap
        if sizes or kind == "AP":
            return kind + "".join(sizes)
        cap = 1 if is_capped_at_one else 10 if falls("many false first") else caps[-1]
        return "AR" if "AR" in fit.task.metrics else f"AR{cap}"
    if not sizes and not falls("overlap 0.53"):
        return f"{kind}50"
    if not sizes and not falls("overlap 0.78") and ratio(fit, "overlap 0.72", path) < 0.1:
        return f"{kind}75"
    return f"{kind}?"


def shown(path: Path) -> str:
    return "".join("[:]" if step is ... else f"[{step!r}]" for step in path)


def named_marks(fit: Fit) -> list[str]:
    said = " ".join(
        each[0] for each in re.finditer(UNDEFINED, fit.trial.subject.clues.docs, re.IGNORECASE)
    )
    return [mark for mark, pattern in MARKS.items() if re.search(pattern, said, re.IGNORECASE)]


def marks_of(fit: Fit) -> tuple[str, ...]:
    """If its docs name a mark for undefined, any other is a wrong answer."""
    named = named_marks(fit)
    if named and fit.trial.subject.clues.uses("nan", "NaN"):  # it gives NaN on purpose
        named.append("NaN")
    return tuple(mark for mark in ("-1", "NaN") if mark in named or not named)


def class_paths(fit: Fit) -> Iterator[tuple[Path, list[Path]]]:
    """Each path with a class's key in it, and what that is for the five classes of the probes."""
    hit, labels = fit.trial.numbers("hit"), fit.choices.taken.get("labels")
    unused = "category.index + 1" if labels == "as category ids" else "category.id"
    for path, code in product(hit, CLASS_KEYS):
        keys = CLASS_KEYS[code]
        words = " ".join(each for each in path if isinstance(each, str) and each not in NAMES)
        if code == unused or metric_named(words) not in (None, "AP"):
            continue
        for depth in (n for n, step in enumerate(path) if step == keys[0] and ... not in path[:n]):
            paths = [(*path[:depth], key, *path[depth + 1 :]) for key in keys]
            if paths[-1] not in hit:  # the last of a list that starts with the background
                paths[-1] = (*path[:depth], -1, *path[depth + 1 :])
            if all(map(hit.get, paths)) and fit.level("first class missed", paths[0]) < 0.1:
                yield (*path[:depth], Code(code), *path[depth + 1 :]), paths


def with_classes(fit: Fit, reading: Reading) -> Reading:
    """Each class's AP is read if the classes keep their places, and average to the AP."""
    main = next(iter(reading.paths.values()))
    mixed, absent = fit.trial.numbers("mixed"), fit.trial.numbers("absent classes")
    is_mean_right = "whole" not in fit.wishes and fit.counts_absent_classes_rightly
    needs_mean = ... in main and not is_mean_right
    has_classes = "label" in fit.convention.inputs and not fit.convention.is_repeated
    for path, paths in class_paths(fit) if has_classes else ():
        first, unused, unfound, _, last = map(absent.get, paths)
        # A list that skips an absent class says by some other means whose each number is.
        if "category.name" not in path and not last:
            continue
        if (
            needs_mean
            and len(reading.paths) == 1
            and not named_marks(fit)
            and len(path) == len(main)
        ):
            return replace(reading, classes=path, averages_classes=True, reads_absent=False)
        mean = sum(mixed.get(each) or 0.0 for each in paths) / CLASS_COUNT
        is_averaged = abs(mean - (mixed.get(main) or -1)) < 1e-3 * fit.scale
        if first and unfound is not None and is_averaged and not needs_mean:
            return replace(reading, classes=path, reads_absent=unused is None)
    if needs_mean:
        raise Unclear("it gives no mean, and no mark for the classes to leave out of one")
    return reading


def has_attribute(value: Any, path: Path) -> bool:
    for step in path:
        if isinstance(step, Code) or step is ...:
            value = next(iter(value.values() if isinstance(value, dict) else value))
        elif isinstance(step, str) and not hasattr(value, "keys"):
            return True
        else:
            value = value[step]
    return False


def most_classes(fit: Fit) -> int | None:
    """The number of classes, if a constant of its module fixes it."""
    clues, trial = fit.trial.subject.clues, fit.trial
    constants = (
        {
            n: v
            for n, v in vars(clues.module).items()
            if n in clues.names and (meaning(n).field == "label" or has_word(n, "nc"))
        }
        if clues.module
        else {}
    )
    lengths = [
        v if isinstance(v, int) else len(v)
        for v in constants.values()
        if isinstance(v, (int, list, tuple, dict))
    ]

    def counts(count: int) -> bool:
        hit, miss = (
            trial.numbers(f"{count} classes, {each}", trial.probes.two_classes(count, each)).get(
                fit.paths[0]
            )
            for each in (False, True)
        )
        return hit is not None and miss is not None and miss < hit

    if "label" not in fit.convention.inputs:
        return None
    limits = (n for length in lengths if 2 < length < 5000 for n in (length - 1, length))
    return next((n for n in limits if counts(n) and not counts(n + 1)), None)


def with_settings(fit: Fit, reading: Reading) -> Reading:
    """A setting is offered if the numbers can still be found in the result when it is changed."""
    inputs, paths = fit.convention.inputs, reading.paths
    given = {"iou_thresholds" for each in inputs if each.endswith("threshold")} | inputs & {
        "iou_thresholds",
        "max_detections",
        "sigmas",
    }
    if any(
        name[2:] in ("50", "75")
        and path not in fit.names
        and type(path[-1]) is not str
        and type(path[-1]) is not float
        and (len(path) > 1 or (...,) in fit.trial.numbers("hit"))
        for name, path in paths.items()
    ):
        given.discard("iou_thresholds")  # they are found by their place among the thresholds
    if (
        "one cap" in inputs
        and sum(
            bool(re.fullmatch(r"AR\d+", name)) and name not in ("AR50", "AR75") for name in paths
        )
        > 1
    ):
        given.discard("max_detections")
    for setting in sorted(given):
        options = [replace(reading, settings=reading.settings | {setting})]
        if setting == "max_detections" and any(
            name[2:].isdigit() and name[2:] in str(path[-1:])
            for name, path in paths.items()
            if name[1] == "R" and isinstance(path[-1], str)
        ):
            options.append(replace(options[0], numbered_keys=True))
        for option in options:
            trial = Trial(fit.trial.subject, fit.convention, option)
            found = trial.numbers(setting, trial.probes.other_settings([], [setting]))
            lost = [
                p
                for p, n in found.items()
                if n is None and len(p) == 1 and p[0][2:] not in ("50", "75")
            ]
            if not lost or (setting == "max_detections" and lost == [("AP",)] and len(paths) > 1):
                reading = option
                break
    return reading


def with_methods(fit: Fit, reading: Reading) -> Reading:
    if not fit.convention.is_stateful:
        return reading
    target = fit.trial.subject.clues.target
    found = {
        role: next((n for n in names if callable(getattr(target, n, None))), "")
        for role, names in METHODS.items()
    }
    reading = replace(reading, methods={role: name for role, name in found.items() if name})
    # A framework's base class may have a merge that the metric does not support.
    if (
        found["merge"]
        and found["merge"] not in vars(target)
        and Trial(fit.trial.subject, fit.convention, reading).raises("merged")
    ):
        return replace(reading, methods={"reset": found["reset"]} if found["reset"] else {})
    return reading
