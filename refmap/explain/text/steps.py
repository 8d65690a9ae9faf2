"""The ranked table and an image's matches, for a terminal."""

from statistics import fmean

from ...plain_text import counted, decimal
from ..image import ImageMatches
from ..layout import left_out, prose, screen_width, shortened, table, where
from ..outcomes import DetectionOutcome
from ..ranked import RankedRow, RankedTable, Term

VERDICT_HEADER = ("score", "best", "IoU", "<outcome")


def label(letter: str, number: int | None) -> str | None:
    return None if number is None else f"{letter}{number}"


def overlap_text(overlap: float, threshold: float) -> str:
    """Four places, or as many as it takes not to round across the threshold."""
    text = f"{overlap:.4f}"
    return text if (float(text) >= threshold) == (overlap >= threshold) else repr(overlap)


def verdict_cells(detection: DetectionOutcome, threshold: float) -> tuple[object, ...]:
    outcome = "true" if detection.outcome == "true" else f"{detection.outcome}: {detection.reason}"
    if detection.other_class is not None:
        outcome += f", on {shortened(detection.other_class, 12)}"
    if detection.matched_object not in (None, detection.best_object):
        outcome += f" (o{detection.matched_object})"
    overlap = None if detection.best_object is None else overlap_text(detection.best_iou, threshold)
    return f"{detection.score:.6g}", label("o", detection.best_object), overlap, outcome


def ranked_lines(ranked: RankedTable, limit: int | None) -> list[str]:
    def cells(row: RankedRow) -> tuple[object, ...]:
        precision = None if row.precision is None else f"{row.true_so_far}/{row.rank}"
        recall = None if row.recall is None else f"{row.true_so_far}/{ranked.object_count}"
        return row.rank, row.image, *verdict_cells(row, ranked.iou), precision, recall

    lines = prose(
        f"Class {shortened(ranked.class_name, 40)} at {where(ranked.iou, ranked.size)}: "
        f"{counted(ranked.object_count, 'object')} to find, "
        f"{counted(ranked.detection_count, 'detection')}"
    )
    if ranked.rows:
        header = "rank", "~image", *VERDICT_HEADER, "precision", "recall"
        lines += table(header, map(cells, ranked.rows[:limit]))
    return [*lines, *left_out(ranked.detection_count, limit), "", *term_lines(ranked, limit)]


def term_cells(term: Term) -> tuple[str, ...]:
    ends = dict.fromkeys(f"{end:.4g}" for end in (term.recall_from, term.recall_to))
    height = term.exact_height or decimal(term.height)
    return " to ".join(ends), f"{term.count}/{term.divisor} * {height}", decimal(term.value)


def term_lines(ranked: RankedTable, limit: int | None) -> list[str]:
    if ranked.average_precision is None:
        return ["AP is undefined: no object counts. The class stays out of the mean."]
    rows = [term_cells(term) for term in ranked.terms[:limit]]
    if rest := ranked.terms[len(rows) :]:
        value = sum(term.value for term in rest)
        rows.append(("...", counted(len(rest), "more term"), decimal(value)))
    rows.append(("AP", f"at IoU {ranked.iou:g}", decimal(ranked.average_precision)))
    lines = table(("<recall", f"<{ranked.interpolation} term", "value"), rows)
    if len(ranked.by_threshold) > 1:
        values = [each.average_precision for each in ranked.by_threshold]
        listed = ", ".join(
            f"{each.iou:g}={each.average_precision:.4f}" for each in ranked.by_threshold
        )
        lines += prose(f"The class's AP is {decimal(fmean(values))}, the mean over IoU {listed}")
    return lines


def image_lines(image: ImageMatches, limit: int | None) -> list[str]:
    lines = prose(
        f"Image {shortened(image.image, 70)} at {where(image.iou, image.size, image.confidence)}: "
        f"{counted(len(image.objects), 'object')}, {counted(len(image.detections), 'detection')}"
    )
    objects = [
        (
            label("o", each.object),
            each.class_name,
            label("d", each.matched_detection),
            f"{each.outcome}: {each.reason}" if each.reason else each.outcome,
        )
        for each in image.objects[:limit]
    ]
    detections = [
        (
            label("d", each.detection),
            each.class_name,
            label("o", each.matched_object),
            *verdict_cells(each, image.iou),
        )
        for each in image.detections[:limit]
    ]
    if objects:
        lines += table(("<object", "~class", "match", "<outcome"), objects)
        lines += left_out(len(image.objects), limit, "object")
    if detections:
        lines += ["", *table(("<detection", "~class", "match", *VERDICT_HEADER), detections)]
        lines += left_out(len(image.detections), limit, "detection")
    return lines + (matrix_lines(image, limit) if objects and detections else [])


def matrix_lines(image: ImageMatches, limit: int | None) -> list[str]:
    """In as many blocks of columns as the screen needs."""
    names = [f"o{each.object}" for each in image.objects[:limit]]
    labels = [f"d{each.detection}" for each in image.detections[:limit]]
    room = min(screen_width(), 120) - max(map(len, labels))
    across = max(room // (2 + max(6, *map(len, names))), 1)
    lines = ["", "Overlaps of the rows above, whatever their classes (. is none):"]
    for start in range(0, len(names), across):
        block = slice(start, min(start + across, len(names)))
        rows = [
            (name, *(overlap_text(each, image.iou) if each else "." for each in overlaps[block]))
            for name, overlaps in zip(labels, image.overlaps, strict=False)
        ]
        lines += [""] * bool(start) + table(("<", *names[block]), rows)
    return lines
