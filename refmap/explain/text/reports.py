"""The reports that span the whole data set, for a terminal."""

from collections.abc import Sequence

from ...plain_text import counted, decimal
from ..confidence import OperatingPoint
from ..layout import left_out, prose, table, where
from ..overview import ClassSummary, ProtocolScore, Span, TieReport
from ..per_image import PerImageReport


def class_lines(classes: Sequence[ClassSummary], place: str, limit: int | None) -> list[str]:
    in_use = [each for each in classes if each.objects + each.true + each.false + each.ignored]
    in_use.sort(key=lambda each: (each.average_precision is None, each.average_precision))
    rows = [
        (
            each.class_name,
            *(f"{count:,}" for count in (each.objects, each.true, each.false, each.ignored)),
            decimal(each.average_precision),
        )
        for each in in_use[:limit]
    ]
    return [
        f"Classes, lowest AP first, with their outcomes at {place}",
        *table(("~class", "objects", "true", "false", "ignored", "AP"), rows),
        *left_out(len(in_use), limit, "class"),
    ]


def f1_lines(points: Sequence[OperatingPoint], title: str, limit: int | None) -> list[str]:
    rows = [
        (
            "(all)" if each.class_name is None else each.class_name,
            each.confidence,  # with every digit: rounded up, it would drop the last detection
            each.true,
            each.false,
            each.missed,
            *(decimal(value, 4) for value in (each.precision, each.recall, each.f1)),
        )
        for each in points[:limit]
    ]
    header = "~class", "confidence", "true", "false", "missed", "precision", "recall", "F1"
    return [title, *table(header, rows), *left_out(len(points), limit, "class")]


def per_image_lines(report: PerImageReport, limit: int | None) -> list[str]:
    rows = [
        (
            each.image,
            each.objects,
            each.true,
            each.false,
            decimal(each.pooled_ap, 4),
            decimal(each.highest_recall, 4),
            decimal(each.highest_precision, 4),
            decimal(each.highest_overlap, 4),
        )
        for each in report.images[:limit]
    ]
    header = "~image", "objects", "true", "false", "pooled AP", "recall", "precision", "overlap"
    totals = [
        ("highest pooled AP", decimal(report.highest_ap)),
        ("mean pooled AP (not mAP)", decimal(report.mean_ap)),
        ("mean highest recall", decimal(report.mean_highest_recall)),
        ("mean highest precision", decimal(report.mean_highest_precision)),
        ("mean highest overlap", decimal(report.mean_highest_overlap)),
    ]
    return [
        f"Each image at {where(report.iou, report.size, report.confidence)}, worst first",
        *prose(f"{report.note} Recall, precision and overlap are each image's highest."),
        *table(header, rows),
        *left_out(len(report.images), limit, "image"),
        "",
        *table(("<over the images", "value"), totals),
    ]


def span_table(title: str, spans: Sequence[Span]) -> list[str]:
    rows = [(each.name, *map(decimal, (each.lowest, each.value, each.highest))) for each in spans]
    return table((title, "lowest", "reported", "highest"), rows)


def tie_sentence(report: TieReport) -> list[str]:
    if not report.tied_count:
        return ["No two detections of a class share a score, so their order cannot matter."]
    span = report.metrics[0]
    sentence = f"{counted(report.tied_count, 'detection')} share a score within their class."
    if span.value is not None:
        sentence += " Under any order of those ties, AP "
        sentence += f"stays within {decimal(span.lowest)} to {decimal(span.highest)}."
    return prose(sentence)


def tie_lines(report: TieReport, limit: int | None) -> list[str]:
    lines = tie_sentence(report)
    if report.tied_count:
        lines += span_table("<metric", report.metrics)
        classes = [each for each in report.classes if each.value is not None]
        lines += ["", *span_table("~AP of class", classes[:limit])]
        lines += left_out(len(classes), limit, "class")
    return lines


def protocol_lines(scores: Sequence[ProtocolScore], limit: int | None) -> list[str]:
    def cell(values: dict[str, float | None], name: str, absent: str = "-") -> str:
        return decimal(values[name]) if name in values else absent

    names = dict.fromkeys(
        name for each in scores for name, value in each.classes.items() if value is not None
    )
    rows = [("AP", *(cell(each.metrics, "AP", "refused") for each in scores))]
    rows += [
        (f"  {name}", *(cell(each.classes, name) for each in scores))
        for name in list(names)[:limit]
    ]
    if any(each.metrics.get("AP50") is not None for each in scores):
        rows.append(("AP50", *(cell(each.metrics, "AP50") for each in scores)))
    lines = ["The same data under each protocol"]
    lines += table(("~", *(each.protocol for each in scores)), rows)
    lines += left_out(len(names), limit, "class")
    for each in scores:
        lines += prose(f"{each.protocol}: {each.refusal or each.signature}", indent="  ")
        for warning in each.warnings:
            lines += prose(f"  warning: {warning}", indent="    ")
    return lines
