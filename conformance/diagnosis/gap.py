"""What the evaluator's mistakes cost on the user's own data."""

import math
from itertools import pairwise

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
) -> DataGap:
    """Causes are applied one after another, so that their effects and the rest sum to the gap."""
    progress("evaluating the data")
    evaluator.restart()  # so that nothing kept from the suite plays a part
    case = reference_case("data", case_input)
    assert case.expected
    expected = case.expected.metrics["AP"]
    [reply] = evaluator.ask([case_input])
    prober = prober_from(evaluator, [(case, reply)], tolerance, progress)
    if not prober.observations:
        reason = f"{reply.cause}: {reply.message}" if isinstance(reply, Failed) else "declined"
        return DataGap(expected, reason, None, [], None, None)

    [observation], predictor = prober.observations, prober.predictor
    predictor.reported &= {
        "AP"
    }  # each cause costs an evaluation, and one size range will do for it
    actual = observation.values.get("AP", MISSING)
    causes = in_order(model_in(diagnosis))
    steps = [
        predictor.predict(frozenset(causes[:count]), case)["AP"] for count in range(len(causes) + 1)
    ]
    effects = [
        Effect(cause.deviation.name, points)
        for cause, (before, after) in zip(causes, pairwise(steps), strict=True)
        if (points := points_between(before, after)) is not None
    ]

    def is_unexplained(seen: Observation) -> bool:
        return predictor.errors(frozenset(causes), seen).get("AP", 0) > predictor.tolerance

    remainder = None
    if is_unexplained(observation):
        progress("shrinking the data")
        remainder = remainder_of(prober, [observation], is_unexplained, SECONDS_TO_SHRINK)
    gap, remaining = points_between(expected, actual), points_between(steps[-1], actual)
    return DataGap(expected, actual, gap, effects, remaining, remainder)


def model_in(diagnosis: Diagnosis | None) -> Model:
    causes = diagnosis.every_cause if diagnosis else []
    # JSON has no NaN, so a cause whose parameter is NaN carries none.
    return frozenset(
        Instance(
            known, math.nan if known.parameter and cause.parameter is None else cause.parameter
        )
        for cause in causes
        if (known := CATALOGUE.get(cause.name))
    )


def points_between(before: Shown, after: Shown) -> float | None:
    if isinstance(before, int | float) and isinstance(after, int | float):
        return 100 * (after - before)
    return None
