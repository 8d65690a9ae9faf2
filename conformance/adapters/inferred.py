"""What refmap asks of inference/, which runs beside the evaluator, and does with the answer."""

import json
import os
import shlex
import sys
import textwrap
from dataclasses import asdict
from keyword import iskeyword
from pathlib import Path
from typing import Any

from refmap.engine.curves import RECALL_POINTS
from refmap.errors import CannotRun
from refmap.geometry import iou_type_named
from refmap.protocols import PROTOCOLS, build_protocol, checked_settings
from refmap.terminal import printable

from ..cases.inputs import own_settings
from ..cases.labels import label_keys
from ..suite.scope import Scope
from .inference.convention import Inferred, Task
from .inference.words import meaning
from .standalone.worker import module_name


class NotInferred(CannotRun):
    """No one convention fits. It holds the nearest adapter, if anything came near."""

    def __init__(self, name: str, nearest: Inferred) -> None:
        offer = "`refmap init` writes an adapter to fill in"
        if nearest.source:
            offer = (
                f"The nearest convention: {nearest.sentence} `refmap init {shlex.quote(name)}`, "
                "with the same --protocol, writes that as an adapter to correct"
            )
        super().__init__(f"cannot work out how to call {name}: {nearest.problem}. {offer}")
        self.nearest = nearest


def task_of(scope: Scope) -> Task:
    protocol = build_protocol(checked_settings(scope.protocol, scope.iou_type, **scope.variant))
    settings, shapes = protocol.settings, iou_type_named(scope.iou_type).shapes
    points = RECALL_POINTS.get(settings.interpolation or "")
    return Task(
        protocol=scope.protocol,
        iou_type=scope.iou_type,
        settings=own_settings(scope.protocol, scope.iou_type) | scope.variant,
        shape=str(meaning(shapes.keys[0] if shapes else "bbox").field),
        flag=str(meaning(PROTOCOLS[scope.protocol].ignore_flag).field),
        metrics=[metric.name for metric in protocol.metrics],
        recall_points=None if points is None else len(points),
        adds_pixel=settings.coordinates == "pixel",
        sigmas=list(settings.sigmas or ()),
        needs_more=bool(label_keys(scope.protocol)) or iou_type_named(scope.iou_type).is_oriented,
    )


def checked_inference(name: str, inferred: Inferred) -> Inferred:
    if inferred.problem:
        raise NotInferred(name, inferred)
    return inferred


def adapted_here(target: Any, scope: Scope) -> tuple[Any, str | None]:
    """The adapter and its convention, for an evaluator in this process."""
    from .inference.inferring import adapted

    name = target.__name__ if target.__name__.isidentifier() else "evaluator"
    module = sys.modules.get(target.__module__)
    adapter, inferred = adapted(module, name, target, asdict(task_of(scope)), None)
    return adapter, inferred and checked_inference(f"{target.__module__}:{name}", inferred).sentence


def adapter_file(inferred: Inferred, target: str, folder: Path) -> str:
    """The adapter as a file for this folder. It imports their module as `theirs`."""
    notes = [inferred.sentence, inferred.problem and f"Check this first: {inferred.problem}."]
    comments = [
        textwrap.fill(printable(each), 100, initial_indent="# ", subsequent_indent="# ")
        for each in notes
        if each
    ]
    imports, _, rest = inferred.source.partition("OWN_SETTINGS")
    head = '"""Written by `refmap init`. Review it: an adapter should repair nothing."""'
    importing = import_lines(target.rpartition(":")[0], folder)
    return "\n\n".join(
        filter(None, [head, *comments, imports.strip(), importing, f"OWN_SETTINGS{rest}"])
    )


def import_lines(source: str, folder: Path) -> str:
    """A file is found by its path from the adapter, and by its dotted name in a package."""
    name, roots = source, []
    if source.endswith(".py"):
        path = Path(source).expanduser().resolve()
        name, root = module_name(path)
        roots = [each for each in dict.fromkeys([root, path.parent]) if each != folder.resolve()]
    lines = ["import sys", "from pathlib import Path", ""] if roots else []
    for root in roots:
        relative = json.dumps(Path(os.path.relpath(root, folder.resolve())).as_posix())
        adding = "append(" if (root / "__init__.py").exists() else "insert(0, "
        lines.append(f"sys.path.{adding}str((Path(__file__).parent / {relative}).resolve()))")
    if all(part.isidentifier() and not iskeyword(part) for part in name.split(".")):
        return "\n".join([*lines, f"import {name} as theirs"])
    return "\n".join(
        ["import importlib", *lines, f"theirs = importlib.import_module({json.dumps(name)})"]
    )
