"""Adds the causes to a certificate, and what they cost on the user's data or on built-in data."""

import math
from typing import Any, Literal

from msgspec.structs import replace

import refmap
from refmap.errors import InputError
from refmap.protocols import DEFAULT_PROTOCOL

from ..cases.case import Answer, CaseInput
from ..cases.edits import ids_of, with_settings
from ..cases.features import FEATURES, features_of
from ..cases.from_data import input_of
from ..cases.values import CLASSES
from ..diagnosis.record import Cause, DataGap, Effect
from ..progress import Progress
from ..state.calls import completed, update, with_calls
from ..suite.scope import DEFAULT_TOLERANCE, Scope
from .certificate import Certificate, Gate
from .running import SuiteRun, diagnosed

Diagnose = bool | Literal["all"]  # "all": the differences outside the verdict too
BATCH_SIZE = 8


def users_data(
    ground_truth: Any, detections: Any, scope: Scope, named: str | None, **reading: Any
) -> tuple[CaseInput, list[str]]:
    """Read and checked as by `refmap.evaluate`, with the same warnings.

    VOC XML is refused unless a protocol was `named`, or is a known evaluator's VOC.
    """
    protocol = named if scope.protocol == DEFAULT_PROTOCOL else scope.protocol
    settings: dict[str, Any] = {"iou_type": scope.iou_type, **scope.variant}
    result = refmap.evaluate(ground_truth, detections, protocol, **settings, **reading)
    has_sigmas = reading.get("sigmas") is not None or result.inputs.sigmas
    sigmas = list(result.run.protocol.settings.sigmas or ()) if has_sigmas else None
    dataset = result.inputs.dataset
    data = input_of(dataset, scope.protocol, scope.iou_type, sigmas=sigmas, **scope.variant)
    return data, list(result.warnings)


def check_max_gap(max_gap: float | None) -> None:
    if max_gap is not None and not 0 <= max_gap < math.inf:
        raise InputError("the largest gap allowed must be a number of points from 0 up")


def explained(
    suite_run: SuiteRun,
    progress: Progress,
    diagnose: Diagnose = True,
    data: CaseInput | None = None,
    max_gap: float | None = None,
) -> Certificate:
    """With no diagnosis and no data, the evaluator is asked nothing more."""
    certificate, evaluator = suite_run.certificate, suite_run.driver.evaluator
    if diagnose:
        is_thorough = diagnose == "all" or data is not None
        certificate = diagnosed(evaluator, suite_run, progress, is_thorough=is_thorough)
    if certificate.stopped:
        return certificate
    metrics = [each for each in certificate.metrics if each != CLASSES]
    metric = "AP" if "AP" in metrics or max_gap is not None or not metrics else metrics[0]
    if data:
        gap = gap_on(data, suite_run, certificate, metric, progress, shrinks=True)
        return replace(certificate, data=gap, gate=gate_of(gap, max_gap, certificate.scope))
    is_wanted = diagnose and metrics and not certificate.scope.is_replay
    if is_wanted and (data := built_in_data_for(suite_run)):
        gap = gap_on(data, suite_run, certificate, metric, progress, shrinks=False)
        return replace(certificate, built_in_data=gap)
    return certificate


def built_in_data_for(suite_run: SuiteRun) -> CaseInput | None:
    """It avoids what the evaluator never answered. None if it must have what is scoped out."""
    from ..suite.generated.built_in import built_in_data

    scope = suite_run.certificate.scope
    answered = (each.case for each in suite_run.graded if isinstance(each.reply, Answer))
    avoided = frozenset(FEATURES).difference(*(case.features for case in answered))
    data = built_in_data(scope.protocol, scope.iou_type, avoided)
    is_in_scope = not scope.without or features_of(data).isdisjoint(scope.without)
    return with_settings(data, **scope.variant) if is_in_scope else None


def gap_on(
    data: CaseInput,
    suite_run: SuiteRun,
    certificate: Certificate,
    metric: str,
    progress: Progress,
    *,
    shrinks: bool,
) -> DataGap:
    """No model holds a fault of batching, so it gets the points that the other causes leave."""
    from ..diagnosis.gap import measure_gap

    diagnosis = certificate.diagnosis
    batching = next(filter(is_of_batching, diagnosis.causes), None)
    gap = measure_gap(
        suite_run.driver.evaluator,
        in_batches(data) if batching else data,
        diagnosis,
        certificate.scope.tolerance,
        progress,
        metric=metric,
        shrinks=shrinks and not batching,
    )
    if batching and gap.remaining is not None and not diagnosis.unexplained:
        effects = [*gap.effects, Effect(batching.name, gap.remaining)]
        gap = replace(gap, effects=effects, remaining=0.0)
    return replace(gap, batch_size=BATCH_SIZE if batching else None)


def is_of_batching(cause: Cause) -> bool:
    """One instance shows it, with nothing but updates before it is computed."""
    methods = [call["method"] for call in cause.example.question.get("calls", ())]
    return set(methods[1:-1]) == {"update"}


def in_batches(data: CaseInput) -> CaseInput:
    images = ids_of(data, "images")
    starts = range(0, len(images), BATCH_SIZE)
    return with_calls(data, completed([update("a", images[at : at + BATCH_SIZE]) for at in starts]))


def gate_of(data: DataGap, max_gap: float | None, scope: Scope) -> Gate | None:
    if max_gap is None:
        return None
    # Noise within the default tolerance is no gap, but a wide tolerance must not hide one.
    allowed = max_gap + 100 * min(scope.tolerance, DEFAULT_TOLERANCE)
    return Gate(max_gap, is_met=data.gap is not None and abs(data.gap) <= allowed)
