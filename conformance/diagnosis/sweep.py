"""Tries every deviation, the rare ones too, for one that gives the evaluator's numbers exactly.

Nearly every candidate fails on the first value that it is asked for, so thousands can be tried.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ..cases.values import family
from ..deviations import Model
from ..deviations.record import Deviation, Instance
from .evidence import SMALL, Observation, small
from .predictor import Predictor

HANDY = 40  # boxes: quick to evaluate, and enough for a value that is not met by chance


def every_instance(pool: Iterable[Deviation]) -> Iterator[Instance]:
    """With each value of a parameter, unless bisection finds it. Common deviations come first."""
    for deviation in sorted(pool, key=lambda each: each.is_rare):
        yield from deviation.instances()
        if (parameter := deviation.parameter) and not parameter.separate:
            others = (value for value in parameter.every if value not in parameter.common)
            yield from (Instance(deviation, value) for value in others)


def wrong_metrics(
    predictor: Predictor, model: Model, observations: Iterable[Observation]
) -> frozenset[str]:
    return frozenset(
        family(name)
        for each in observations
        if not predictor.fits(model, each)
        for name, error in predictor.errors(model, each).items()
        if error > predictor.tolerance
    )


def most_telling_first(wrong: Iterable[Observation]) -> list[Observation]:
    """Few candidates meet an answer with many distinct values, or an uneven one, by chance."""

    def dullness(each: Observation) -> tuple[object, ...]:
        values = {value for value in each.values.values() if isinstance(value, float)}
        uneven = sum(round(value * 12, 5) % 1 != 0 for value in values)
        # The same case comes first each time, so that a second sweep finds its work done.
        sameness = each.is_fresh, abs(each.size - HANDY // 3), each.case.name
        return each.size // HANDY, -min(uneven, 3), sameness

    return sorted(wrong, key=dullness)


def exact_on(
    predictor: Predictor, model: Model, target: Observation, others: Sequence[Observation]
) -> Callable[[Model], bool]:
    """A quick test that a candidate gets right one value that the model gets wrong on the target.

    Before a large target come two small cases that the model gets right, which cost less.
    """
    wrong = wrong_metrics(predictor, model, [target]) or predictor.reported
    quick = predictor.only({min(wrong, key=lambda name: (name != "AP", name))})
    cases = [target]
    if target.size > HANDY:
        right = (each for each in small(others) if predictor.fits(model, each))
        cases = [*most_telling_first(right)[:2], target]
    return lambda candidate: all(quick.fits(candidate, each) for each in cases)


def in_cheap_order(
    predictor: Predictor, model: Model, observations: Sequence[Observation]
) -> list[Observation]:
    """The order in which a wrong candidate is soonest found out: the model's misfits first."""
    in_order = most_telling_first(observations)
    return sorted(in_order, key=lambda each: (each.size > SMALL, predictor.fits(model, each)))


def all_fit(predictor: Predictor, model: Model, observations: list[Observation]) -> bool:
    """The case that refutes one candidate moves to the front, as it tends to refute the next."""
    for place, each in enumerate(observations):
        if not predictor.fits(model, each):
            if each.size <= SMALL:
                observations.insert(0, observations.pop(place))
            return False
    return True
