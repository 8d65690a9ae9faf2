"""From an evaluator to its adapter, or to what was learnt in trying."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from .clues import Clues
from .convention import Convention, Inferred, Reading, Task
from .doubts import doubts_about, has_flag
from .fitting import Fit
from .probes import Probes
from .reading import Unclear, reading_of, shown
from .search import Search
from .signatures import may_be_adapter
from .source import adapter_source
from .trial import Subject, Trial
from .wrapping import wrapped


def adapted(
    module: Any,
    name: str,
    target: Any,
    job: dict[str, Any],
    scratch: str | None,
    known: list[str] | None = None,
) -> tuple[Any, Inferred | None]:
    """The adapter to call, and how it was found. `job` holds the fields of a `Task`."""
    task, theirs = Task(**job), module_with(module, name, target)
    subject = Subject(theirs, name, Clues(target), task, scratch)
    try:
        if not known and may_be_adapter(target) and (task.needs_more or answers_a_case(subject)):
            return target, None
        inferred = Inferred(*known) if known else infer(subject)
    finally:
        subject.folder.cleanup()
    return (target if inferred.problem else subject.adapter(inferred.source)), inferred


def answers_a_case(subject: Subject) -> bool:
    probe = Probes(subject.task, True, True, False).case("hit")
    try:
        reply = subject.answer(subject.clues.target, probe, set())
    except Exception as error:
        return isinstance(error, NotImplementedError)
    return isinstance(reply, Mapping) and not {*subject.task.metrics, "declined"}.isdisjoint(reply)


def infer(subject: Subject) -> Inferred:
    name, target, task = subject.name, subject.clues.target, subject.task
    if task.needs_more:
        return Inferred("", "", f"under {task.protocol} {task.iou_type} it needs an adapter")
    search = Search(subject)
    fit = search.nearest()
    if fit is None:
        return Inferred(
            "",
            "",
            f"nothing in the signature {name}{inspect.signature(target)} was recognised as objects and detections with classes, boxes and scores",
        )
    if not fit.is_near:
        problem = (
            f"none of {search.trial_count} conventions fits. Under the nearest, {fit.finding()}"
        )
        return written(fit, Reading({"AP": fit.paths[0] if fit.paths else ()}), problem)
    fit, rivals = search.refined(fit)
    fit = search.pruned(fit)
    problems = list(doubts_about(fit))
    for choice, rival in rivals:
        if not any(doubts_about(rival)):
            options = (spoken(each.choices.taken[choice]) for each in (fit, rival))
            problems.append(
                f"two conventions fit, and give different numbers: {choice} {' or '.join(options)}"
            )
    problems += search.ambiguities(fit)
    if not has_flag(fit):
        fit.convention = replace(fit.convention, inputs=fit.convention.inputs - {task.flag})
    else:
        fit.convention = replace(fit.convention, inputs=fit.convention.inputs | {task.flag})
    try:
        reading = reading_of(fit)
    except Unclear as error:
        reading, problems = Reading({"AP": fit.paths[0]}), [*problems, str(error)]
    if fit.hit / fit.scale < 0.45 and not reading.most_classes:
        problems.append(f"perfect detections get only {fit.hit:g}")
    check = Trial(subject, fit.convention, reading)
    if not problems and not any(check.numbers("hit").values()):
        problems.append(
            f"its result could not be read: {check.errors.get('hit', 'it has no number')}"
        )
    return written(fit, reading, "; ".join(problems[:3]))


def module_with(module: Any, name: str, target: Any) -> Any:
    """A function that was passed from Python may be one that its module does not hold."""
    if "." in name or getattr(module, name, None) is target:
        return module
    return SimpleNamespace(**{**(vars(module) if module else {}), name: target})


def written(fit: Fit, reading: Reading, problem: str) -> Inferred:
    subject = fit.trial.subject
    source = wrapped(adapter_source(fit.convention, reading, subject.task, subject.name))
    return Inferred(source, sentence(subject.name, fit.convention, reading), problem)


def spoken(option: Any) -> str:
    return f"[{', '.join(option)}]" if isinstance(option, tuple) else str(option)


def sentence(name: str, convention: Convention, reading: Reading) -> str:
    given = sorted(
        {
            p
            for call in convention.calls
            for p, code in call.arguments
            if "data." not in code
            and "image." not in code
            and "row." not in code
            and not re.search('coco_files|voc_folders|case\\["(gr|det)', code)
        }
    )
    parts = [*convention.phrases, *([f"values for {', '.join(given)}"] if given else [])]
    (metric, path), *others = reading.paths.items()
    methods = [
        call.method for call in convention.calls[1:] if not call.loop and not call.holds_data
    ]
    source = (
        f"the result of {methods[-1]}"
        if methods and not convention.is_result_kept
        else "the instance"
        if convention.is_result_kept
        else "its result"
    )
    place = f"{shown(path)} of " * bool(path) + source
    if reading.averages_classes:
        place = f"the mean of {place}, over the classes that have objects"
    more = (
        f" (and {', '.join([*(each for each, _ in others), *['each class'] * bool(reading.classes)])} beside it)"
        * bool(others or reading.classes)
    )
    marks = f", with {' or '.join(reading.marks)} for undefined" * bool(reading.marks)
    unit = "a percentage" if reading.scale == 100 else "a fraction"
    return f"{name} is called with {'; '.join(parts)}; {metric} is {place}{more}, as {unit}{marks}."
