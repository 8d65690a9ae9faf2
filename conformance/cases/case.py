"""A case is a question for an evaluator, and the right answer to it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from refmap.dataset import Dataset
from refmap.evaluation import Run, run
from refmap.formats import read
from refmap.formats.shapes import review_shapes
from refmap.protocols import build_protocol
from refmap.settings import Settings, checked_settings

from .features import features_of

Tier = Literal["required", "convention", "robustness"]
TIERS: tuple[Tier, ...] = ("required", "convention", "robustness")

# What an adapter is given, as plain JSON values: protocol, iou_type, settings, ground_truth and
# detections. `settings` always has iou_thresholds and max_detections, and any other only if it
# differs from the protocol's own. Questions are shared, so they are never changed in place.
Question = dict[str, Any]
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
    question: Question
    expected: Answer | None  # None: the input is invalid, and the right reply is a refusal
    title: str = ""
    catches: str = ""  # the mistake that the case exists to catch
    rules: tuple[str, ...] = ()
    working: str = ""  # worked cases only, like `exact`
    exact: dict[str, str] = field(default_factory=dict)  # each metric as a fraction

    @cached_property
    def features(self) -> frozenset[str]:
        return features_of(self.question)


def box_count(question: Question) -> int:
    return len(question["ground_truth"]["annotations"]) + len(question["detections"])


def settings_of(question: Question) -> Settings:
    return checked_settings(question["protocol"], question["iou_type"], **question["settings"])


def dataset_of(question: Question) -> Dataset:
    return read(question["ground_truth"], question["detections"], question["iou_type"], {}).dataset


def answer_of(finished: Run, dataset: Dataset) -> Answer:
    classes = zip(map(int, dataset.classes.ids), finished.by_curve["AP"], strict=True)
    return Answer(finished.metrics, dict(classes))


def reference_answer(question: Question) -> Answer:
    """Raises InputError if the question is invalid.

    Shapes are reviewed, but not what only hints at a misread file: under VOC the whole review
    takes a one-pixel box at the origin for a normalised one, and saved cases can hold such boxes.
    """
    protocol, dataset = build_protocol(settings_of(question)), dataset_of(question)
    review_shapes(dataset, protocol.settings)
    return answer_of(run(protocol, dataset), dataset)


def reference_case(name: str, question: Question, tier: Tier = "required") -> Case:
    """A case whose answer is the reference's."""
    return Case(name, tier, question, reference_answer(question))
