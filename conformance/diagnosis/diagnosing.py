"""From the evaluator's replies to a diagnosis."""

from collections.abc import Sequence
from random import Random

from ..adapters.asking import CaseReply
from ..adapters.interface import Evaluator, Failed
from ..deviations import Model
from ..progress import Progress
from ..suite.scope import Scope
from . import ties
from .causes import cause_of, stands
from .crashes import crashes_in
from .evidence import Observation, names_of
from .fitting import Finding, Fit
from .fresh import FreshCases
from .partial import View
from .predictor import NO_MISTAKES
from .prober import Prober, prober_from
from .record import Cause, Diagnosis
from .remainders import remainders_in
from .starts import other_protocol
from .state import kept_state_in


def diagnose(
    evaluator: Evaluator,
    case_replies: Sequence[CaseReply],
    failing: set[str],
    scope: Scope,
    progress: Progress,
) -> Diagnosis:
    """`failing` names the cases that count against the verdict."""
    prober = prober_from(evaluator, case_replies, scope.tolerance, progress)
    crashed = [
        (case, reply)
        for case, reply in case_replies
        if case.name in failing and isinstance(reply, Failed)
    ]
    crashes = crashes_in(prober, crashed)
    explained = {name for crash in crashes if crash.trigger for name in crash.cases}
    wrong_numbers = failing - {case.name for case, _ in crashed}

    causes, by_state = kept_state_in(prober, wrong_numbers)
    explained |= by_state
    model, remainders = NO_MISTAKES, []
    if prober.observations:
        model, fitted, left = fitted_causes(prober, scope, wrong_numbers)
        causes += fitted
        wrong = prober.predictor.misfits(NO_MISTAKES, prober.observations)
        explained |= names_of(wrong) - names_of(left)
        remainders = remainders_in(prober, model, left, wrong_numbers - explained)

    return Diagnosis(
        other_protocol=other_protocol(scope.protocol, model),
        causes=sorted((each for each in causes if each.failures), key=lambda each: -each.failures),
        other_causes=[each for each in causes if not each.failures],
        crashes=crashes,
        failing=len(failing),
        unexplained=len(failing - explained),
        remainder=next(iter(remainders), None),
        other_remainders=remainders[1:],
        fresh_cases=sum(each.is_fresh for each in prober.observations),
    )


def fitted_causes(
    prober: Prober, scope: Scope, failing: set[str]
) -> tuple[Model, list[Cause], list[Observation]]:
    """The model, its causes with those that only ties can show, and the cases that they leave."""
    features = frozenset().union(*(each.case.features for each in prober.observations))
    fit = Fit(prober, FreshCases(scope, features, Random(scope.seed)), View(prober.predictor))
    findings = fit.run()
    left = prober.predictor.misfits(fit.model, prober.observations)

    required = [each for each in left if each.case.tier == "required"]
    if coarse := ties.coarse_scores(prober, fit.model, required):
        instance, tied = coarse
        findings.append(Finding(instance, relevant=tied, borne_out=[], rivals=[]))
        left = [each for each in left if each not in tied]
    on_ties = ties.wrong_by_an_unstable_sort(prober, fit.model, left)
    left = [each for each in left if each not in on_ties]

    causes = [cause_of(each, fit, failing, left) for each in findings if stands(each, left)]
    if on_ties:
        causes.append(ties.unstable_ties(on_ties, len(names_of(on_ties) & failing), fit.model))
    return fit.model, causes, left
