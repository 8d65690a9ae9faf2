"""A case is an input for an evaluator, and the right answer to it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from refmap.dataset import Dataset
from refmap.engine.evaluation import Run, run
from refmap.formats import read
from refmap.formats.shapes import review_shapes
from refmap.geometry import iou_type_named
from refmap.geometry.record import IouType
from refmap.protocols import PROTOCOLS, build_protocol, checked_settings
from refmap.protocols.record import ProtocolRecord
from refmap.settings import Settings

from .features import features_of

Tier = Literal["required", "convention", "robustness"]
TIERS: tuple[Tier, ...] = ("required", "convention", "robustness")

# What an adapter is given, as plain JSON values: protocol, iou_type, settings, ground_truth and
# detections. `settings` always has iou_thresholds and max_detections, and any other only if it
# differs from the protocol's own. Inputs are shared, so they are never changed in place.
CaseInput = dict[str, Any]
Row = dict[str, Any]  # an image, a category, an annotation or a detection


@dataclass(frozen=True)
class Answer:
    """None is undefined. An evaluator's answer holds only what it reported, NaN included."""

    metrics: dict[str, float | None]
    classes: dict[int, float | None] = field(default_factory=dict)  # AP by category id


@dataclass(frozen=True, eq=False)
class Case:
    name: str  # topic/name
    tier: Tier
    question: CaseInput
    expected: Answer | None  # None: the input is invalid, and the right reply is a refusal
    title: str = ""
    catches: str = ""  # the mistake that the case exists to catch
    rules: tuple[str, ...] = ()
    working: str = ""  # worked cases only, like `exact`
    exact: dict[str, str] = field(default_factory=dict)  # each metric as a fraction

    @cached_property
    def features(self) -> frozenset[str]:
        return features_of(self.question)


def box_count(case_input: CaseInput) -> int:
    return len(case_input["ground_truth"]["annotations"]) + len(case_input["detections"])


def protocol_of(case_input: CaseInput) -> ProtocolRecord:
    return PROTOCOLS[case_input["protocol"]]


def iou_type_of(case_input: CaseInput) -> IouType:
    return iou_type_named(case_input["iou_type"])


def settings_of(case_input: CaseInput) -> Settings:
    return checked_settings(
        case_input["protocol"], case_input["iou_type"], **case_input["settings"]
    )


def dataset_of(case_input: CaseInput) -> Dataset:
    """Many cases look like misread files on purpose, so they are read as given."""
    sides = case_input["ground_truth"], case_input["detections"]
    return read(*sides, case_input["iou_type"], {"as_given": True}).dataset


def answer_of(finished: Run, dataset: Dataset) -> Answer:
    classes = zip(map(int, dataset.classes.ids), finished.by_curve["AP"], strict=True)
    return Answer(finished.metrics, dict(classes))


def reference_answer(case_input: CaseInput) -> Answer:
    """Raises InputError if the input is invalid.

    Shapes are reviewed, but not what only hints at a misread file: under VOC the whole review
    takes a one-pixel box at the origin for a normalised one, and saved cases can hold such boxes.
    """
    protocol, dataset = build_protocol(settings_of(case_input)), dataset_of(case_input)
    review_shapes(dataset, protocol.settings)
    return answer_of(run(protocol, dataset), dataset)


def reference_case(name: str, case_input: CaseInput, tier: Tier = "required") -> Case:
    """A case whose answer is the reference's."""
    return Case(name, tier, case_input, reference_answer(case_input))
