"""The ways in which a number may have been computed, and how common each is."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum

from refmap.engine.curves import INTERPOLATIONS
from refmap.geometry import iou_type_named
from refmap.protocols import PROTOCOLS, default_settings
from refmap.protocols.coco import SETTINGS as COCO
from refmap.settings import Settings, changed_settings, spelt

from ..adapters.known.registry import KNOWN
from ..deviations import Model, applicable, in_order, model_of
from ..deviations.profiles import PROFILES
from ..deviations.record import Instance
from .frameworks import FRAMEWORKS, OTHER_RECIPES, UNSTABLE_PACKAGES, Framework

OTHER_THRESHOLDS = (0.3, 0.7, 0.25, 0.4, 0.6)
USUAL_CUT_OFFS = (0.25, 0.5, 0.1, 0.05, 0.01, 0.2, 0.3, 0.4, 0.35, 0.45, 0.6, 0.7)
USUAL_CAPS = (100, 300, 1000)
CLASS_AGNOSTIC = ("class-not-checked", "classes-pooled", "cap-across-classes")
# The number is compared at its own scale and digits, so these say nothing about how it was made.
SAY_NOTHING = {
    "percentages",
    "percentages-or-minus-one",
    "values-rounded",
    "constant-output",
    "always-undefined",
}


class Rarity(IntEnum):
    """The rarer a way is, the likelier it is that it fits only by chance."""

    OFFICIAL = 0
    FRAMEWORK = 2
    USUAL_CHOICE = 4  # a round cut-off or cap, IoU 0.5 alone, or classes left out of account
    PACKAGE = 6
    SETTING = 8
    MISTAKE = 10
    TUNED = 30  # a value chosen only because it fits


@dataclass(frozen=True)
class Hypothesis:
    settings: Settings
    model: Model = frozenset()  # apart from the framework's own deviations
    framework: Framework | None = None
    true_first: bool | None = None  # of tied scores; None leaves them as they are ranked
    rarity: Rarity = field(default=Rarity.OFFICIAL, compare=False)

    @property
    def whole_model(self) -> Model:
        labels = self.framework.labels.split() if self.framework else []
        iou_type = self.settings.iou_type
        own = (each for each in model_of(*labels) if iou_type in each.deviation.iou_types)
        return self.model.union(own)

    @property
    def changes(self) -> list[str]:
        settings = self.settings
        changed = changed_settings(settings, default_settings(settings.protocol, settings.iou_type))
        if changed and changed[0] == f"iou_thresholds={spelt(COCO.iou_thresholds)}":
            changed[0] = "iou_thresholds=0.5:0.05:0.95"
        return changed

    @property
    def is_class_agnostic(self) -> bool:
        return self.model >= model_of(*CLASS_AGNOSTIC[:2])

    def describe(self, metrics: str) -> str:
        labels = list(map(in_words, in_order(self.model)))
        parts = [f"{self.settings.protocol} {metrics}".strip(), *self.changes]
        parts += ["class-agnostic"] if self.is_class_agnostic else labels
        if self.framework:
            parts.append(f"as {self.framework.title} computes it")
        return ", ".join(parts)


def in_words(instance: Instance) -> str:
    """The two that people choose on purpose go by their usual names."""
    usual = {
        "hidden-score-threshold": "with a confidence cut-off of {}",
        "hidden-cap-for-each-image": "with at most {} detections an image",
    }
    return usual.get(instance.deviation.name, instance.label).format(instance.spelt_value)


def following(framework: Framework, protocols: list[Settings], rarity: Rarity) -> list[Hypothesis]:
    """Under each of its protocols. A setting that the user has named stays."""
    return [
        Hypothesis(replace(settings, **own), framework=framework, rarity=rarity)
        for name in framework.protocols
        for settings in protocols
        if settings.protocol == name and settings.iou_type in framework.iou_types
        for own in [{k: v for k, v in framework.settings.items() if not getattr(settings, k)}]
    ]


def frameworks(protocols: list[Settings]) -> list[Hypothesis]:
    return [way for each in FRAMEWORKS for way in following(each, protocols, Rarity.FRAMEWORK)]


def audited(name: str) -> Framework:
    own, labels = PROFILES[name]
    family = [each.name for each in PROTOCOLS.values() if each.family == PROTOCOLS[own].family]
    return Framework(
        name,
        name,
        tuple(family),
        " ".join(labels),
        sorts_unstably=name in UNSTABLE_PACKAGES,
        iou_types=KNOWN[name].iou_types,
    )


AUDITED = (
    *(audited(name) for name in PROFILES if name not in {each.evaluator for each in FRAMEWORKS}),
    *OTHER_RECIPES,
)


def packages(protocols: list[Settings]) -> Iterator[Hypothesis]:
    for each in AUDITED:
        is_package = KNOWN[each.evaluator].distribution is not None  # and not a specimen
        yield from following(each, protocols, Rarity.PACKAGE if is_package else Rarity.MISTAKE)


def with_cut_off(plain: Hypothesis, least: float, rarity: Rarity) -> Hypothesis:
    return replace(plain, model=model_of(f"hidden-score-threshold={least}"), rarity=rarity)


def with_cap(settings: Settings, most: int, rarity: Rarity) -> Hypothesis:
    return Hypothesis(replace(settings, max_detections=(most,)), rarity=rarity)


def with_cap_for_each_image(settings: Settings, most: int, rarity: Rarity) -> Hypothesis:
    return Hypothesis(settings, model_of(f"hidden-cap-for-each-image={most}"), rarity=rarity)


def usual_choices(protocols: list[Settings]) -> Iterator[Hypothesis]:
    """Less the protocols' cut-offs, which tuning.py finds."""
    usual = Rarity.USUAL_CHOICE
    for settings in protocols:
        own = default_settings(settings.protocol, settings.iou_type)
        if settings.iou_thresholds is None and own.iou_thresholds != (0.5,):
            yield Hypothesis(replace(settings, iou_thresholds=(0.5,)), rarity=usual)
        for most in USUAL_CAPS:
            yield with_cap(settings, most, usual)
            yield with_cap_for_each_image(settings, most, usual)
        known = {each.name for each in applicable(settings.protocol, settings.iou_type)}
        if known.issuperset(CLASS_AGNOSTIC[:2]):
            yield Hypothesis(settings, model_of(*known.intersection(CLASS_AGNOSTIC)), rarity=usual)


def frameworks_with_cut_offs(protocols: list[Settings]) -> Iterator[Hypothesis]:
    """A cut-off can raise a YOLO's AP as well as lower it, so no bisection would find it."""
    for least in USUAL_CUT_OFFS:
        for each in frameworks(protocols):
            if each.framework and each.framework.has_cut_off:
                rarity = Rarity.USUAL_CHOICE if least == USUAL_CUT_OFFS[0] else Rarity.SETTING
                yield with_cut_off(each, least, rarity)


def other_settings(protocols: list[Settings]) -> list[Hypothesis]:
    ways = (Hypothesis(each, rarity=Rarity.SETTING) for one in protocols for each in variants(one))
    return sorted(ways, key=lambda each: len(each.changes))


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
    if own.coordinates == "pixel" and iou_type_named(settings.iou_type).scores_boxes:
        continuous = replace(settings, coordinates="continuous")
        yield from (replace(continuous, iou_thresholds=each) for each in thresholds)
    elif own.coordinates != "pixel":
        others = [each for each in INTERPOLATIONS if each != own.interpolation]
        yield from (replace(settings, interpolation=each) for each in others)


def single_mistakes(protocols: list[Settings]) -> list[Hypothesis]:
    return [
        Hypothesis(settings, frozenset({each}), rarity=Rarity.MISTAKE)
        for settings in protocols
        for deviation in applicable(settings.protocol, settings.iou_type)
        if deviation.name not in SAY_NOTHING
        for each in deviation.instances()[:2]
    ]
