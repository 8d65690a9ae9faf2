"""State kept between evaluations. No model can hold it, so it is found by asking again."""

from collections.abc import Collection
from dataclasses import replace

from ..adapters.interface import Reply
from ..cases.case import Answer
from ..cases.values import distance, values_of
from .evidence import Observation, names_of, sample_of, small
from .examples import example_of
from .predictor import NO_MISTAKES
from .prober import Prober
from .record import Cause

SECONDS_ON_RESTARTS = 20


def kept_state_in(prober: Prober, failing: set[str]) -> tuple[list[Cause], set[str]]:
    """The cause, if state is kept, and the failures that go when it is not."""
    shown = answered_otherwise(prober, failing)
    if not shown:
        return [], set()
    ask_all_afresh(prober, failing)
    still_wrong = names_of(prober.predictor.misfits(NO_MISTAKES, prober.observations))
    # If every case asked afresh came right, so would those for which there was no time.
    cured = failing
    if still_wrong & failing:
        cured = (names_of(prober.observations) - still_wrong) & failing
    is_certain = is_repeatable(prober)
    if not is_certain:  # answers that do not hold still cannot be fitted, and may account for all
        prober.observations, cured = [], failing
    return [kept_state(shown, max(len(cured), 1), is_certain=is_certain)], cured


def differ(one: Reply, other: Reply, tolerance: float) -> bool:
    if not (isinstance(one, Answer) and isinstance(other, Answer)):
        return False  # a crash that comes and goes is reported as a crash
    first, second = values_of(one), values_of(other)
    return any(distance(first[name], second.get(name)) > tolerance for name in first)


def answered_otherwise(prober: Prober, failing: Collection[str]) -> Observation | None:
    """A failing case that gets another answer from a new process, or in another order."""
    suspects = [
        each
        for each in prober.observations
        if each.case.name in failing and "tied-scores" not in each.case.features
    ]
    suspects = small(suspects) or suspects[:1]
    if suspects:
        prober.progress("asking again, in a new process")
        prober.evaluator.restart()
    for each in reversed(sample_of(suspects, 6)):
        if differ(each.answer, prober.reply(each.case.question), prober.predictor.tolerance):
            return each
    return None


def ask_all_afresh(prober: Prober, failing: Collection[str]) -> None:
    """Replaces the evidence by answers from new processes, for as long as there is time."""
    prober.restarts = True
    in_turn = sorted(
        prober.observations, key=lambda each: (each.case.name not in failing, each.size)
    )
    prober.observations = []
    for each in in_turn:
        prober.progress(f"asking each case in a new process: {len(prober.observations)}")
        if prober.seconds > SECONDS_ON_RESTARTS and prober.observations:
            break
        if again := prober.look(each.case):
            prober.observations.append(replace(again, is_fresh=False))


def is_repeatable(prober: Prober) -> bool:
    tolerance = prober.predictor.tolerance
    return not any(
        differ(each.answer, prober.reply(each.case.question), tolerance)
        for each in sample_of(prober.observations, 4)
    )


def kept_state(shown: Observation, failures: int, *, is_certain: bool) -> Cause:
    return Cause(
        name="state-kept",
        kind="reporting",
        parameter=None,
        mistake="State is kept between evaluations, so an answer depends on the cases before it.",
        fix="Start each evaluation from nothing: reset accumulators, and drop caches keyed by id.",
        rules=["S8"],
        status="confirmed" if is_certain else "ambiguous",
        alternatives=[] if is_certain else ["random-answers: The answers vary by chance."],
        failures=failures,
        example=example_of(shown),
    )
