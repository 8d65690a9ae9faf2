"""Tied scores in an order that follows no rule, found by making and breaking the ties."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, starmap

import numpy as np

from ..cases.case import Answer, CaseInput, Row, dataset_of, reference_case, settings_of
from ..cases.edits import short_score, with_parts, with_scores
from ..cases.rules import rules_under
from ..deviations import CATALOGUE, Model, deviated
from ..deviations.kinds.score_ties import TIES
from ..deviations.record import Instance, fix_under
from .evidence import Observation, small
from .examples import example_of
from .prober import Prober
from .record import Cause
from .state import differ

STABLE_UP_TO = 16

LEAST_CASES = 5  # to show that the evaluator does not see a difference between scores


def has_ties(observation: Observation) -> bool:
    """In float32, which is what many evaluators sort."""
    scores = np.array([row["score"] for row in observation.case.question["detections"]], np.float32)
    return len(set(scores.tolist())) < len(scores)


def has_long_ties(observation: Observation) -> bool:
    """Under an unstable sort such a case is noise. Common sorts are stable on short lists."""
    return observation.size > STABLE_UP_TO and has_ties(observation)


def may_hang_on_an_unstable_sort(cause: Instance, observation: Observation) -> bool:
    """Such a case must not refute a convention."""
    if cause.deviation.tier != "convention":
        return False
    return (
        has_long_ties(observation) if cause.deviation.kind == "ranking" else has_ties(observation)
    )


def untied(case_input: CaseInput) -> CaseInput:
    """Equal scores are moved apart, by less than the gap to any other score."""
    rows = case_input["detections"]
    scores = sorted({row["score"] for row in rows})
    gap = min((high - low for low, high in pairwise(scores)), default=0.1)

    def moved(index: int, row: Row) -> Row:
        step = gap * index / (len(rows) + 1) / 2
        is_near_zero = row["score"] <= gap  # going down could make it negative, and so unusual
        return row | {"score": row["score"] + (step if is_near_zero else -step)}

    return with_parts(case_input, detections=list(starmap(moved, enumerate(rows))))


def spread_apart(case_input: CaseInput) -> CaseInput:
    """Scores keep their order and their ties, but even a coarse number type can tell them apart."""
    return with_scores(case_input, short_score)


def is_cured_by(
    change: Callable[[CaseInput], CaseInput], prober: Prober, model: Model, observation: Observation
) -> bool:
    again = prober.look(reference_case(observation.case.name, change(observation.case.question)))
    return again is not None and prober.predictor.fits(model, again)


def wrong_only_on_ties(
    prober: Prober, model: Model, misfits: Sequence[Observation]
) -> list[Observation]:
    """Those that the model gets right once their ties are broken."""
    return [
        each
        for each in misfits
        if "tied-scores" in each.case.features and is_cured_by(untied, prober, model, each)
    ]


def unstable_ties(observations: Sequence[Observation], failures: int) -> Cause:
    protocol = observations[0].case.question["protocol"]
    return Cause(
        name="ties-in-unknown-order",
        kind="ranking",
        parameter=None,
        mistake="Tied scores come in no known order, as from an unstable sort.",
        fix=fix_under(protocol, TIES),
        rules=list(rules_under(protocol, ["C4", "V3"])),
        status="confirmed" if len(observations) > 2 else "likely",
        alternatives=[],
        failures=failures,
        example=example_of(observations[0]),
    )


def coarse_scores(
    prober: Prober, model: Model, wrong: Sequence[Observation]
) -> tuple[Instance, list[Observation]] | None:
    """Scores held too coarsely tie, and under an unstable sort no model then fits.

    But the evaluator shows it: it is right when the scores are spread apart, and gives the same
    answer when they come already coarsened.
    """
    if sum(is_cured_by(spread_apart, prober, model, each) for each in small(wrong)[:10]) < 3:
        return None
    for candidate in ways_to_coarsen():
        tied = {each: case_input for each in wrong if (case_input := coarsened(each, candidate))}
        tested = small(tied)[: 3 * LEAST_CASES]
        if len(tested) >= LEAST_CASES and len(tied) > len(wrong) / 2:
            replies = ((each.answer, prober.reply(tied[each])) for each in tested)
            tolerance = prober.predictor.tolerance
            if all(
                isinstance(new, Answer) and not differ(old, new, tolerance) for old, new in replies
            ):
                return candidate, list(tied)
    return None


def ways_to_coarsen() -> Iterator[Instance]:
    for deviation in CATALOGUE.values():
        if "score-digits" in deviation.replaces and deviation.tier == "required":
            yield from deviation.instances()


def coarsened(observation: Observation, way: Instance) -> CaseInput | None:
    """None unless it makes new ties."""
    case_input = observation.case.question
    dataset = dataset_of(case_input)
    scores = deviated(settings_of(case_input), frozenset({way})).select(dataset).detections.score
    if len(set(scores.tolist())) == len(set(dataset.detections.score.tolist())):
        return None
    rows = zip(case_input["detections"], scores.tolist(), strict=True)
    return with_parts(case_input, detections=[row | {"score": score} for row, score in rows])
