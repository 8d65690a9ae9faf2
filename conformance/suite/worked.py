"""Loads the worked cases, whose answers come from the specification and never from refmap."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import msgspec

from refmap.protocols import PROTOCOLS

from ..cases.case import Answer, Case, Row, Tier
from ..cases.inputs import make_input
from ..cases.labels import LABEL_KEYS, with_frequencies
from ..cases.rules import rules_under
from .borrowed import borrowed, lender_of

Number = int | float  # whole numbers stay whole, for evaluators that need them so


class WrittenRow(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An object or a detection, or with `copies` a run of them."""

    image: int = 1
    category: int = msgspec.field(default=1, name="class")
    box: list[Number] | None = None
    score: Number | None = None
    id: int | None = None
    area: Number | None = None
    crowd: bool = False
    difficult: bool = False
    ignore: bool = False
    corners: list[Number] | None = None
    segmentation: list[list[Number]] | dict[str, Any] | None = None
    keypoints: list[Number] | None = None
    copies: int = 1
    shift: tuple[Number, Number] = (0, 0)
    score_step: Number = 0


class WrittenCase(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format_version: Literal[1]
    title: str
    catches: str
    rules: tuple[str, ...]
    tier: Tier
    working: str
    convention_under: str = ""  # rules: under a protocol that follows one, it is a convention
    objects: list[WrittenRow] = []
    detections: list[WrittenRow] = []
    iou_type: str = "bbox"
    iou_thresholds: list[float] | None = None
    max_detections: list[int] | None = None
    sigmas: list[float] | None = None
    images: list[int] | None = None
    classes: list[int] | None = None
    image_size: tuple[int, int] = (640, 480)
    # Labels, each an image and a class. With none of the three, every class is verified.
    negative: list[tuple[int, int]] | None = None
    positive: list[tuple[int, int]] | None = None
    not_exhaustive: list[tuple[int, int]] | None = None
    frequencies: dict[int, Literal["r", "c", "f"]] = {}
    invalid: bool = False
    valid_under: str = ""  # rules: a protocol that follows one does not refuse it
    answers: dict[str, dict[str, str | dict[int, str]]] = {}

    def applies_to(self, protocol: str) -> bool:
        if self.invalid:
            record = PROTOCOLS[protocol]
            return self.iou_type in record.defaults and not record.follows(self.valid_under)
        return protocol in self.answers


def read_written_case(path: Path) -> WrittenCase:
    return msgspec.toml.decode(path.read_bytes(), type=WrittenCase)


@cache
def written_cases() -> dict[str, WrittenCase]:
    """Every file, by its name: topic/stem."""
    folder = Path(str(files("refmap_fixtures"))) / "cases"
    paths = {f"{path.parent.name}/{path.stem}": path for path in folder.glob("*/*.toml")}
    return {name: read_written_case(paths[name]) for name in sorted(paths)}


@cache
def worked_cases(protocol: str, iou_type: str = "bbox") -> tuple[Case, ...]:
    return (*borrowed_cases(protocol, iou_type), *own_cases(protocol, iou_type))


def own_cases(protocol: str, iou_type: str) -> list[Case]:
    return [
        worked_case(name, written, protocol)
        for name, written in written_cases().items()
        if written.iou_type == iou_type and written.applies_to(protocol)
    ]


def borrowed_cases(protocol: str, iou_type: str) -> list[Case]:
    lender = lender_of(protocol, iou_type)
    lent = (borrowed(case, protocol, iou_type) for case in worked_cases(*lender)) if lender else ()
    return list(filter(None, lent))


def worked_case(name: str, written: WrittenCase, protocol: str) -> Case:
    places = (written.negative, written.positive, written.not_exhaustive)
    labels = {key: each for key, each in zip(LABEL_KEYS, places, strict=True) if each is not None}
    case_input = make_input(
        protocol,
        written.iou_type,
        [row for each in written.objects for row in copies(each)],
        [row for each in written.detections for row in copies(each)],
        images=written.images,
        classes=written.classes,
        image_size=written.image_size,
        labels=labels or None,
        iou_thresholds=written.iou_thresholds,
        max_detections=written.max_detections,
        sigmas=written.sigmas,
    )
    answer = written.answers.get(protocol, {})
    exact = {metric: text for metric, text in answer.items() if isinstance(text, str)}
    classes = next((each for each in answer.values() if isinstance(each, dict)), {})
    expected = Answer(
        {metric: value_of(text) for metric, text in exact.items()},
        {category: value_of(text) for category, text in classes.items()},
    )
    return Case(
        name,
        "convention" if PROTOCOLS[protocol].follows(written.convention_under) else written.tier,
        with_frequencies(case_input, written.frequencies),
        expected=None if written.invalid else expected,
        title=written.title,
        catches=written.catches,
        rules=rules_under(protocol, written.rules),
        working=written.working.strip(),
        exact=exact,
    )


def value_of(text: str) -> float | None:
    return None if text == "undefined" else float(Fraction(text))


def copies(row: WrittenRow) -> Iterator[Row]:
    for copy in range(row.copies):
        across, down = (copy * step for step in row.shift)
        score = row.score
        if copy and score is not None:
            score = round(score + copy * row.score_step, 10)
        values = {
            "id": None if row.id is None else row.id + copy,
            "image_id": row.image,
            "category_id": row.category,
            "bbox": row.box and [row.box[0] + across, row.box[1] + down, *row.box[2:]],
            "score": score,
            "area": row.area,
            "iscrowd": 1 if row.crowd else None,
            "difficult": 1 if row.difficult else None,
            "ignore": 1 if row.ignore else None,
            "poly": row.corners,
            "segmentation": row.segmentation,
            "keypoints": row.keypoints,
        }
        yield {key: value for key, value in values.items() if value is not None}
