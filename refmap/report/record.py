"""What a report holds. Every value is a fraction of 1, and None where it is undefined."""

from msgspec import Struct

from ..engine.protocol import Value

FORMAT_VERSION = 1

Interval = tuple[float, float] | None  # from the 2.5th to the 97.5th percentile


class ErrorKind(Struct, frozen=True):
    count: int
    cost: Value  # the AP that is gained if the errors of this kind alone are fixed


class Errors(Struct, frozen=True):
    iou: float
    ap: Value  # at that IoU: what each cost is added to
    kinds: dict[str, ErrorKind]


class Cell(Struct, frozen=True):
    """None stands for the background: no object, or no detection."""

    object_class: str | None
    detected_class: str | None
    count: int


class Confusion(Struct, frozen=True):
    confidence: float | None  # the lowest score kept; None if all are
    cells: list[Cell]  # those that are not 0


class Curves(Struct, frozen=True):
    recall: list[float]
    precision: list[float]  # the envelope at each recall, as a mean over the classes
    confidence: list[float]
    f1: list[float]  # at each confidence, with the classes pooled


class Model(Struct, frozen=True):
    name: str
    metrics: dict[str, Value]
    intervals: dict[str, Interval]
    classes: dict[str, dict[str, Value]]
    errors: Errors
    confusion: Confusion
    curves: Curves
    warnings: list[str]
    sha256: dict[str, str | None]


class Difference(Struct, frozen=True):
    """A later model less the first."""

    model: str
    baseline: str
    metrics: dict[str, Value]
    intervals: dict[str, Interval]
    is_clear: dict[str, bool]  # of the noise: 0 lies outside the interval
    classes: dict[str, dict[str, Value]]


class Findings(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    models: list[Model]
    differences: list[Difference]
    resamples: int
    seed: int
    image_count: int
    object_counts: dict[str, int]  # the counted objects of each class
    rare_classes: list[str]  # those whose objects are in so few images that intervals suffer
    overlap_name: str  # IoU, or what stands in for it
    signature: str
