"""Checks that an adapter reaches its evaluator, so that its mistakes are not blamed on that."""

import time
from collections.abc import Iterator

from refmap.errors import CannotRun

from ...cases.case import Answer, CaseInput
from ...suite.scope import Scope
from ...wording import spelt
from ..interface import Declined, Evaluator, Failed, Reply
from ..spec import EvaluatorSpec
from .probes import Probe, probes
from .trials import Trial, trials

SLACK = 0.1  # a mistake in the arithmetic may cost a perfect detection one recall point of 11
SECONDS_OF_TRIALS = 5.0
MOST_FITS = 3
PERCENTAGE = "its AP is divided by 100"
NOTHING_FITS = "No other box layout, label base, axis order or scale fits."


def check_connection(evaluator: Evaluator, scope: Scope) -> str | None:
    """What to open the report with. Raises CannotRun if only the adapter's own lines fail."""
    identity = evaluator.identity
    if identity.convention or EvaluatorSpec(identity.name).known:  # the adapter is refmap's own
        return None
    first, *others = probes(scope)
    reply = reply_to(evaluator, first.case_input)
    if isinstance(reply, Failed) and reply.in_adapter:
        later = (reply_to(evaluator, each.case_input) for each in others)
        if all(isinstance(e, Declined) or (isinstance(e, Failed) and e.in_adapter) for e in later):
            error = CannotRun(
                f"check the adapter: {identity.name} raises in its own lines on each of "
                f"the first cases, so there is no verdict: {reply.message}"
            )
            error.details = reply.stderr.splitlines()
            raise error
    if isinstance(reply, Failed) and reply.cause == "raised":
        outcome = f"raises {reply.message}"
    elif (values := values_in(reply)) and not is_near(reply, first.ap):
        outcome = f"gives {spelt(values[0])}, not 1"
    else:
        return None
    fits = [" and ".join(changes) for changes in best_fits(evaluator, scope, [first, *others])]
    remedy = f"It fits if {'; or if '.join(fits)}." if fits else NOTHING_FITS
    return f"First check the adapter: one perfect detection {outcome}. {remedy}"


def reply_to(evaluator: Evaluator, case_input: CaseInput) -> Reply:
    [reply] = evaluator.ask([case_input])
    return reply


def values_in(reply: Reply) -> list[float | None]:
    metrics = reply.metrics if isinstance(reply, Answer) else {}
    return [metrics[name] for name in ("AP", "AP50") if name in metrics]


def is_near(reply: Reply, expected: float) -> bool:
    value = next(iter(values_in(reply)), None)
    return value is not None and abs(value - expected) <= SLACK * expected


def best_fits(evaluator: Evaluator, scope: Scope, asked: list[Probe]) -> list[list[str]]:
    """The fewest changes under which every probe is right."""
    fits: list[list[str]] = []
    for changes in fitting(evaluator, trials(scope), asked):
        if len(fits) == MOST_FITS or (fits and len(changes) > len(fits[0])):
            break
        fits.append(changes)
        if changes == [PERCENTAGE]:
            break
    return fits


def fitting(
    evaluator: Evaluator, rounds: list[list[Trial]], asked: list[Probe]
) -> Iterator[list[str]]:
    """A later round is tried only if nothing has fitted."""
    deadline = time.monotonic() + SECONDS_OF_TRIALS
    for tried in rounds:
        has_fitted = False
        for trial in tried:
            scales = {1, 100}
            for probe in asked:
                reply = reply_to(evaluator, trial.change(probe.case_input))
                if probe is asked[0] or not isinstance(reply, Declined):
                    scales = {scale for scale in scales if is_near(reply, scale * probe.ap)}
                if not scales:
                    break
            if scales:
                has_fitted = True
                yield [*trial.words, *[PERCENTAGE] * (scales == {100})]
            if time.monotonic() > deadline:
                return
        if has_fitted:
            return
