"""Parts of the evidence that can be explained although an unknown fault spoils the whole."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..cases.values import family
from ..deviations import Model
from .evidence import Observation
from .predictor import Predictor

LEAST_SHARE_LEFT = 0.3  # on fewer cases, which are then tiny ones, a wrong cause could fit


@dataclass(frozen=True)
class View:
    """The metrics and the cases that a fit looks at."""

    predictor: Predictor
    admits: Callable[[Observation], bool] = lambda observation: True


def has_a_number(observation: Observation) -> bool:
    """False if AP is NaN or infinite where the protocol defines it."""
    return observation.expected["AP"] is None or is_finite(observation)


def is_finite(observation: Observation) -> bool:
    return not isinstance(observation.values.get("AP"), str)


def narrower_views(view: View, model: Model, evidence: Sequence[Observation]) -> Iterator[View]:
    """AP alone, and then the cases without a feature that all the model's misfits have.

    Cases are set aside by their input, never by whether the model fits them.
    """
    predictor = view.predictor
    if "AP" in predictor.reported and len(predictor.reported) > 1:
        yield View(predictor.only({"AP"}), view.admits)
    misfits = predictor.misfits(model, evidence)
    in_common = frozenset.intersection(*(each.case.features for each in misfits or evidence))
    left = {
        feature: sum(feature not in each.case.features for each in evidence)
        for feature in sorted(in_common)
    }
    feature = max(left, key=left.__getitem__, default="")
    if left.get(feature, 0) >= LEAST_SHARE_LEFT * len(evidence):
        yield View(predictor, lambda each: view.admits(each) and feature not in each.case.features)


def metrics_spoilt(
    predictor: Predictor, with_it: Model, without: Model, observations: Sequence[Observation]
) -> frozenset[str]:
    """Those that one more deviation makes worse, on the whole."""
    harm = dict.fromkeys(predictor.reported, 0.0)
    for each in observations:
        for sign, model in ((1, with_it), (-1, without)):
            for name, error in predictor.errors(model, each).items():
                harm[family(name)] += sign * predictor.wrongness(error)
    return frozenset(name for name, total in harm.items() if total > 1e-9)
