"""The precision-recall curve, and AP by class."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...engine.curves import RECALL_POINTS, envelope
from ...plain_text import counted, decimal
from ..layout import shortened, where
from ..overview import ClassSummary
from ..ranked import RankedTable
from .writing import BLACK, BLUE, GREY, ORANGE

MOST_BARS = 100
BARS_AT_EACH_END = 20
MOST_MARKERS = 200


def curve(table: RankedTable) -> Figure:
    figure = Figure(figsize=(7, 5.2))
    axes = figure.subplots()
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.03, 1.03), xlabel="recall", ylabel="precision")
    axes.grid()
    axes.set_title(
        f"{shortened(table.class_name, 30)}: AP at {where(table.iou, table.size)} "
        f"is {decimal(table.average_precision)}\n{table.interpolation}, "
        f"{counted(table.object_count, 'object')}, {counted(table.detection_count, 'detection')}"
    )
    points = [(row.recall, row.precision) for row in table.rows if row.recall is not None]
    if not points:
        say(axes, "no detection counts" if table.object_count else "no object counts")
        return figure

    recall, precision = np.array(points).T
    marker = "." if len(points) <= MOST_MARKERS else ""
    axes.plot(recall, precision, color=GREY, marker=marker, lw=1, label="after each detection")
    # The envelope drops only past the first row of each recall.
    is_first = np.append(True, recall[1:] != recall[:-1])
    heights = envelope(precision[np.newaxis])[0, is_first]
    steps = [0.0, *recall[is_first], 1.0], [heights[0], *heights, 0.0]
    axes.step(*steps, color=BLUE, lw=2, label="envelope")
    if (samples := RECALL_POINTS.get(table.interpolation)) is not None:
        sampled = [term.height for term in table.terms for _ in range(term.count)]
        sampled += [0.0] * (len(samples) - len(sampled))
        label, size = f"{len(samples)} sample points", 7 if len(samples) < 20 else 3
        axes.plot(samples, sampled, "o", color=ORANGE, markersize=size, label=label)
    elif table.interpolation == "all-point":
        axes.fill_between(*steps, step="pre", color=BLUE, alpha=0.15, lw=0, label="area = AP")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def say(axes: Axes, message: str) -> None:
    axes.text(0.5, 0.5, message, transform=axes.transAxes, ha="center", color=GREY)


def ap_by_class(classes: Sequence[ClassSummary], which: str, caption: str) -> Figure:
    scored = [
        (each.average_precision, each.class_name)
        for each in classes
        if each.average_precision is not None
    ]
    scored.sort(key=lambda pair: -pair[0])
    mean = fmean(value for value, _ in scored) if scored else None
    if len(scored) <= MOST_BARS:
        figure = Figure(figsize=(8, 1.8 + 0.19 * max(len(scored), 3)))
        bars(figure.subplots(), scored, mean)
    else:
        figure = Figure(figsize=(11, 8))
        panels = figure.subplot_mosaic("aa;hl", height_ratios=(1, 2))
        profile(panels["a"], [value for value, _ in scored], mean)
        bars(panels["h"], scored[:BARS_AT_EACH_END], mean)
        bars(panels["l"], scored[-BARS_AT_EACH_END:], mean)
        panels["h"].set_title(f"highest {BARS_AT_EACH_END}")
        panels["l"].set_title(f"lowest {BARS_AT_EACH_END}")
    title = f"AP by class, {which}" + (f"\nmean {decimal(mean)} (dashed)" if scored else "")
    if left_out := len(classes) - len(scored):
        title += f"; {left_out:,} with no counted object left out"
    figure.suptitle(title)
    figure.supxlabel(shortened(caption, 120), fontsize=8, color=GREY)
    return figure


def bars(axes: Axes, scored: list[tuple[float, str]], mean: float | None) -> None:
    axes.set(xlim=(0, 1.1), xticks=np.linspace(0, 1, 6), xlabel="AP")
    axes.set_yticks(range(len(scored)), [shortened(name, 32) for _, name in scored], fontsize=8)
    if mean is None:
        say(axes, "no object counts")
        return
    axes.set_ylim(len(scored) - 0.4, -0.6)
    axes.grid(axis="x")
    axes.axvline(mean, color=BLACK, linestyle="--", lw=1)
    drawn = axes.barh(range(len(scored)), [value for value, _ in scored], color=BLUE, height=0.7)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
    axes.bar_label(drawn, fmt="%.3f", padding=3, fontsize=8, bbox=backing)


def profile(axes: Axes, values: list[float], mean: float | None) -> None:
    axes.stairs(values, fill=True, color=BLUE)
    axes.axhline(mean or 0.0, color=BLACK, linestyle="--", lw=1)
    axes.set(xlim=(0, len(values)), ylim=(0, 1), ylabel="AP")
    axes.set_xlabel(f"all {len(values):,} classes, highest first")
