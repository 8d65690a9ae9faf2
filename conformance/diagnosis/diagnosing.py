"""From the evaluator's replies to a diagnosis."""

import math
from collections.abc import Collection, Sequence
from random import Random

from ..adapters.interface import Evaluator, Failed, Reply
from ..cases.case import TIERS, Answer, Case
from ..deviations import Model
from ..grading.differences import MISSING, differences, family, values_of
from . import state, ties
from .crashes import crashes_in
from .evidence import NO_MISTAKES, Bench, Progress, Sighting
from .examples import example_of, remainder_of, shrunk
from .fitting import Finding, Fit
from .fresh import FreshCases
from .inquiry import Inquiry
from .record import Cause, Diagnosis, Example, Remainder
from .starts import other_protocol

FEW_BOXES = 12
LEAST_FRESH_TO_CONFIRM = 2
SECONDS_TO_SHRINK = 6.0


def diagnose(
    evaluator: Evaluator,
    observations: Sequence[tuple[Case, Reply]],
    failing: Collection[str],
    tolerance: float,
    seed: int,
    progress: Progress,
) -> Diagnosis:
    """`failing` names the cases that count against the verdict."""
    inquiry = inquiry_from(evaluator, observations, tolerance, progress)
    crashed = [
        (c, reply) for c, reply in observations if c.name in failing and isinstance(reply, Failed)
    ]
    crashes = crashes_in(inquiry, crashed)
    explained = {name for crash in crashes if crash.trigger for name in crash.cases}
    wrong_numbers = set(failing) - {case.name for case, _ in crashed}

    causes, by_state = kept_state_in(inquiry, wrong_numbers)
    explained |= by_state
    model: Model = NO_MISTAKES
    remainder = None
    if inquiry.sightings:
        fit = Fit(inquiry, fresh_cases_for(inquiry, seed))
        findings, model = fit.run(), fit.model
        left = inquiry.bench.misfits(model, inquiry.sightings)
        required = [each for each in left if each.case.tier == "required"]
        if coarse := ties.coarse_scores(inquiry, model, required):
            findings.append(Finding(coarse[0], coarse[1], [], []))
            left = [each for each in left if each not in coarse[1]]
        on_ties = ties.wrong_only_on_ties(inquiry, model, left)
        left = [each for each in left if each not in on_ties]
        causes += [cause_of(each, fit, failing, left) for each in findings]
        if on_ties:
            causes.append(ties.unstable_ties(on_ties, len(names_of(on_ties) & wrong_numbers)))
        explained |= names_of(inquiry.bench.misfits(NO_MISTAKES, inquiry.sightings)) - names_of(
            left
        )
        remainder = remainder_in(inquiry, model, left, wrong_numbers - explained)

    claimed = observations[0][0].question["protocol"]
    return Diagnosis(
        other_protocol=other_protocol(claimed, model),
        causes=sorted((each for each in causes if each.failures), key=lambda each: -each.failures),
        other_causes=[each for each in causes if not each.failures],
        crashes=crashes,
        failing=len(failing),
        unexplained=len(set(failing) - explained),
        remainder=remainder,
        fresh_cases=sum(each.is_fresh for each in inquiry.sightings),
    )


def inquiry_from(
    evaluator: Evaluator,
    observations: Sequence[tuple[Case, Reply]],
    tolerance: float,
    progress: Progress,
) -> Inquiry:
    sightings = [
        Sighting(case, reply)
        for case, reply in observations
        if case.expected and isinstance(reply, Answer)
    ]
    reported = frozenset(family(name) for each in sightings for name in values_of(each.answer))
    bench = Bench(reported, tolerance)
    return Inquiry(evaluator, bench, progress, sightings)


def names_of(sightings: Sequence[Sighting]) -> set[str]:
    return {each.case.name for each in sightings}


def kept_state_in(inquiry: Inquiry, failing: set[str]) -> tuple[list[Cause], set[str]]:
    """The cause, if state is kept, and the failures that go when it is not."""
    shown = state.answered_otherwise(inquiry, failing)
    if not shown:
        return [], set()
    state.ask_all_afresh(inquiry, failing)
    still_wrong = names_of(inquiry.bench.misfits(NO_MISTAKES, inquiry.sightings))
    # If every case asked afresh came right, so would those for which there was no time.
    cured = (
        (names_of(inquiry.sightings) - still_wrong) & failing if still_wrong & failing else failing
    )
    is_certain = state.is_repeatable(inquiry)
    if not is_certain:  # answers that do not hold still cannot be fitted, and may account for all
        inquiry.sightings, cured = [], failing
    return [state.kept_state(shown, max(len(cured), 1), is_certain=is_certain)], cured


def fresh_cases_for(inquiry: Inquiry, seed: int) -> FreshCases:
    question = inquiry.sightings[0].case.question
    variant = {
        name: value
        for name, value in question["settings"].items()
        if name in ("interpolation", "coordinates")
    }
    features = frozenset().union(*(each.case.features for each in inquiry.sightings))
    return FreshCases(question["protocol"], question["iou_type"], variant, features, Random(seed))


def cause_of(
    finding: Finding, fit: Fit, failing: Collection[str], left: Sequence[Sighting]
) -> Cause:
    """Nothing is confirmed while a case of its tier, or a required one, is left unexplained."""
    instance, deviation = finding.instance, finding.instance.deviation
    is_in_doubt = any(each.case.tier in ("required", deviation.tier) for each in left)
    is_tested = sum(each.is_fresh for each in finding.borne_out) >= LEAST_FRESH_TO_CONFIRM
    return Cause(
        name=deviation.name,
        kind=deviation.kind,
        parameter=None if instance.value is None or math.isnan(instance.value) else instance.value,
        mistake=instance.mistake,
        fix=deviation.fix,
        rules=deviation.rules_under(fit.fresh.protocol),
        status="ambiguous"
        if finding.rivals
        else "confirmed"
        if is_tested and not is_in_doubt
        else "likely",
        alternatives=[f"{each.deviation.name}: {each.mistake}" for each in finding.rivals],
        failures=len(names_of(finding.relevant).intersection(failing)),
        example=clearest_example(finding, fit),
    )


def clearest_example(finding: Finding, fit: Fit) -> Example:
    """The smallest worked case in which the cause acts as nearly alone as it ever does."""
    bench, model, alone = fit.inquiry.bench, fit.model, frozenset({finding.instance})
    noise = fit.noise()

    def telling(sighting: Sighting) -> list[str]:
        return bench.telling(model, model - alone, sighting.case, noise)

    def obscurity(sighting: Sighting) -> tuple[object, ...]:
        is_of_its_rule = finding.instance.deviation.rules.split()
        return (
            bench.fits(NO_MISTAKES, sighting),
            TIERS.index(sighting.case.tier),
            not sighting.case.working,
            not bench.fits(alone, sighting),
            "AP" not in telling(sighting),
            not set(sighting.case.rules[:1]).intersection(is_of_its_rule),
            sighting.size + 3 * len(sighting.case.features),
        )

    def shows_it(sighting: Sighting) -> bool:
        return (
            bench.fits(model, sighting)
            and not bench.fits(NO_MISTAKES, sighting)
            and bool(telling(sighting))
        )

    candidates = sorted(finding.borne_out or finding.relevant, key=lambda each: each.size)
    best = min(candidates[:80], key=obscurity)
    if not best.case.working and best.size > FEW_BOXES:
        best = shrunk(fit.inquiry, best, shows_it, SECONDS_TO_SHRINK / 3)
    return example_of(best, telling(best))


def remainder_in(
    inquiry: Inquiry, model: Model, left: Sequence[Sighting], unexplained: Collection[str]
) -> Remainder | None:
    bench = inquiry.bench
    suspects = [each for each in inquiry.sightings if each.case.name in unexplained]
    suspects += [each for each in left if each.is_fresh and each.case.tier == "required"]
    if not suspects:
        return None

    def is_wrong(sighting: Sighting) -> bool:
        """Wrong by the protocol, and for a reason that the model lacks."""
        wrong = differences(sighting.case, sighting.answer, bench.tolerance, bench.reported)
        is_missing = any(each.actual == MISSING for each in wrong)
        return is_missing or (bool(wrong) and not bench.fits(model, sighting))

    inquiry.progress("shrinking what is unexplained")
    wrong = sorted(filter(is_wrong, suspects), key=lambda each: each.size)
    return remainder_of(inquiry, wrong or suspects, is_wrong, SECONDS_TO_SHRINK)
