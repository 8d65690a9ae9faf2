"""Models that can be read off the answers, or that stand for a whole other protocol."""

from collections.abc import Sequence

from refmap.geometry import iou_type_named

from ..deviations import Model, model_of
from ..deviations.record import Instance
from .evidence import Observation
from .predictor import CONSTANT, FLOAT32_NOISE, NO_MISTAKES, ROUNDING

# (claimed, followed): what an evaluator of the one does when it follows the other. It is said to
# follow the other if it has one from each of the first three groups.
VOC_RULES = ("extra-pixel-added", "voc-matching best-counted-object-only")
VOC_HABITS = ("only-first-threshold-evaluated", "no-cap", "crowd-overlap-by-iou")
COCO_RULES = ("extra-pixel-left-out", "coco-matching best-free-object", "hundred-and-one-points")
COCO_HABITS = ("coco-thresholds", "cap-under-voc", "ignored-objects-counted")
OTHER_PROTOCOLS = {
    ("coco", "voc2007"): (*VOC_RULES, "eleven-points", *VOC_HABITS),
    ("coco", "voc2010"): (*VOC_RULES, "all-points", *VOC_HABITS),
    ("voc2007", "coco"): (*COCO_RULES, *COCO_HABITS),
    ("voc2010", "coco"): (*COCO_RULES, *COCO_HABITS),
    ("voc2007", "voc2010"): ("all-points",),
    ("voc2010", "voc2007"): ("eleven-points",),
}


def other_protocol(claimed: str, model: Model) -> str | None:
    names = {each.deviation.name for each in model}
    for (its_claim, followed), groups in OTHER_PROTOCOLS.items():
        if its_claim == claimed and all(names.intersection(each.split()) for each in groups[:3]):
            return followed
    return None


def starting_models(
    protocol: str, iou_type: str, observations: Sequence[Observation]
) -> list[Model]:
    numbers = {
        value
        for observation in observations
        for value in observation.values.values()
        if isinstance(value, int | float)
    }
    if len(numbers) == 1 and len({each.expected["AP"] for each in observations}) > 3:
        return [frozenset({Instance(CONSTANT, numbers.pop())})]
    if not numbers:
        return [model_of("always-undefined"), model_of("constant-output=nan")]
    wholes = [
        model_of(*(group.split()[0] for group in groups))
        for (claimed, _), groups in OTHER_PROTOCOLS.items()
        if claimed == protocol and iou_type_named(iou_type).scores_boxes
    ]
    return [model | rounding_in(numbers) for model in (NO_MISTAKES, *wholes)]


def rounding_in(numbers: set[float]) -> Model:
    """Many different values, all with few decimals, have been rounded."""
    assert ROUNDING.parameter
    for decimals in map(int, ROUNDING.parameter.every):
        slack = min(FLOAT32_NOISE * max(map(abs, numbers), default=1), 10**-decimals / 100)
        if len(numbers) > 8 and all(abs(each - round(each, decimals)) < slack for each in numbers):
            return frozenset({Instance(ROUNDING, decimals)})
    return NO_MISTAKES
