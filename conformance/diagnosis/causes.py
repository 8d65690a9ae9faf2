"""From a finding of the fit to a cause: how sure it is, and the case that shows it best."""

import math
from collections.abc import Collection, Sequence

from ..cases.case import TIERS
from .evidence import Observation, names_of, small
from .examples import example_of, is_extreme, shrunk
from .fitting import Finding, Fit
from .predictor import NO_MISTAKES
from .record import Cause, Example, Status

FEW_BOXES = 12
LEAST_FRESH_TO_CONFIRM = 2
LEAST_ANSWERS_IF_RARE = 3
SECONDS_TO_SHRINK = 2.0


def stands(finding: Finding, left: Sequence[Observation]) -> bool:
    """Beside an unexplained failure, a convention needs cases of its own, nearly all right."""
    if finding.instance.deviation.tier == "required" or not left:
        return True
    if any(each.case.tier == "required" for each in finding.borne_out):
        return True
    is_spoilt = any(each.case.tier == "required" for each in small(left))
    spoilt = [each for each in finding.relevant if each in left]
    return not is_spoilt and len(spoilt) <= len(finding.relevant) / 10


def cause_of(
    finding: Finding, fit: Fit, failing: Collection[str], left: Sequence[Observation]
) -> Cause:
    """Nothing is confirmed while a case of its tier, or a required one, is left unexplained."""
    instance, deviation = finding.instance, finding.instance.deviation
    is_in_doubt = any(each.case.tier in ("required", deviation.tier) for each in left)
    is_tested = sum(each.is_fresh for each in finding.borne_out) >= LEAST_FRESH_TO_CONFIRM
    if deviation.is_rare:  # among so many, one may meet the same answer several times by chance
        answers = {tuple(each.values.values()) for each in finding.borne_out}
        is_tested &= len(answers) >= LEAST_ANSWERS_IF_RARE
    metrics = sorted(instance.reach)
    reach = f" This reaches only {', '.join(metrics)}." if metrics else ""
    status: Status = "confirmed" if is_tested and not is_in_doubt else "likely"
    return Cause(
        name=deviation.name,
        kind=deviation.kind,
        parameter=None if instance.value is None or math.isnan(instance.value) else instance.value,
        mistake=instance.mistake + reach,
        fix=deviation.fix_under(fit.fresh.scope.protocol),
        rules=deviation.rules_under(fit.fresh.scope.protocol),
        status="ambiguous" if finding.rivals else status,
        alternatives=[f"{each.deviation.name}: {each.mistake}" for each in finding.rivals],
        failures=len(names_of(finding.relevant).intersection(failing)),
        example=clearest_example(finding, fit),
        metrics=metrics,
    )


def clearest_example(finding: Finding, fit: Fit) -> Example:
    """The smallest worked case in which the cause acts as nearly alone as it ever does."""
    predictor, model, alone = fit.view.predictor, fit.model, frozenset({finding.instance})
    noise = fit.noise()

    def telling(observation: Observation) -> list[str]:
        return predictor.telling(model, model - alone, observation.case, noise)

    def obscurity(observation: Observation) -> tuple[object, ...]:
        its_rules = finding.instance.deviation.rules.split()
        return (
            predictor.fits(NO_MISTAKES, observation),
            TIERS.index(observation.case.tier),
            is_extreme(observation.case.question),
            not observation.case.working,
            not predictor.fits(alone, observation),
            "AP" not in telling(observation),
            not set(observation.case.rules[:1]).intersection(its_rules),
            observation.size + 3 * len(observation.case.features),
        )

    def shows_it(observation: Observation) -> bool:
        return (
            predictor.fits(model, observation)
            and not predictor.fits(NO_MISTAKES, observation)
            and bool(telling(observation))
        )

    candidates = sorted(finding.borne_out or finding.relevant, key=lambda each: each.size)
    best = min(candidates[:80], key=obscurity)
    if not best.case.working and best.size > FEW_BOXES:
        best = shrunk(fit.prober, best, shows_it, SECONDS_TO_SHRINK)
    return example_of(best, telling(best))
