"""Certifying and identifying from Python."""

import math
import warnings
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from msgspec.structs import asdict

from refmap.errors import InputError
from refmap.formats import ReadOptions
from refmap.protocols import DEFAULT_PROTOCOL, checked_settings
from refmap.terminal import printable

from .adapters import Evaluator, EvaluatorSpec, InProcess, open_evaluator
from .adapters.spec import DEFAULT_TIMEOUT
from .cases.case import CaseInput
from .certification.certificate import Certificate
from .certification.measuring import Diagnose, check_max_gap, explained, users_data
from .certification.running import run_suite
from .identification.given import as_texts
from .identification.record import Identification
from .identification.reported import parse_reported
from .identification.running import identified
from .progress import quietly
from .reports.identification import identification_lines
from .reports.terminal import report_lines
from .suite import DEFAULT_SEED
from .suite.scope import DEFAULT_TOLERANCE, Scope, checked_scope
from .suite.selection import suite_selection

NamedEvaluator = (
    Callable[..., Any] | str
)  # an adapter, their own code, or the command line's EVALUATOR


class Certified(Certificate, frozen=True):
    def __str__(self) -> str:
        """The command line's report."""
        return "\n".join(map(printable, report_lines(self)))


def certify(
    evaluator: NamedEvaluator,
    protocol: str | None = None,
    *,
    iou_type: str | None = None,
    strict: bool = False,
    without: Iterable[str] = (),
    tolerance: float = DEFAULT_TOLERANCE,
    seed: int = DEFAULT_SEED,
    coordinates: str | None = None,
    interpolation: str | None = None,
    diagnose: Diagnose = True,
    data: tuple[Any, Any] | None = None,
    max_gap: float | None = None,
    python: str | None = None,
    timeout: float | None = None,
    **reading: Any,
) -> Certified:
    """Run the suite on an evaluator, and return the certificate: print it, or see `verdict`.

    A function is called in this process. A known name, "file.py:function" or "module:function"
    runs in a process of its own, to which `python` and `timeout` apply. `data` is the ground truth
    and the detections, as `refmap.evaluate` takes them. The other arguments are the options of
    `refmap certify`.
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
    check_max_gap(max_gap)
    if unknown := sorted(reading.keys() - {*ReadOptions.__optional_keys__, "sigmas"}):
        raise TypeError(f"certify() got an unexpected keyword argument {unknown[0]!r}")
    if data is None and (reading or max_gap is not None):
        raise InputError(f"{next(iter(reading), 'max_gap')} needs data=(ground_truth, detections)")
    case_input = None if data is None else data_input(data, scope, protocol, reading)
    with opened(evaluator, scope, python, timeout) as running:
        suite_run = run_suite(running, suite_selection(scope))
        return Certified(**asdict(explained(suite_run, quietly, diagnose, case_input, max_gap)))


def data_input(data: Any, scope: Scope, protocol: str | None, reading: dict[str, Any]) -> CaseInput:
    if not (isinstance(data, tuple | list) and len(data) == 2):
        raise InputError("data must be a pair: (ground_truth, detections)")
    case_input, doubts = users_data(data[0], data[1], scope, protocol, **reading)
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=3)
    return case_input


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


class Identified(Identification, frozen=True):
    def __str__(self) -> str:
        """The command line's report."""
        lines = [*identification_lines(self), *(f"warning: {each}" for each in self.warnings)]
        return "\n".join(map(printable, lines))


def identify(
    ground_truth: Any,
    detections: Any,
    reported: Any,
    protocol: str | None = None,
    *,
    metric: str | None = None,
    iou_type: str | None = None,
    iou_thresholds: Iterable[float] | float | str | None = None,
    sigmas: Iterable[float] | str | None = None,
    thorough: bool = False,
    **reading: Any,
) -> Identified:
    """Find which framework, setting or mistake gives the reported numbers: print it, or see `fits`.

    The data are given as to `refmap.evaluate`. `reported` is a number, a mapping from names to
    numbers, or pycocotools' `stats`. Give a number as text to keep a final 0, as "0.50". The other
    arguments are the options of `refmap identify`, and `thorough` searches as --verbose does.
    """
    iou_type = checked_settings(protocol or DEFAULT_PROTOCOL, iou_type).iou_type
    texts, left_out = as_texts(reported, protocol, iou_type)
    found = identified(
        ground_truth,
        detections,
        parse_reported(texts, metric, iou_type),
        protocol=protocol,
        iou_type=iou_type,
        iou_thresholds=iou_thresholds,
        sigmas=sigmas,
        reading=reading,  # type: ignore[arg-type]
        is_thorough=thorough,
        progress=quietly,
    )
    if left_out:
        found.warnings.append(f"left out, as no metric of {iou_type}: {', '.join(left_out)}")
    return Identified(**asdict(found))
