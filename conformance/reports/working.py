"""Why a case's answer is what it is: a few words, and the reference's ranking as a table."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from refmap.engine.evaluation import classify_each_size
from refmap.engine.summary import chosen_thresholds
from refmap.errors import InputError
from refmap.explain.focus import Focus
from refmap.explain.ranked import RankedRow, RankedTable, ranked_tables
from refmap.formats.shapes import review_shapes
from refmap.plain_text import counted
from refmap.protocols import PROTOCOLS, build_protocol

from ..cases.case import CaseInput, dataset_of, iou_type_of, protocol_of, settings_of

MOST_TABLES, MOST_ROWS, LONGEST_RUN = 4, 12, 4
OUTCOMES = {"true": "TP", "false": "FP", "ignored": "ignored"}
PLAIN_REASONS = ("match", "low overlap", "no object")  # the IoU says as much
GAP = ["..."] + [""] * 6
SIDES = "><>><>>"


class Table(NamedTuple):
    caption: str
    rows: list[list[str]]


def note_of(working: str, case_input: CaseInput) -> str:
    """A case's own words, less its arithmetic and whatever it says of other protocols."""
    families = {record.family for record in PROTOCOLS.values()}
    arithmetic = ("By rank", *(f"{family} overlaps" for family in families))
    paragraphs = [each for each in working.split("\n\n") if not each.startswith(arithmetic)]
    note = " ".join(" ".join(paragraphs).split())
    own = protocol_of(case_input).family.split()[0]
    others = {family.split()[0] for family in families} - {own}

    def names(some: set[str], text: str) -> bool:
        return any(re.search(rf"\b({each}\b|{each.lower()}\d)", text) for each in some)

    if not names(others, note):
        return note
    sentences = re.split(r"(?<=\.) ", note)
    return " ".join(each for each in sentences if names({own}, each) and not names(others, each))


def heading_of(case_input: CaseInput) -> list[str]:
    overlap = iou_type_of(case_input).overlap_name
    return ["rank", "", "score", overlap, "TP or FP", "precision", "recall"]


def tables_of(case_input: CaseInput, metric: str) -> list[Table]:
    """One for each class, and each stretch of thresholds with the same outcomes."""
    try:
        protocol, dataset = build_protocol(settings_of(case_input)), dataset_of(case_input)
        review_shapes(dataset, protocol.settings)
    except InputError:  # the case is about input that has no meaning
        return []
    shown = next((each for each in protocol.metrics if each.name == metric), protocol.metrics[0])
    classified = classify_each_size(protocol, dataset)[shown.size]
    ids = classified.matching.dataset.classes.ids
    classes = [index for index, each in enumerate(ids) if metric == f"AP of class {each}"]
    starts, counts = classified.boundaries, classified.object_counts
    classes = classes or [at for at, n in enumerate(counts) if n or starts[at] < starts[at + 1]]
    classes = classes[: MOST_TABLES + 1]
    by_threshold = [
        ranked_tables(Focus(classified, index), classes, None)
        for index in chosen_thresholds(protocol, shown)
    ]
    size = "" if shown.size == protocol.metrics[0].size else f", for the sizes of {metric}"
    overlap = iou_type_of(case_input).overlap_name
    tables = []
    for index, of_class in zip(classes, zip(*by_threshold, strict=True), strict=False):
        for _, alike in groupby(of_class, lambda table: [row.outcome for row in table.rows]):
            first, *rest = alike
            span = f"{first.iou:.9g}" + (f" to {rest[-1].iou:.9g}" if rest else "")
            where = f"Class {ids[index]} at" if len(ids) > 1 else "At"
            caption = f"{where} {overlap} {span}{size}: {result_of(first)}"
            tables.append(Table(caption, list(abridged(first.rows, first.iou))))
    return tables[:MOST_TABLES] + [Table("...", [])] * (len(tables) > MOST_TABLES)


def result_of(table: RankedTable) -> str:
    if table.average_precision is None:
        return "no object to find, so no AP"
    found = "" if table.rows else " and no detection"
    objects = counted(table.object_count, "object")
    return f"{objects} to find{found}, AP {table.average_precision:.6g}"


def abridged(rows: Sequence[RankedRow], threshold: float) -> Iterator[list[str]]:
    """Of a long run with one outcome, only the first and the last."""
    kept: list[RankedRow | None] = []
    for _, alike in groupby(rows, lambda row: (row.outcome, row.reason)):
        run = list(alike)
        kept += [run[0], None, run[-1]] if len(run) > LONGEST_RUN else run
    if len(kept) > MOST_ROWS:
        kept = [*kept[: MOST_ROWS - 2], None, kept[-1]]
    for row, _ in groupby(kept):
        yield cells_of(row, threshold) if row else GAP


def cells_of(row: RankedRow, threshold: float) -> list[str]:
    taken = "" if row.matched_object is None else f" o{row.matched_object + 1}"
    reason = "" if row.reason in PLAIN_REASONS else f" ({row.reason})"
    # An IoU beside the threshold keeps the digits that say on which side it is.
    is_close = 0 < abs(row.best_iou - threshold) < 1e-3
    return [
        str(row.rank or "-"),
        f"d{row.detection + 1}",
        repr(row.score),
        repr(row.best_iou) if is_close else f"{row.best_iou:.3g}",
        OUTCOMES[row.outcome] + taken + reason,
        *("-" if each is None else f"{each:.3g}" for each in (row.precision, row.recall)),
    ]
