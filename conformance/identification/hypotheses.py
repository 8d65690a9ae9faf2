"""The ways in which a number may have been computed, simplest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from refmap.engine.curves import INTERPOLATIONS
from refmap.geometry import iou_type_named
from refmap.protocols import PROTOCOLS, default_settings
from refmap.protocols.coco import SETTINGS as COCO
from refmap.settings import Settings, changed_settings, spelt

from ..deviations import Model, applicable, in_order, model_of
from ..deviations.profiles import PROFILES

OTHER_THRESHOLDS = (0.3, 0.7, 0.25, 0.4, 0.6)
OTHER_CAPS = (300, 1000)
# The number is compared at its own scale and digits, so these say nothing about how it was made.
SAY_NOTHING = {
    "percentages",
    "percentages-or-minus-one",
    "values-rounded",
    "constant-output",
    "always-undefined",
}


@dataclass(frozen=True)
class Hypothesis:
    settings: Settings
    model: Model = frozenset()
    evaluator: str | None = None  # a known one, whose deviations the model holds

    @property
    def family(self) -> str:
        return PROTOCOLS[self.settings.protocol].family

    @property
    def changes(self) -> list[str]:
        settings = self.settings
        changed = changed_settings(settings, default_settings(settings.protocol, settings.iou_type))
        if changed and changed[0] == f"iou_thresholds={spelt(COCO.iou_thresholds)}":
            changed[0] = "iou_thresholds=0.5:0.05:0.95"
        return changed

    def describe(self, metric: str) -> str:
        parts = [f"{self.settings.protocol} {metric}", *self.changes]
        if self.evaluator:
            return f"{', '.join(parts)}, as {self.evaluator} computes it"
        return ", ".join([*parts, *(each.label for each in in_order(self.model))])


def hypotheses(protocols: list[Settings]) -> Iterator[Hypothesis]:
    yield from map(Hypothesis, protocols)
    others = (Hypothesis(each) for settings in protocols for each in variants(settings))
    yield from sorted(others, key=lambda each: len(each.changes))
    for name, (protocol, labels) in PROFILES.items():
        for settings in protocols:
            is_its_family = PROTOCOLS[settings.protocol].family == PROTOCOLS[protocol].family
            if labels and is_its_family and iou_type_named(settings.iou_type).scores_boxes:
                yield Hypothesis(settings, model_of(*labels), name)
    for settings in protocols:
        yield from single_mistakes(settings)


def single_mistakes(settings: Settings) -> list[Hypothesis]:
    return [
        Hypothesis(settings, frozenset({each}))
        for deviation in applicable(settings.protocol, settings.iou_type)
        if deviation.name not in SAY_NOTHING
        for each in deviation.instances()[:2]
    ]


def variants(settings: Settings) -> Iterator[Settings]:
    """Settings that people choose on purpose. Those that the user has named stay."""
    own = default_settings(settings.protocol, settings.iou_type)
    thresholds: list[tuple[float, ...] | None] = [settings.iou_thresholds]
    if settings.iou_thresholds is None:
        thresholds += [(each,) for each in OTHER_THRESHOLDS]
        thresholds += (
            [] if own.iou_thresholds == COCO.iou_thresholds else [(0.75,), COCO.iou_thresholds]
        )
    yield from (replace(settings, iou_thresholds=each) for each in thresholds[1:])
    if own.max_detections:
        yield from (replace(settings, max_detections=(cap,)) for cap in OTHER_CAPS)
        others = [each for each in INTERPOLATIONS if each != own.interpolation]
        yield from (replace(settings, interpolation=each) for each in others)
    elif iou_type_named(settings.iou_type).scores_boxes:
        continuous = replace(settings, coordinates="continuous")
        yield from (replace(continuous, iou_thresholds=each) for each in thresholds)
