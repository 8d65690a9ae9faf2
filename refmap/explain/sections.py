"""Each view that the command offers: its data, its text and its tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..engine.protocol import Value
from ..errors import InputError
from .confidence import OperatingPoint, operating_point
from .explanation import Explanation
from .image import ImageDetection, ImageObject
from .layout import prose, where
from .overview import ClassSummary, Span
from .per_image import ImageScore
from .ranked import RankedRow, RankedTable, Term
from .text.reports import (
    class_lines,
    f1_lines,
    per_image_lines,
    protocol_lines,
    tie_lines,
    tie_sentence,
)
from .text.steps import image_lines, ranked_lines

FEW_DETECTIONS = 60  # up to this many, the summary has room for the ranked tables


class Views(NamedTuple):
    """Those asked for."""

    image: str | None = None
    f1: bool = False
    at_confidence: float | None = None
    per_image: bool = False
    ties: bool = False
    side_by_side: bool = False


class Export(NamedTuple):
    name: str
    kind: type[Struct]
    records: Callable[[], Sequence[Struct]]  # worked out only if exported


class Section(NamedTuple):
    name: str
    data: object
    lines: list[str]
    tables: tuple[Export, ...] = ()


class Overlap(Struct, frozen=True):
    detection: int
    object: int
    overlap: float


class ProtocolValue(Struct, frozen=True):
    protocol: str
    class_name: str | None  # None: the mean over classes
    metric: str
    value: Value
    refusal: str | None = None


@dataclass(frozen=True)
class Sections:
    explanation: Explanation
    class_name: str | None  # as the data spells it
    limit: int | None  # of rows in any one table, except when exported

    @property
    def place(self) -> str:
        focus = self.explanation.focus
        return where(focus.threshold, focus.size)

    def of(self, views: Views) -> list[Section]:
        chosen = []
        if views.image is not None:
            chosen.append(self.image(views.image, views.at_confidence))
        if views.per_image:
            chosen.append(self.per_image(views.at_confidence))
        if views.at_confidence is not None and not chosen:
            chosen.append(self.f1(views.at_confidence))
        if views.f1:
            chosen.append(self.f1(confidence=None))
        if views.ties:
            chosen.append(self.ties())
        if views.side_by_side:
            chosen.append(self.side_by_side())
        chosen = chosen or (self.summary() if self.class_name is None else [self.ranked()])
        return chosen + self.dropped(views.image)

    def dropped(self, image: str | None) -> list[Section]:
        found = self.explanation.dropped(image, self.class_name)
        sentence = f"Dropped before ranking: {'; '.join(each.words for each in found)}."
        return [Section("dropped", found, prose(sentence))] if found else []

    def summary(self) -> list[Section]:
        classes, ties = self.explanation.classes(), self.explanation.ties(only_ap=True)
        best = self.explanation.best_f1()
        is_small = len(self.explanation.result.inputs.dataset.detections) <= FEW_DETECTIONS
        ranked = self.explanation.all_ranked() if is_small else ()
        ranked = tuple(each for each in ranked if each.object_count or each.detection_count)
        return [
            self.ranked_section(ranked, self.explanation.all_ranked),
            Section(
                "classes",
                classes,
                class_lines(classes, self.place, self.limit),
                (Export("classes", ClassSummary, lambda: classes),),
            ),
            Section("f1", [best], f1_lines([best], f"Best F1 at {self.place}", None)),
            Section("ties", ties, tie_sentence(ties)),
        ]

    def ranked(self) -> Section:
        shown = self.explanation.ranked(self.class_name, self.limit)
        return self.ranked_section([shown], lambda: [self.explanation.ranked(self.class_name)])

    def ranked_section(
        self, shown: Sequence[RankedTable], whole: Callable[[], Sequence[RankedTable]]
    ) -> Section:
        whole = cache(whole)
        lines = [line for each in shown for line in ("", *ranked_lines(each, self.limit))]
        tables = (
            Export("ranked", RankedRow, lambda: [row for each in whole() for row in each.rows]),
            Export("terms", Term, lambda: [term for each in whole() for term in each.terms]),
        )
        return Section("ranked", shown or None, lines[1:], tables)

    def image(self, name: str, confidence: float | None) -> Section:
        image = self.explanation.image(name, self.class_name, confidence)

        def overlaps() -> list[Overlap]:
            return [
                Overlap(found.detection, each.object, overlap)
                for found, row in zip(image.detections, image.overlaps, strict=True)
                for each, overlap in zip(image.objects, row, strict=True)
            ]

        tables = (
            Export("detections", ImageDetection, lambda: image.detections),
            Export("objects", ImageObject, lambda: image.objects),
            Export("overlaps", Overlap, overlaps),
        )
        return Section("image", image, image_lines(image, self.limit), tables)

    def f1(self, confidence: float | None) -> Section:
        focus, chosen = self.explanation.focus, self.explanation.class_index(self.class_name)
        categories = [None, *range(focus.classified.curves.count)] if chosen is None else [chosen]
        points = [operating_point(focus, each, confidence) for each in categories]
        points = points[:1] + [each for each in points[1:] if each.f1 is not None]
        title = "Best F1" if confidence is None else "Precision, recall and F1"
        lines = f1_lines(points, f"{title} at {self.place}", self.limit)
        name = "f1" if confidence is None else "at_confidence"
        return Section(name, points, lines, (Export(name, OperatingPoint, lambda: points),))

    def per_image(self, confidence: float | None) -> Section:
        if self.class_name is not None:
            raise InputError("--per-image pools the classes: narrow it with --classes, not --class")
        report = self.explanation.per_image(confidence)
        lines = per_image_lines(report, self.limit)
        table = Export("per_image", ImageScore, lambda: report.images)
        return Section("per_image", report, lines, (table,))

    def is_shown(self, class_name: str) -> bool:
        return self.class_name in (None, class_name)

    def ties(self) -> Section:
        whole = self.explanation.ties()
        classes = tuple(each for each in whole.classes if self.is_shown(each.name))
        report = replace(whole, classes=classes)
        tables = (
            Export("ties", Span, lambda: report.metrics),
            Export("class_ties", Span, lambda: report.classes),
        )
        return Section("ties", report, tie_lines(report, self.limit), tables)

    def side_by_side(self) -> Section:
        scores = [
            replace(each, classes={n: ap for n, ap in each.classes.items() if self.is_shown(n)})
            for each in self.explanation.side_by_side()
        ]
        values = []
        for each in scores:
            if each.refusal:
                values.append(ProtocolValue(each.protocol, None, "AP", None, each.refusal))
            values += [ProtocolValue(each.protocol, None, *pair) for pair in each.metrics.items()]
            values += [ProtocolValue(each.protocol, n, "AP", ap) for n, ap in each.classes.items()]
        lines = protocol_lines(scores, self.limit)
        table = Export("side_by_side", ProtocolValue, lambda: values)
        return Section("side_by_side", scores, lines, (table,))
