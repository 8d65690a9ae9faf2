"""A calling convention, and what it is for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Task:
    """What the evaluator is to be tested on. It is taken from the protocol's record."""

    protocol: str
    iou_type: str
    settings: dict[str, Any]  # the protocol's own, as a case holds them
    shape: str  # the field that is overlapped: box, mask or keypoints
    flag: str  # of an ignored object: crowd or difficult
    metrics: list[str]
    recall_points: int | None  # None: the whole area under the envelope
    adds_pixel: bool
    sigmas: list[float]
    needs_more: bool  # than any convention can pass: image labels, or oriented boxes

    @property
    def has_skeleton(self) -> bool:
        return bool(self.sigmas)


@dataclass(frozen=True)
class Call:
    method: str  # "" for the function or the constructor
    arguments: tuple[tuple[str, str], ...] = ()  # each parameter, and the code of its value
    loop: str = ""  # such as "for image in data.images"
    positional: int = 0  # how many of the arguments cannot be given by name
    holds_data: bool = False


@dataclass(frozen=True)
class Convention:
    """How the evaluator is called. How its result is read is a `Reading`."""

    calls: tuple[Call, ...]
    inputs: frozenset[str]  # what it is given beside the boxes, such as crowd or thresholds
    is_class: bool
    is_result_kept: bool  # in the instance's attributes, and not returned
    phrases: tuple[str, ...]  # for people

    @property
    def is_repeated(self) -> bool:
        """Whether it is called once for each threshold or class."""
        return bool({"each threshold", "each class"} & self.inputs)

    @property
    def is_stateful(self) -> bool:
        """Whether the data can be given in batches, between the constructor and the result."""
        first, last = self.calls[0], self.calls[-1]
        is_fed_between = self.is_class and not first.holds_data and not last.holds_data
        return is_fed_between and not self.is_repeated and "whole case" not in self.inputs


@dataclass(frozen=True)
class Reading:
    """How its result is read, and what the probes showed that it has no input for."""

    paths: dict[str, tuple[Any, ...]]  # of each metric
    scale: int = 1
    marks: tuple[str, ...] = ()  # for undefined: "-1" and "NaN"
    classes: tuple[Any, ...] | None = None  # the path of a class's AP, with `Code` for its key
    reads_absent: bool = True  # False: only the classes that have objects are read
    averages_classes: bool = False  # it gives no mean, so the adapter takes that of `classes`
    settings: frozenset[str] = frozenset()  # those that it can be given
    numbered_keys: bool = False  # a recall's key holds its cap
    has_attributes: bool = False  # some of the keys are attributes
    most_classes: int | None = None
    needs_whole_numbers: bool = False
    methods: dict[str, str] = field(default_factory=dict)  # its names for reset and merge


class Code(str):
    """An expression, among the keys of a path."""

    def __repr__(self) -> str:
        return str(self)


class Inferred(NamedTuple):
    source: str  # of the adapter, less the import of their module. Empty if nothing came near.
    sentence: str  # the convention
    problem: str = ""  # why it cannot be trusted

    @property
    def entry(self) -> str:
        """The name that the source defines."""
        return "Metric" if "\nclass Metric:" in self.source else "evaluate"
