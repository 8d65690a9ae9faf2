"""A drawing of one image's boxes."""

from collections.abc import Sequence
from itertools import repeat

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from ...errors import InputError
from ...plain_text import counted
from ..image import ImageDetection, ImageMatches, ImageObject
from ..layout import shortened, where
from .labels import Label, write_labels
from .writing import BLACK, BLUE, GREEN, GREY, ORANGE

MOST_OBJECT_LABELS = 40
MOST_LABELS = 20  # of detections
COLOURS = {"found": BLACK, "missed": BLUE, "true": GREEN, "false": ORANGE, "ignored": GREY}


def drawing(image: ImageMatches) -> Figure:
    figure = Figure(figsize=(9, 7))
    axes = figure.subplots()
    axes.spines[:].set_visible(False)
    if image.image_size:
        axes.add_patch(Rectangle((0, 0), *image.image_size, color="#f3f3f3", zorder=0))
    records: list[ImageObject | ImageDetection] = [*image.objects, *image.detections]
    has_room = len(image.objects) <= MOST_OBJECT_LABELS
    texts = [
        f"o{each.object} {shortened(each.class_name, 14)}" * has_room for each in image.objects
    ]
    texts += [detection_label(each) * (n < MOST_LABELS) for n, each in enumerate(image.detections)]
    for record, text, corners in zip(records, texts, image.corners or repeat(None), strict=False):
        draw(axes, record, corners, bool(text))
    axes.set_aspect("equal")
    axes.margins(0.03)
    axes.autoscale_view()
    axes.invert_yaxis()

    counts = [counted(len(image.objects), "object"), counted(len(image.detections), "detection")]
    if len(image.detections) > MOST_LABELS:
        counts[1] += f" (the best {MOST_LABELS} labelled)"
    place_in_run = where(image.iou, image.size, image.confidence)
    axes.set_title(f"image {shortened(image.image, 50)}\n{', '.join([place_in_run, *counts])}")
    drawn: dict[str, Artist] = {}
    for patch, kind in zip(*axes.get_legend_handles_labels(), strict=True):
        drawn.setdefault(kind, patch)
    if drawn:
        figure.legend(drawn.values(), drawn.keys(), loc="outside lower center", ncols=3)
    figure.draw_without_rendering()  # labels are placed on the finished layout
    figure.set_layout_engine("none")
    labels = [
        Label(text, box_of(each), COLOURS[each.outcome], isinstance(each, ImageObject))
        for each, text in zip(records, texts, strict=True)
        if text
    ]
    write_labels(axes, labels)
    return figure


def detection_label(found: ImageDetection) -> str:
    text = f"d{found.detection} {shortened(found.class_name, 14)} {found.score:.3g}"
    return text if found.other_class is None else f"{text}, on {shortened(found.other_class, 14)}"


def box_of(record: ImageObject | ImageDetection) -> tuple[float, float, float, float]:
    x, y, width, height = record.x, record.y, record.width, record.height
    if x is None or y is None or width is None or height is None:
        raise InputError("there are no boxes to draw: overlaps were given in their place")
    return x, y, width, height


def draw(
    axes: Axes,
    record: ImageObject | ImageDetection,
    corners: Sequence[Sequence[float]] | None,
    has_label: bool,
) -> None:
    """An object is solid, and a detection is dashed."""
    x, y, width, height = box_of(record)
    is_object, colour = isinstance(record, ImageObject), COLOURS[record.outcome]
    is_faint = not has_label and record.outcome in ("false", "ignored")
    axes.add_patch(
        Polygon(
            corners or [(x, y), (x + width, y), (x + width, y + height), (x, y + height)],
            fill=False,
            edgecolor=colour,
            linestyle="-" if is_object else "--",
            linewidth=0.6 if is_faint else 1.5,
            alpha=0.25 if is_faint else 1,
            zorder=1 if is_faint else 2 if record.outcome == "false" else 2.5,
            label=f"{record.outcome} {'object' if is_object else 'detection'}",
        )
    )
