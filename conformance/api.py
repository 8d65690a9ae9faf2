"""Certifying from Python."""

import math
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal

from refmap.errors import InputError

from .adapters import Evaluator, EvaluatorSpec, InProcess, open_evaluator
from .adapters.spec import DEFAULT_TIMEOUT
from .certification.certificate import Certificate
from .certification.running import diagnosed, run_suite
from .progress import quietly
from .suite import DEFAULT_SEED
from .suite.scope import DEFAULT_TOLERANCE, Scope, checked_scope
from .suite.selection import suite_selection

NamedEvaluator = (
    Callable[..., Any] | str
)  # an adapter, their own code, or the command line's EVALUATOR


def certify(
    evaluator: NamedEvaluator,
    protocol: str | None = None,
    *,
    iou_type: str = "bbox",
    strict: bool = False,
    without: Iterable[str] = (),
    tolerance: float = DEFAULT_TOLERANCE,
    seed: int = DEFAULT_SEED,
    coordinates: str | None = None,
    interpolation: str | None = None,
    diagnose: bool | Literal["all"] = True,
    python: str | None = None,
    timeout: float | None = None,
) -> Certificate:
    """Run the suite on an evaluator, and return the certificate: see `verdict` and `failures`.

    A function is called in this process. A known name, "file.py:function" or "module:function"
    runs in a process of its own, to which `python` and `timeout` apply. The other arguments are
    the options of `refmap certify`.
    """
    scope = checked_scope(
        protocol or default_protocol(evaluator),
        iou_type,
        coordinates=coordinates,
        interpolation=interpolation,
        without=without,
        strict=strict,
        tolerance=tolerance,
        seed=seed,
    )
    with opened(evaluator, scope, python, timeout) as running:
        suite_run = run_suite(running, suite_selection(scope))
        if not diagnose:
            return suite_run.certificate
        return diagnosed(running, suite_run, quietly, is_thorough=diagnose == "all")


def default_protocol(evaluator: NamedEvaluator) -> str:
    return EvaluatorSpec(evaluator).default_protocol if isinstance(evaluator, str) else "coco"


def opened(
    evaluator: NamedEvaluator, scope: Scope, python: str | None, timeout: float | None
) -> AbstractContextManager[Evaluator]:
    if timeout is not None and not 0 < timeout < math.inf:
        raise InputError(f"timeout must be a number of seconds above 0, not {timeout}")
    if isinstance(evaluator, str):
        spec = EvaluatorSpec(evaluator, python=python, timeout=timeout or DEFAULT_TIMEOUT)
        return open_evaluator(spec, scope)
    if not callable(evaluator):
        raise InputError("the evaluator must be a function, or text such as 'file.py:function'")
    if python or timeout:
        raise InputError("python and timeout need an evaluator named as 'file.py:function'")
    return nullcontext(InProcess(evaluator, scope))
