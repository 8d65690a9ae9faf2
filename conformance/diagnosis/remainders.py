"""Groups the failures that no cause explains, and gives each group an ordinary example."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from ..cases.values import MISSING
from ..deviations import Model
from ..grading.differences import differences
from .evidence import Observation, names_of
from .examples import example_of, oddness, shrunk, wrong_on
from .partial import is_finite
from .prober import Prober
from .record import Remainder
from .sweep import wrong_metrics
from .triggers import needs_met, tested_needs

SECONDS_TO_SHRINK = 2.0  # for each group
MOST_GROUPS = 3


def remainders_in(
    prober: Prober, model: Model, left: Sequence[Observation], unexplained: Collection[str]
) -> list[Remainder]:
    predictor = prober.predictor

    def is_wrong(observation: Observation) -> bool:
        """Wrong by the protocol, and for a reason that the model lacks."""
        wrong = differences(
            observation.case, observation.answer, predictor.tolerance, predictor.reported
        )
        is_missing = any(each.actual == MISSING for each in wrong)
        return is_missing or (bool(wrong) and not predictor.fits(model, observation))

    suspects = [each for each in prober.observations if each.case.name in unexplained]
    suspects += [each for each in left if each.is_fresh and each.case.tier == "required"]
    suspects = sorted(list(filter(is_wrong, suspects)) or suspects, key=oddness)
    remainders: list[Remainder] = []
    for kind in (True, False):  # a wrong number, and no number at all
        alike = [each for each in suspects if is_finite(each) == kind]
        for group, remainder in groups_in(prober, model, alike, is_wrong):
            failures = len(names_of(group).intersection(unexplained))
            if failures or not (remainders or unexplained):
                remainders.append(replace(remainder, failures=failures))
    return sorted(remainders, key=lambda each: -each.failures)


def groups_in(
    prober: Prober,
    model: Model,
    suspects: Sequence[Observation],
    is_wrong: Callable[[Observation], bool],
) -> list[tuple[list[Observation], Remainder]]:
    """A failure joins a group if it has what the example needs, and a wrong metric in common.

    A need is printed only if the failures of every group have it: they may share one fault.
    """
    groups: list[tuple[list[Observation], Remainder]] = []
    rest, met = list(suspects), {each: needs_met(each.case.question) for each in suspects}
    while rest:
        prober.progress("shrinking what is unexplained")
        kind = is_finite(rest[0])

        def shows(observation: Observation, kind: bool = kind) -> bool:
            return is_finite(observation) == kind and is_wrong(observation)

        smallest = shrunk(prober, rest[0], shows, SECONDS_TO_SHRINK)
        needs = tested_needs(smallest.case.question, [rest[0].case], wrong_on(prober, shows))
        metrics = wrong_metrics(prober.predictor, model, [smallest, rest[0]])
        group = [
            each
            for each in rest
            if each is rest[0]
            or len(groups) + 1 == MOST_GROUPS
            or (
                met[each].issuperset(needs)
                and not metrics.isdisjoint(
                    wrong_metrics(prober.predictor, model, [each]) or metrics
                )
            )
        ]
        shared = [need for need in needs if all(need in met[each] for each in suspects)]
        wrong = sorted(wrong_metrics(prober.predictor, model, [smallest]))
        groups.append((group, Remainder(example_of(smallest, wrong), shared)))
        rest = [each for each in rest if each not in group]
    return groups
