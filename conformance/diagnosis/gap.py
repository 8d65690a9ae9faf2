"""What the evaluator's mistakes cost on a whole data set."""

import math
from collections.abc import Iterable

from ..adapters.interface import Evaluator, Failed
from ..cases.case import CaseInput, reference_case
from ..cases.values import MISSING, Shown
from ..deviations import CATALOGUE, Model, in_order
from ..deviations.record import Instance
from ..progress import Progress
from .evidence import Observation
from .examples import remainder_of
from .prober import prober_from
from .record import DataGap, Diagnosis, Effect

SECONDS_TO_SHRINK = 60.0


def measure_gap(
    evaluator: Evaluator,
    case_input: CaseInput,
    diagnosis: Diagnosis | None,
    tolerance: float,
    progress: Progress,
    *,
    metric: str = "AP",
    shrinks: bool = True,
) -> DataGap:
    """Causes are applied one after another, so that their effects and the rest sum to the gap."""
    progress("evaluating the data")
    evaluator.restart()  # so that nothing kept from the suite plays a part
    case = reference_case("data", case_input)
    assert case.expected
    expected = case.expected.metrics[metric]
    [reply] = evaluator.ask([case_input])
    prober = prober_from(evaluator, [(case, reply)], tolerance, progress)
    if not prober.observations:
        reason = f"{reply.cause}: {reply.message}" if isinstance(reply, Failed) else "declined"
        return DataGap(expected, reason, None, [], None, None, metric)

    [observation], predictor = prober.observations, prober.predictor
    predictor.reported &= {metric}  # each cause costs evaluations, and one size range will do
    actual = observation.values.get(metric, MISSING)
    model = model_in(diagnosis)
    causes = in_order(model)

    def under(some: Iterable[Instance]) -> Shown:
        return predictor.predict(frozenset(some), case).get(metric)

    gap, remaining = points_between(expected, actual), points_between(under(model), actual)
    effects = []
    for count, cause in enumerate(causes):
        points = points_between(under(causes[:count]), under(causes[: count + 1]))
        mending = points_between(under(model), under(model - {cause}))
        if points is not None:
            mended = None if gap is None or mending is None else gap + mending
            effects.append(Effect(cause.deviation.name, points, mended))

    def is_unexplained(seen: Observation) -> bool:
        return predictor.errors(model, seen).get(metric, 0) > predictor.tolerance

    remainder = None
    if shrinks and is_unexplained(observation):
        progress("shrinking the data")
        remainder = remainder_of(prober, [observation], is_unexplained, SECONDS_TO_SHRINK)
    return DataGap(expected, actual, gap, effects, remaining, remainder, metric)


def model_in(diagnosis: Diagnosis | None) -> Model:
    causes = diagnosis.every_cause if diagnosis else []
    # JSON has no NaN, so a cause whose parameter is NaN carries none.
    return frozenset(
        Instance(
            known,
            math.nan if known.parameter and cause.parameter is None else cause.parameter,
            frozenset(cause.metrics),
        )
        for cause in causes
        if (known := CATALOGUE.get(cause.name))
    )


def points_between(before: Shown, after: Shown) -> float | None:
    if isinstance(before, int | float) and isinstance(after, int | float):
        return 100 * (after - before)
    return None
