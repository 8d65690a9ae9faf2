"""What the registry knows of a protocol. Other code asks this record, and never the name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from ..dataset import Dataset
from ..engine.protocol import Protocol
from ..geometry import GIVEN
from ..settings import Settings


class Definition(NamedTuple):
    """Names in refmap/definition/, which is imported only for `literal=True`."""

    evaluate: str
    settings: dict[str, str]  # for each IoU type
    # What `evaluate` needs beside the objects and detections. Images and classes go by index.
    arguments: Callable[[Dataset], dict[str, Any]] = lambda dataset: {}


@dataclass(frozen=True, eq=False, kw_only=True)
class ProtocolRecord:
    name: str
    family: str  # for people. The protocols of a family differ only in how they integrate.
    rules: frozenset[str]  # the ids of the specification's rules that it follows
    defaults: dict[str, Settings]  # for each IoU type that it scores, with its own first
    build: Callable[[Settings], Protocol]  # for boxes; the IoU type then puts in its own overlap
    ignore_flag: Literal[
        "iscrowd", "difficult", "ignore"
    ]  # the key that marks an object as special
    review: Callable[[Dataset], Iterable[str]]  # warnings, such as of a flag that it lacks
    lacks: Callable[[Dataset], str | None] = lambda dataset: None  # why it cannot score this data
    definition: Definition | None = None  # without one, `literal=True` is refused

    @property
    def has_crowds(self) -> bool:
        """C8, O3: overlap with a crowd, or a group, is over the detection's own area."""
        return self.follows("C8 O3")

    @property
    def own_iou_type(self) -> str:
        return next(iter(self.defaults))

    def follows(self, rules: str) -> bool:
        """Whether it follows any of these rules, which have spaces between them."""
        return not self.rules.isdisjoint(rules.split())


def numbered_rules(**counts: int) -> frozenset[str]:
    """S=2, V=1 gives S1, S2 and V1."""
    return frozenset(f"{part}{n}" for part, count in counts.items() for n in range(1, count + 1))


def for_each(settings: Settings, *iou_types: str) -> dict[str, Settings]:
    """The same defaults for these IoU types, and for overlaps that the caller gives."""
    return {each: replace(settings, iou_type=each) for each in (*iou_types, GIVEN)}
