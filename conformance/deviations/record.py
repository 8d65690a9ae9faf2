"""A deviation is a known mistake, written as a function from protocol to protocol."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from refmap.engine.protocol import Protocol
from refmap.geometry import IOU_TYPES
from refmap.protocols import PROTOCOLS

from ..cases.case import Row, Tier
from ..cases.rules import rules_under

BOXES = frozenset({"bbox"})
MASKS = frozenset({"segm"})
KEYPOINTS = frozenset({"keypoints"})
ORIENTED = frozenset({"obb"})
EVERY_IOU_TYPE = frozenset(IOU_TYPES)
# What is a mistake under both COCO's rule and VOC's is one under the rules that restate them too.
RESTATED = {("C1", "V1"): "O3 Q2", ("C2", "V2"): "D1"}

Change = Callable[..., Protocol]  # takes a protocol, and the parameter if there is one
# One sentence, or one for each rule. A protocol gets that of the first rule that it follows, and
# else the last.
Fix = str | Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Parameter:
    common: tuple[float, ...]  # tried first, the likeliest in front
    others: tuple[float, ...] = ()
    # Objects and detections on which two neighbouring values give different numbers.
    separate: Callable[[float, float], tuple[list[Row], list[Row]]] | None = None
    spell: Callable[[float], str] = "{:g}".format

    @property
    def every(self) -> list[float]:
        return sorted({*self.common, *self.others})


@dataclass(frozen=True, eq=False)
class Deviation:
    name: str
    kind: str
    change: Change = field(repr=False)
    mistake: str  # "{}" stands for the parameter
    fix: Fix
    rules: str  # of the specification, with spaces between
    tier: Tier = "required"
    # A convention that some protocols, IoU types or values of its parameter make a required fault.
    may_be_required: bool = False
    # It is a mistake under each protocol that follows one of its rules, or of these if given.
    only_under: str | None = None
    never_under: str = ""  # but not under one that follows any of these, where it has no effect
    # Under these rules it changes nothing alone, but does in the company of another deviation.
    latent_under: str = ""
    iou_types: frozenset[str] = EVERY_IOU_TYPE
    replaces: str = ""  # two deviations that replace the same thing conflict
    includes: str = ""  # a narrower deviation, which is true of any evaluator that has this one
    hides: str = ""  # deviations that this one tends to hide: each in turn is added to it
    parameter: Parameter | None = None
    family: str = ""  # the grammar that made it, in a sentence
    is_rare: bool = False  # tried only where it gives the evaluator's numbers exactly

    @property
    def protocols(self) -> frozenset[str]:
        rules = with_restated(self.rules if self.only_under is None else self.only_under)
        return frozenset(
            name
            for name, record in PROTOCOLS.items()
            if record.follows(rules) and not record.follows(self.never_under)
        )

    def applies_to(self, protocol: str, iou_type: str) -> bool:
        return protocol in self.protocols and iou_type in self.iou_types

    def is_latent_in(self, protocol: str, iou_type: str) -> bool:
        return PROTOCOLS[protocol].follows(self.latent_under) and iou_type in self.iou_types

    def conflicts_with(self, other: "Deviation") -> bool:
        return self is other or not set(self.replaces.split()).isdisjoint(other.replaces.split())

    def fix_under(self, protocol: str) -> str:
        return fix_under(protocol, self.fix)

    def rules_under(self, protocol: str) -> list[str]:
        own = rules_under(protocol, self.rules.split())
        return list(own or rules_under(protocol, with_restated(self.rules).split()))

    def instances(self) -> list["Instance"]:
        """With each common value of its parameter."""
        if not self.parameter:
            return [Instance(self)]
        return [Instance(self, value) for value in self.parameter.common]


@cache
def with_restated(rules: str) -> str:
    cited = set(rules.split())
    return " ".join([rules, *(more for both, more in RESTATED.items() if cited.issuperset(both))])


def fix_under(protocol: str, fix: Fix) -> str:
    if isinstance(fix, str):
        return fix
    followed = (sentence for rule, sentence in fix.items() if PROTOCOLS[protocol].follows(rule))
    return next(followed, list(fix.values())[-1])


class Instance(NamedTuple):
    """A deviation with a value for its parameter, if it has one."""

    deviation: Deviation
    value: float | None = None
    reach: frozenset[str] = frozenset()  # the only metrics that it affects. Empty: all of them

    def apply(self, protocol: Protocol) -> Protocol:
        return self.deviation.change(protocol, *([] if self.value is None else [self.value]))

    @property
    def spelt_value(self) -> str:
        parameter = self.deviation.parameter
        return parameter.spell(self.value) if parameter and self.value is not None else ""

    @property
    def label(self) -> str:
        return f"{self.deviation.name}={self.spelt_value}".removesuffix("=")

    @property
    def mistake(self) -> str:
        return self.deviation.mistake.format(self.spelt_value)


class Kind:
    """Collects one kind's deviations. Used as a decorator, it names each after its function."""

    def __init__(self, name: str, **defaults: Any) -> None:
        self.defaults: dict[str, Any] = {"kind": name, "is_rare": "family" in defaults} | defaults
        self.deviations: list[Deviation] = []

    def add(
        self, words: str, mistake: str, fix: Fix, rules: str, change: Change, **more: Any
    ) -> None:
        """Its name is the words, with hyphens between them and "n" for the parameter."""
        name = "-".join(re.findall(r"[a-z0-9]+", words.lower().replace("'", "").format("n")))
        details = self.defaults | more
        self.deviations.append(
            Deviation(name, change=change, mistake=mistake, fix=fix, rules=rules, **details)
        )

    def __call__(
        self, mistake: str, fix: Fix, rules: str, **more: Any
    ) -> Callable[[Change], Change]:
        def add(change: Change) -> Change:
            self.add(change.__name__, mistake, fix, rules, change, **more)
            return change

        return add
