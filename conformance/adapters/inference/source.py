"""Writes a convention as an adapter. The probes, the suite and `refmap init` all run this text."""

from __future__ import annotations

import json
import re
from textwrap import indent
from typing import Any

from .convention import Call, Code, Convention, Reading, Task
from .words import COORDINATES

IMPORTS = {
    "json.": "import json",
    "Path(": "from pathlib import Path",
    "SimpleNamespace(": "from types import SimpleNamespace",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "torch.": "import torch",
    "COCO(": "from pycocotools.coco import COCO",
}
MEAN = """def mean(values):
    values = [value for value in values if value is not None]
    return sum(values) / len(values) if values else None"""
PADDED = """def padded(arrays, filling):
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    batch = {}.full(shape, filling, dtype=arrays[0].dtype)
    for place, array in enumerate(arrays):
        batch[place, : len(array)] = array
    return batch"""
PRESENT = (
    "present = [each for each in data.categories if not all(row.ignored for row in each.objects)]"
)
THRESHOLDS, CAPS = 'case["settings"]["iou_thresholds"]', 'case["settings"]["max_detections"]'


def adapter_source(convention: Convention, reading: Reading | None, task: Task, name: str) -> str:
    """It defines `evaluate`, given their module as `theirs`. With no reading, it returns the result."""
    parts = [block("def accepted(case):", checks(convention, reading, task))]
    ending = reply(convention, reading, task) if reading else ["return result"]
    if convention.is_stateful:
        parts.append(stateful(convention, reading, name, ending))
    else:
        lines = statements(convention, convention.calls, name, "metric")
        if convention.is_repeated:
            lines = [
                block("def result_for(threshold, wanted):", [*lines, "return result"]),
                "",
                *repeats(convention),
            ]
        parts.append(
            block(
                "def evaluate(case):",
                [*entering(reading), "data = accepted(case)", *lines, *ending],
            )
        )
    if reading:
        parts.append(reader(reading))
    text = "\n\n\n".join(parts)
    text += f"\n\n\n{MEAN}" * bool(re.search(r"(?<![\w.])mean\(", text))
    text += f"\n\n\n{PADDED.format('torch' if 'padded([torch' in text else 'np')}" * (
        "padded([" in text
    )
    imports = [
        line
        for start, line in IMPORTS.items()
        if start in text and re.search(rf"(?<![\w.]){re.escape(start)}", text)
    ]
    return "\n".join([*imports, "", f"OWN_SETTINGS = {literal(task.settings)}", "", "", text, ""])


def entering(reading: Reading | None) -> list[str]:
    """The search has a working folder of its own, which saves making one for each guess."""
    return ["case.enter_new_folder()"] if reading else []


def block(head: str, lines: list[str]) -> str:
    return head + "\n" + indent("\n".join(lines), "    ")


def literal(value: Any) -> str:
    if isinstance(value, Code) or value is None or value is ...:
        return "..." if value is ... else str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    return json.dumps(value)


def checks(convention: Convention, reading: Reading | None, task: Task) -> list[str]:
    inputs = convention.inputs
    offered = (
        sorted(reading.settings) if reading else ["iou_thresholds", "max_detections", "sigmas"]
    )
    target = f'("{task.protocol}", "{task.iou_type}")'
    before = {
        f'(case["protocol"], case["iou_type"]) != {target}': f"it is called for {task.protocol} {task.iou_type} only",
        f'any(value != OWN_SETTINGS.get(name) for name, value in case["settings"].items(){f" if name not in {literal(offered)}" * bool(offered)})': "it has no input for these settings",
    }
    after = {}
    if "one threshold" in inputs:
        before[f"len({THRESHOLDS}) != 1"] = "it takes one threshold"
    if "label" not in inputs:
        before["len(case.class_ids) > 1"] = "it has no input for classes"
    if "image" not in inputs:
        after["len(data.images) > 1"] = "it has no input for images"
    if reading:
        if "max_detections" in offered and "one cap" not in inputs:
            count = len(task.settings["max_detections"])
            before[f"len({CAPS}) != {count}"] = f"it takes {count} caps"
        if reading.most_classes:
            before[f"len(case.class_ids) > {reading.most_classes}"] = (
                f"its {reading.most_classes} classes are fixed"
            )
        if task.flag not in inputs:
            after["any(row.ignored for row in data.objects)"] = (
                f"it has no input for the {task.flag} flag"
            )
        uses_areas = task.has_skeleton or any(name[-1] in "sml" for name in reading.paths)
        if uses_areas and "area" not in inputs:
            own = (
                "row.mask_area()"
                if task.shape == "mask"
                else 'row.box("xywh")[2] * row.box("xywh")[3]'
            )
            after[f"any(row.area != {own} for row in data.objects)"] = (
                "it has no input for an object's area"
            )
        if task.has_skeleton and inputs.isdisjoint({"box", "whole case", *COORDINATES}):
            after['any(not row.given["num_keypoints"] for row in data.objects)'] = (
                "it has no input for the box of a person with no labelled keypoints"
            )
        if reading.needs_whole_numbers:
            after["any(value % 1 for row in data.objects for value in row.box())"] = (
                "it reads whole numbers from XML"
            )

    def declining(conditions: dict[str, str]) -> list[str]:
        return [
            block(f"if {each}:", [f'raise NotImplementedError("{why}")'])
            for each, why in conditions.items()
        ]

    # A view declines a row of an unlisted class, which COCO's own form can hold.
    code = str([convention.calls, after, reading and reading.classes])
    is_grouped = "data." in code or "category." in code or convention.is_repeated
    grouping = ["data = case.grouped()", *declining(after), "return data"] if is_grouped else []
    return ['"""Declines what the evaluator has no input for."""', *declining(before), *grouping]


def statements(
    convention: Convention, calls: tuple[Call, ...], name: str, instance: str
) -> list[str]:
    lines = []
    for call in calls:
        arguments = []
        for place, (parameter, code) in enumerate(call.arguments):
            setting, mark, changed = code.partition("? ")
            if mark:  # given only if the case changes it, so that its own default is tested
                lines += ["options = {}"] * ("**options" not in arguments)
                test = f'if case["settings"].get("{setting}") != OWN_SETTINGS.get("{setting}"):'
                lines.append(block(test, [f'options["{parameter}"] = {changed}']))
                arguments += ["**options"] * ("**options" not in arguments)
            else:
                arguments.append(code if place < call.positional else f"{parameter}={code}")
        arguments.sort(key=lambda each: each == "**options")
        callee = f"{instance}.{call.method}" if call.method else f"theirs.{name}"
        line = f"{callee.replace('.__call__', '')}({', '.join(arguments)})"
        if convention.is_class and not call.method:
            line = f"{instance} = {line}"
        elif call is convention.calls[-1] and not convention.is_result_kept:
            line = f"result = {line}"
        lines.append(block(f"{call.loop}:", [line]) if call.loop else line)
        if call is convention.calls[-1] and convention.is_result_kept:
            lines.append(f"result = {instance}")
    return lines


def repeats(convention: Convention) -> list[str]:
    thresholds = THRESHOLDS if "each threshold" in convention.inputs else "[None]"
    if "each class" not in convention.inputs:
        return [
            f"result = {{(threshold, None): result_for(threshold, None) for threshold in {thresholds}}}"
        ]
    return [
        PRESENT,
        f"result = {{(threshold, wanted.id): result_for(threshold, wanted) for threshold in {thresholds} for wanted in present}}",
    ]


def stateful(convention: Convention, reading: Reading | None, name: str, ending: list[str]) -> str:
    first, *rest = convention.calls
    fed = max(place for place, call in enumerate(rest, start=1) if call.holds_data)
    methods = {
        "__init__(self, case)": [
            "accepted(case)",
            *entering(reading),
            "self.case = case",
            *statements(convention, (first,), name, "self.metric"),
        ],
        "update(self, case)": [
            "data = accepted(case)",
            *statements(convention, tuple(rest[:fed]), name, "self.metric"),
        ],
        "compute(self)": [*statements(convention, tuple(rest[fed:]), name, "self.metric"), *ending],
    }
    if "data." in str(methods["__init__(self, case)"]):
        methods["__init__(self, case)"][0] = "data = accepted(case)"
    lines = methods["compute(self)"]
    lines[:0] = ["case = self.case"] * bool(re.search(r"case\b|data\.", str(lines))) + [
        "data = accepted(case)"
    ] * ("data." in str(lines))
    own = reading.methods if reading else {}
    if "reset" in own:
        methods["reset(self)"] = [f"self.metric.{own['reset']}()"]
    if own.get("merge") == "__iadd__":
        methods["merge(self, other)"] = ["self.metric += other.metric"]
    elif "merge" in own:
        methods["merge(self, other)"] = [
            f"merged = self.metric.{own['merge']}(other.metric)",
            "self.metric = merged if isinstance(merged, type(self.metric)) else self.metric",
        ]
    return block(
        "class Metric:",
        ["\n\n".join(block(f"def {head}:", body) for head, body in methods.items())],
    )


def reply(convention: Convention, reading: Reading, task: Task) -> list[str]:
    def read(path: tuple[Any, ...], result: str = "result") -> str:
        return f"read({', '.join([result, *map(literal, path)])})"

    if convention.is_repeated:
        [path] = reading.paths.values()
        values = {'"AP"': "mean(aps.values())"}
        if "each threshold" in convention.inputs:
            values.update(
                {
                    f'"AP{n}"': f"mean(ap for (at, _), ap in aps.items() if at == {n / 100})"
                    for n in (50, 75)
                }
            )
        if "each class" in convention.inputs:
            values['"classes"'] = (
                "{each.id: mean(ap for (_, of), ap in aps.items() if of == each.id) for each in present}"
            )
        lines = [f"aps = {{key: {read(path, 'each')} for key, each in result.items()}}"]
    else:
        values, caps = {}, task.settings["max_detections"] or []
        has_caps = False
        for name, path in reading.paths.items():
            key = literal(name)
            cap = next((cap for cap in caps if name == f"AR{cap}"), None)
            if cap and "max_detections" in reading.settings:
                has_caps, place = True, "{caps[%d]}" % (caps.index(cap) if cap != caps[-1] else -1)
                key = f'f"AR{place}"'
                if reading.numbered_keys:
                    path = (
                        *path[:-1],
                        Code("f" + place.join(literal(path[-1]).rsplit(str(cap), 1))),
                    )
            values[key] = read(path)
            if re.fullmatch("A[PR](50|75)", name) and "iou_thresholds" in reading.settings:
                values[key] += f" if {int(name[2:]) / 100} in {THRESHOLDS} else None"
        lines = [f"caps = {CAPS}"] * has_caps
        if reading.classes:
            listed = "data.categories" if reading.reads_absent else "present"
            lines += [PRESENT] * (not reading.reads_absent)
            lines.append(f"aps = {{category.id: {read(reading.classes)} for category in {listed}}}")
            values['"classes"'] = "aps"
        if reading.averages_classes:
            values['"AP"'] = "mean(aps.values())"
    return [*lines, "return {" + ", ".join(f"{key}: {code}" for key, code in values.items()) + "}"]


def reader(reading: Reading) -> str:
    steps = [step for path in (*reading.paths.values(), reading.classes or ()) for step in path]
    steps = [step for step in steps if not (step is ... and reading.averages_classes)]
    marks = {"-1": "value == -1", "NaN": "value != value"}
    words = " or ".join(reading.marks) or "nothing"
    lines = [f'"""The number at these keys as a fraction, or None where it gives {words}."""']
    step = ["value = getattr(value, key) if is_attribute else value[key]"]
    step.insert(0, 'is_attribute = isinstance(key, str) and not hasattr(value, "keys")')
    walk = [
        block("try:", step if reading.has_attributes else ["value = value[key]"]),
        block(
            "except (LookupError, TypeError" + ", AttributeError" * reading.has_attributes + "):",
            ["return None"],
        ),
    ]
    if ... in steps:
        children = (
            'children = [each for _, each in value.items()] if hasattr(value, "items") else value'
        )
        walk.insert(
            0,
            block(
                "if key is ... and value is not None:",
                [children, "return mean(read(each, *keys[place + 1 :]) for each in children)"],
            ),
        )
    if steps:
        lines.append(
            block(
                "for place, key in enumerate(keys):" if ... in steps else "for key in keys:", walk
            )
        )
    lines.append(
        block(
            f"if {' or '.join(['value is None', *(marks[each] for each in reading.marks)])}:",
            ["return None"],
        )
    )
    lines.append("return float(value)" + f" / {reading.scale}" * (reading.scale != 1))
    return block("def read(value, *keys):", lines)
