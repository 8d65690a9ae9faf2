"""From the evaluator's replies to a diagnosis."""

from collections.abc import Collection, Sequence
from random import Random

from ..adapters.asking import Observation
from ..adapters.interface import Evaluator, Failed
from ..cases.values import MISSING
from ..deviations import Model
from ..grading.differences import differences
from ..progress import Progress
from ..suite.scope import Scope
from . import ties
from .bench import NO_MISTAKES
from .causes import cause_of
from .crashes import crashes_in
from .evidence import Sighting, names_of
from .examples import remainder_of
from .fitting import Finding, Fit
from .fresh import FreshCases
from .inquiry import Inquiry, inquiry_from
from .record import Cause, Diagnosis, Remainder
from .starts import other_protocol
from .state import kept_state_in

SECONDS_TO_SHRINK = 6.0


def diagnose(
    evaluator: Evaluator,
    observations: Sequence[Observation],
    failing: set[str],
    scope: Scope,
    progress: Progress,
) -> Diagnosis:
    """`failing` names the cases that count against the verdict."""
    inquiry = inquiry_from(evaluator, observations, scope.tolerance, progress)
    crashed = [
        (case, reply)
        for case, reply in observations
        if case.name in failing and isinstance(reply, Failed)
    ]
    crashes = crashes_in(inquiry, crashed)
    explained = {name for crash in crashes if crash.trigger for name in crash.cases}
    wrong_numbers = failing - {case.name for case, _ in crashed}

    causes, by_state = kept_state_in(inquiry, wrong_numbers)
    explained |= by_state
    model, remainder = NO_MISTAKES, None
    if inquiry.sightings:
        model, fitted, left = fitted_causes(inquiry, scope, wrong_numbers)
        causes += fitted
        wrong = inquiry.bench.misfits(NO_MISTAKES, inquiry.sightings)
        explained |= names_of(wrong) - names_of(left)
        remainder = remainder_in(inquiry, model, left, wrong_numbers - explained)

    return Diagnosis(
        other_protocol=other_protocol(scope.protocol, model),
        causes=sorted((each for each in causes if each.failures), key=lambda each: -each.failures),
        other_causes=[each for each in causes if not each.failures],
        crashes=crashes,
        failing=len(failing),
        unexplained=len(failing - explained),
        remainder=remainder,
        fresh_cases=sum(each.is_fresh for each in inquiry.sightings),
    )


def fitted_causes(
    inquiry: Inquiry, scope: Scope, failing: set[str]
) -> tuple[Model, list[Cause], list[Sighting]]:
    """The model, its causes with those that only ties can show, and the cases that they leave."""
    features = frozenset().union(*(each.case.features for each in inquiry.sightings))
    fit = Fit(inquiry, FreshCases(scope, features, Random(scope.seed)))
    findings = fit.run()
    left = inquiry.bench.misfits(fit.model, inquiry.sightings)

    required = [each for each in left if each.case.tier == "required"]
    if coarse := ties.coarse_scores(inquiry, fit.model, required):
        instance, tied = coarse
        findings.append(Finding(instance, relevant=tied, borne_out=[], rivals=[]))
        left = [each for each in left if each not in tied]
    on_ties = ties.wrong_only_on_ties(inquiry, fit.model, left)
    left = [each for each in left if each not in on_ties]

    causes = [cause_of(each, fit, failing, left) for each in findings]
    if on_ties:
        causes.append(ties.unstable_ties(on_ties, len(names_of(on_ties) & failing)))
    return fit.model, causes, left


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
