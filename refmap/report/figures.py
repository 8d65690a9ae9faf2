"""The report's plots, each drawn at the width of a paper's column."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..explain.figures.writing import BLACK, BLUE, GREEN, GREY, ORANGE, figure_bytes
from ..explain.layout import shortened
from .errors import KINDS
from .record import Findings, Model
from .sentences import label, points
from .tables import class_label, kept

COLUMN = 3.3  # inches
SMALL_TYPE = {"font.size": 8, "axes.titlesize": 8, "legend.fontsize": 7.5, "savefig.dpi": 300}
COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", BLACK)
DASHES = ("-", "--", "-.", ":")  # so that lines can be told apart in grey too
MOST_CLASSES = 12  # in the confusion matrix


class Plot(NamedTuple):
    name: str
    caption: str
    draw: Callable[[], Figure]


def rendered(plot: Plot, kind: str) -> bytes:
    return figure_bytes(plot.draw, kind, SMALL_TYPE)


def plots(findings: Findings) -> Iterator[Plot]:
    where = f"{findings.overlap_name} {findings.models[0].errors.iou:g}"
    models = findings.models
    caption = f"Precision against recall at {where}, as a mean over the classes"
    yield Plot("precision-recall", caption, partial(precision_recall, models, where))
    caption = f"F1 against confidence at {where}, with the classes pooled. A dot marks the best."
    yield Plot("f1", caption, partial(f1, models, where))
    if models[0].intervals.get("AP"):
        yield Plot("intervals", "AP with 95 % intervals", partial(intervals, findings))
    caption = f"The points of AP at {where} that each kind of error costs"
    yield Plot("errors", caption, partial(errors, models, where))
    for number, model in enumerate(models, start=1):
        caption = (
            f"Confusion matrix of {model.name}. Shade is the share of the row. Of many classes, "
            "those least confused are pooled as (other), whose own cell includes their mistakes."
        )
        yield Plot(f"confusion-{number}", caption, partial(confusion, model, where))


def styled(models: list[Model]) -> Iterator[tuple[Model, dict[str, Any]]]:
    for model, colour, dashes in zip(models, cycle(COLOURS), cycle(DASHES), strict=False):
        yield model, {"color": colour, "linestyle": dashes, "linewidth": 1.3}


def with_legend(figure: Figure, handles: list[Any], models: list[Model]) -> Figure:
    """Names are passed by hand, since matplotlib would hide one that starts with _."""
    names = [shortened(model.name, 44) for model in models]
    columns = 2 if max(map(len, names)) <= 18 else 1
    figure.legend(
        handles, [f" {name}" for name in names], loc="outside lower center", ncols=columns
    )
    figure.set_figheight(figure.get_figheight() + 0.16 * -(-len(names) // columns))
    return figure


def new_axes(height: float, **labels: Any) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(COLUMN, height))
    axes = figure.subplots()
    axes.set(**labels)
    return figure, axes


def precision_recall(models: list[Model], where: str) -> Figure:
    figure, axes = new_axes(2.5, xlabel="recall", ylabel=f"precision at {where}")
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    axes.grid()
    lines = [axes.plot(m.curves.recall, m.curves.precision, **s)[0] for m, s in styled(models)]
    return with_legend(figure, lines, models)


def f1(models: list[Model], where: str) -> Figure:
    figure, axes = new_axes(2.5, xlabel="confidence", ylabel=f"F1 at {where}", ylim=(0, 1.02))
    axes.grid()
    lines = []
    for model, style in styled(models):
        confidences, values = model.curves.confidence, model.curves.f1
        lines += axes.plot(confidences, values, **style)
        if values:
            best = max(zip(values, confidences, strict=True))
            axes.plot(best[1], best[0], "o", color=style["color"], markersize=4)
    return with_legend(figure, lines, models)


def intervals(findings: Findings) -> Figure:
    """The differences have a panel of their own, since two intervals that overlap say little."""
    panels = [[(each.name, each) for each in findings.models]]
    later: list[Any] = [(label(each), each) for each in findings.differences]
    panels += [later] if later else []
    figure = Figure(figsize=(COLUMN, sum(0.5 + 0.36 * len(rows) for rows in panels)))
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=list(map(len, panels)))
    for axes, rows in zip(grid[:, 0], panels, strict=True):
        is_difference = rows is later
        for row, (name, numbers) in enumerate(rows):
            value, ends = numbers.metrics["AP"], numbers.intervals["AP"]
            if value is not None and ends is not None:
                colour = COLOURS[(row + is_difference) % len(COLOURS)]
                axes.plot([100 * end for end in ends], [row, row], "|-", color=colour)
                axes.plot(100 * value, row, "o", color=colour, markersize=4)
                text = f"{shortened(name, 40)}: {points(value, 2, '+' * is_difference)}"
                backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
                axes.text(0, row - 0.25, text, transform=axes.get_yaxis_transform(), bbox=backing)
        axes.set(yticks=[], ylim=(len(rows) - 0.6, -0.7))
        axes.set_xlabel("difference in AP, in points" if is_difference else "AP, in points")
        axes.spines["left"].set_visible(False)
        if is_difference:
            axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    return figure


def errors(models: list[Model], where: str) -> Figure:
    height = 0.7 + len(KINDS) * (0.08 + 0.12 * len(models))
    figure, axes = new_axes(height, xlabel=f"points of AP lost at {where}")
    thickness, bars = 0.8 / len(models), []
    for number, (model, style) in enumerate(styled(models)):
        costs = [model.errors.kinds[kind].cost for kind in KINDS]
        places = np.arange(len(KINDS)) - 0.4 + (number + 0.5) * thickness
        widths = [100 * (cost or 0) for cost in costs]
        bars.append(axes.barh(places, widths, thickness, color=style["color"]))
        axes.bar_label(bars[-1], [points(cost, 1) for cost in costs], padding=2, fontsize=7)
    axes.set_yticks(range(len(KINDS)), list(KINDS))
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlim(left=0)
    return with_legend(figure, bars, models)


def confusion(model: Model, where: str) -> Figure:
    """Of many classes it shows those most confused with another, and pools the rest."""
    cells = model.confusion.cells
    names = [n for c in cells for n in (c.object_class, c.detected_class) if n is not None]
    mistakes: dict[str, tuple[int, int]] = dict.fromkeys(names, (0, 0))
    for cell in cells:
        pair = [name for name in {cell.object_class, cell.detected_class} if name is not None]
        for name in pair:
            between, total = mistakes[name]
            mistakes[name] = between + cell.count * (len(pair) == 2), total + cell.count
    shown = sorted(sorted(mistakes, key=mistakes.__getitem__, reverse=True)[:MOST_CLASSES])
    labels = [shortened(name, 13) for name in shown]
    labels += ["(other)"] * (len(mistakes) > len(shown)) + [class_label(None)]
    place: dict[str | None, int] = {name: at for at, name in enumerate(shown)}
    place[None] = len(labels) - 1
    counts: Counter[tuple[int, int]] = Counter()
    for cell in cells:
        row, column = (place.get(n, len(shown)) for n in (cell.object_class, cell.detected_class))
        counts[row, column] += cell.count

    matrix = np.array([[counts[r, c] for c in range(len(labels))] for r in range(len(labels))])
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    figure, axes = new_axes(COLUMN + 0.2, xlabel="detected as", ylabel="object")
    figure.suptitle(f"{shortened(model.name, 44)}\n{where}, {kept(model.confusion)}", fontsize=8)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="#eeeeee", linewidth=0.3)
    centres, size = np.arange(len(labels)) + 0.5, 7.5 if len(labels) <= 8 else 5.5
    axes.set_xticks(centres, labels, rotation=90, fontsize=7)
    axes.set_yticks(centres, labels, fontsize=7)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for (row, column), count in counts.items():
        colour = "white" if shares[row, column] > 0.55 else BLACK
        text = str(count) if count < 1000 or len(labels) <= 6 else f"{count / 1000:.0f}k"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=size, color=colour)
    return figure
