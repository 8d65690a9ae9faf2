"""What the caller may say about the inputs, where their formats leave it open."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple, TypedDict

from ..errors import InputError
from ..geometry.record import IouType
from ..settings import one_of
from .hashes import Seen
from .table import brief, identifier

PathText = str | PathLike[str]

PLAIN_LAYOUTS = ("xyxy", "xywh", "cxcywh", "yxyx")
TOOLS = {"yolo": "cxcywh", "voc-results": "xyxy"}  # these also say how text rows are arranged
LAYOUTS = (*PLAIN_LAYOUTS, *(f"normalised-{layout}" for layout in PLAIN_LAYOUTS), *TOOLS)
CONFIDENCE_COLUMNS = ("first", "last")  # before the box, or after it
# Clockwise is as seen in the image, where y points down.
ANGLES = (
    "radians-clockwise",
    "degrees-clockwise",
    "radians-anticlockwise",
    "degrees-anticlockwise",
)
IMAGES_BY = ("id", "name")
IGNORABLE = ("classes", "images")
SWAPPED = "if the two inputs are swapped, give the ground truth first"


class ReadOptions(TypedDict, total=False):
    """Keyword arguments of refmap.evaluate. None is the same as leaving one out."""

    gt_layout: str | None
    dt_layout: str | None
    confidence: str | None
    angles: str | None
    class_names: PathText | Sequence[str] | Mapping[int, str] | None
    class_offset: int | None
    class_map: str | Mapping[int | str, int | str] | None
    class_agnostic: bool | None
    image_sizes: PathText | Sequence[float] | Mapping[Any, Any] | None
    image_set: PathText | None
    image_labels: PathText | None
    hierarchy: PathText | Mapping[str, Any] | None
    images_by: str | None
    ignore_unknown: str | Iterable[str] | None
    classes: str | Iterable[int | str] | None
    images: str | Iterable[int | str] | None
    as_given: bool | None


class Side(NamedTuple):
    """What a reader needs to know about the one input that it reads."""

    is_detections: bool
    iou_type: IouType
    layout: str | None
    confidence: str | None
    angles: str | None
    needs_classes: bool
    is_as_given: bool  # what the data merely suggests is not refused
    seen: Seen  # the files read so far

    @property
    def name(self) -> str:
        return "detections" if self.is_detections else "ground truth"

    @property
    def has_given_overlaps(self) -> bool:
        return not (self.iou_type.scores_boxes or self.iou_type.shapes)

    @property
    def shape_key(self) -> str | None:
        """Where a COCO record keeps what is scored, if that is not its box."""
        return self.iou_type.shapes.keys[0] if self.iou_type.shapes else None

    @property
    def layout_option(self) -> str:
        return option("dt_layout" if self.is_detections else "gt_layout")

    def named_layout(self, source: str) -> str:
        if self.layout is None:
            raise InputError(
                f"{source} does not say what a box's four numbers are: set {self.layout_option} "
                f"to one of {', '.join(LAYOUTS)}"
            )
        return self.layout

    def layout_that_fits(self, stated: str, source: str) -> str:
        """The input states its layout, so the caller may add only that it is normalised."""
        if self.layout and plain_layout(self.layout) != stated:
            raise InputError(
                f"{source} names its boxes as {stated}, not {self.layout}: "
                f"leave out {self.layout_option}"
            )
        return self.layout or stated


def plain_layout(layout: str) -> str:
    return TOOLS.get(layout) or layout.removeprefix("normalised-")


def option(name: str) -> str:
    """For messages, which are read at the command line and in Python."""
    return f"--{name.replace('_', '-')} ({name}=)"


def chosen(value: object, allowed: Sequence[str], name: str) -> str | None:
    if value is None:
        return None
    return one_of(
        str(identifier(value) or brief(value)).lower().replace("normalized", "normalised"),
        allowed,
        name,
    )


def sides(options: ReadOptions, iou_type: IouType) -> tuple[Side, Side]:
    for name in options.keys() - ReadOptions.__optional_keys__:
        raise TypeError(f"evaluate() got an unexpected keyword argument {name!r}")
    confidence = chosen(options.get("confidence"), CONFIDENCE_COLUMNS, "confidence")
    angles = chosen(options.get("angles"), ANGLES, "angles")
    if angles and not iou_type.is_oriented:
        raise InputError(f"{option('angles')} needs {option('iou_type')} to be obb")
    shared = confidence, angles, not is_set(options, "class_agnostic"), is_set(options, "as_given")
    return (
        Side(False, iou_type, chosen(options.get("gt_layout"), LAYOUTS, "gt_layout"), *shared, {}),
        Side(True, iou_type, chosen(options.get("dt_layout"), LAYOUTS, "dt_layout"), *shared, {}),
    )


def is_set(options: ReadOptions, name: str) -> bool:
    given = options.get(name)
    if given is not None and not isinstance(given, bool):
        raise InputError(f"{option(name)} must be True or False, not {brief(given)}")
    return bool(given)


def no_class(where: str) -> InputError:
    return InputError(
        f"{where} has no class: give each record one, or to score without classes, add "
        f"{option('class_agnostic')}"
    )


def items(given: Any) -> list[Any]:
    """From text such as "cat,dog", from a collection, or from one value."""
    if isinstance(given, str):
        return [part.strip() for part in given.split(",") if part.strip()]
    if hasattr(given, "tolist"):
        given = given.tolist()
    return list(given) if isinstance(given, Iterable) else [given]


def ignored_unknowns(options: ReadOptions) -> list[str]:
    given = options.get("ignore_unknown")
    if given is None:
        return []
    return sorted({one_of(identifier(each), IGNORABLE, "ignore_unknown") for each in items(given)})
