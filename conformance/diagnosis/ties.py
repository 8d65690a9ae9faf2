"""Tied scores in an order that follows no rule, found by making and breaking the ties."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, starmap
from random import Random

import numpy as np

from ..cases.case import Answer, CaseInput, Row, dataset_of, reference_case, settings_of
from ..cases.edits import PARTS, part_of, short_score, with_parts, with_scores
from ..cases.rules import rules_under
from ..deviations import CATALOGUE, Model, adding, deviated, instance_of
from ..deviations.kinds.score_ties import TIES, score_ties
from ..deviations.record import Instance, fix_under
from .evidence import Observation, small
from .examples import example_of, is_extreme
from .prober import Prober
from .record import Cause
from .state import differ

STABLE_UP_TO = 16
PROBE_LENGTHS = (64, 320)  # whole batches, so that no image is repeated to fill one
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


def wrong_by_an_unstable_sort(
    prober: Prober, model: Model, misfits: Sequence[Observation]
) -> list[Observation]:
    """Those that come right once their ties are broken, if the sort is shown to be unstable.

    Breaking ties also cures other faults, such as images that are repeated.
    """
    tied = [each for each in misfits if "tied-scores" in each.case.features]
    if not tied or not any(is_unstable_on(prober, model, count) for count in PROBE_LENGTHS):
        return []
    return [each for each in tied if is_cured_by(untied, prober, model, each)]


def is_unstable_on(prober: Prober, model: Model, count: int) -> bool:
    """Whether many ties get an AP that some order gives, and no rule for ties does."""
    case_input = many_ties(prober, count)
    if case_input is None:
        return False
    tied = prober.look(reference_case("diagnosis/many-ties", case_input, "convention"))
    if tied is None or not is_cured_by(untied, prober, model, tied):
        return False
    predictor = prober.predictor.only({"AP"})
    rules = [adding(model, instance_of(each.name)) for each in score_ties.deviations]
    if any(predictor.fits(each, tied) for each in (model, *rules)):
        return False
    ends = (adding(model, instance_of(name)) for name in ("ties-false-first", "ties-true-first"))
    lowest, highest = (predictor.predict(each, tied.case)["AP"] for each in ends)
    actual = tied.values.get("AP")
    if isinstance(lowest, float) and isinstance(highest, float) and isinstance(actual, float):
        return lowest < actual < highest
    return False


def many_ties(prober: Prober, count: int) -> CaseInput | None:
    """An image for each detection, some with its object and some without, and three scores."""
    hits = (
        each.case.question
        for each in prober.of_tiers("required")
        if each.expected["AP"] == 1
        and [len(part_of(each.case.question, part)) for part in PARTS] == [1, 1, 1, 1]
        and not is_extreme(each.case.question)
    )
    if (hit := next(hits, None)) is None:
        return None
    [image], _, [annotation], [detection] = (part_of(hit, part) for part in PARTS)
    chance, ids = Random(count), range(101, 101 + count)
    with_object = sorted(chance.sample(ids, count // 2 + 1))
    return with_parts(
        hit,
        images=[image | {"id": each, "file_name": f"{each:06d}.jpg"} for each in ids],
        annotations=[annotation | {"id": each, "image_id": each} for each in with_object],
        detections=[
            detection | {"image_id": each, "score": chance.choice((0.9, 0.8, 0.7))} for each in ids
        ],
    )


def unstable_ties(observations: Sequence[Observation], failures: int, model: Model) -> Cause:
    protocol = observations[0].case.question["protocol"]
    has_a_rule = any("ties" in each.deviation.replaces for each in model)
    which = "In long lists, tied" if has_a_rule else "Tied"
    return Cause(
        name="ties-in-unknown-order",
        kind="ranking",
        parameter=None,
        mistake=f"{which} scores come in no known order, as from an unstable sort.",
        fix=fix_under(protocol, TIES),
        rules=list(rules_under(protocol, ["C4", "V3"])),
        status="confirmed",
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
