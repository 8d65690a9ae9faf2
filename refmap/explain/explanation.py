"""What `Result.explain` gives."""

from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from ..dataset import Identifier
from ..errors import InputError
from ..result import Evaluation
from .confidence import OperatingPoint, operating_point
from .dropped import Dropped, dropped
from .focus import Focus, focus_on, index_of
from .image import ImageMatches, image_matches
from .layout import over
from .overview import (
    ClassSummary,
    ProtocolScore,
    TieReport,
    class_summaries,
    side_by_side,
    tie_report,
)
from .per_image import PerImageReport, per_image_report
from .ranked import RankedTable, ranked_tables


@dataclass(frozen=True, eq=False)
class Explanation:
    """Views of one result. Classes and images are given by name or by id."""

    result: Evaluation
    iou: float | None = None
    size: str | None = None

    def at(self, iou: float | None = None, size: str | None = None) -> "Explanation":
        """Look at another of the run's IoU thresholds (by default 0.5) or size ranges (all)."""
        moved = replace(self, iou=self.iou if iou is None else iou, size=size or self.size)
        focus_on(moved.result, moved.iou, moved.size)  # refuse now, not on first use
        return moved

    @property
    def focus(self) -> Focus:
        return focus_on(self.result, self.iou, self.size)

    def class_index(self, class_name: Identifier | None) -> int | None:
        classes = self.result.inputs.dataset.classes
        if class_name is None:
            return None
        return index_of(class_name, classes.names, classes.ids, "class")

    def classes(self) -> tuple[ClassSummary, ...]:
        """Each class's counts and AP."""
        return class_summaries(self.result, self.focus)

    def ranked(self, class_name: Identifier | None = None, limit: int | None = None) -> RankedTable:
        """A class's detections, best first, and its terms. A lone class need not be named."""
        if class_name is None and len(self.result.classes) != 1:
            raise InputError(f"the data has {len(self.result.classes)} classes: name one")
        if limit is not None and limit < 0:
            raise InputError(f"the limit on rows must be 0 or more, not {limit}")
        return ranked_tables(self.focus, [self.class_index(class_name) or 0], limit)[0]

    def all_ranked(self) -> tuple[RankedTable, ...]:
        """The whole table of every class."""
        return tuple(ranked_tables(self.focus, range(len(self.result.classes)), limit=None))

    def image(
        self,
        image: Identifier,
        class_name: Identifier | None = None,
        confidence: float | None = None,
    ) -> ImageMatches:
        """An image's matches and overlaps, optionally of one class or from a score up."""
        images = self.result.inputs.dataset.images
        index = index_of(image, images.names, images.ids, "image")
        return image_matches(self.focus, index, self.class_index(class_name), confidence)

    def dropped(
        self, image: Identifier | None = None, class_name: Identifier | None = None
    ) -> tuple[Dropped, ...]:
        """What LVIS or Open Images took out before ranking, optionally of one image or class."""
        images = self.result.inputs.dataset.images
        index = None if image is None else index_of(image, images.names, images.ids, "image")
        return dropped(self.result, index, self.class_index(class_name))

    def at_confidence(
        self, confidence: float, class_name: Identifier | None = None
    ) -> OperatingPoint:
        """Precision, recall and F1 of the detections that score at least this."""
        return operating_point(self.focus, self.class_index(class_name), confidence)

    def best_f1(self, class_name: Identifier | None = None) -> OperatingPoint:
        """The same, at the confidence threshold with the best F1."""
        return operating_point(self.focus, self.class_index(class_name), confidence=None)

    def per_image(self, confidence: float | None = None) -> PerImageReport:
        """Each image scored alone with its classes pooled, worst first. This is not mAP."""
        return per_image_report(self.focus, confidence)

    def ties(self, only_ap: bool = False) -> TieReport:
        """Bounds on each metric, and each class's AP, over all orders of tied scores."""
        return tie_report(self.result, only_ap)

    def side_by_side(self) -> tuple[ProtocolScore, ...]:
        """The same data under each protocol that can score it."""
        return side_by_side(self.result)

    def plot(
        self,
        path: str | PathLike[str],
        class_name: Identifier | None = None,
        image: Identifier | None = None,
        confidence: float | None = None,
    ) -> None:
        """Write a .png or .svg: an image's boxes, else a class's curve, else AP by class."""
        from .figures import boxes, charts, writing

        if image is not None:
            draw = partial(boxes.drawing, self.image(image, class_name, confidence))
        elif class_name is not None:
            draw = partial(charts.curve, self.ranked(class_name))
        else:
            caption = self.result.signature + (f" | size {self.size}" if self.size else "")
            which = over(self.focus.protocol.thresholds, self.focus.size)
            draw = partial(charts.ap_by_class, self.classes(), which, caption)
        writing.write_figure(Path(path), draw)
