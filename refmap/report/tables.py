"""The report's tables, as cells of text that any writer can lay out."""

from collections.abc import Iterator
from typing import NamedTuple

from ..terminal import printable
from .errors import KINDS
from .record import Confusion, Difference, Findings, Model
from .sentences import label, points, span

MOST_CONFUSIONS = 10
BACKGROUND = "(background)"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    name_columns: int = 1  # they come first, and the rest hold numbers


class Entry(NamedTuple):
    """A model or a difference, as a row or a column."""

    name: str
    numbers: Model | Difference
    sign: str  # "+" if it is shown


def entries(findings: Findings) -> list[Entry]:
    return [
        *(Entry(printable(each.name), each, "") for each in findings.models),
        *(Entry(printable(label(each)), each, "+") for each in findings.differences),
    ]


def metrics_table(findings: Findings, digits: int) -> Table:
    names = list(findings.models[0].metrics)
    rows = [
        [name, *(points(numbers.metrics[each], digits, sign) for each in names)]
        for name, numbers, sign in entries(findings)
    ]
    return Table("Metrics, in points", ["model", *names], rows)


def intervals_table(findings: Findings, digits: int) -> Table:
    names = list(findings.models[0].intervals)

    def cell(entry: Entry, name: str) -> str:
        value, interval = entry.numbers.metrics[name], entry.numbers.intervals[name]
        return f"{points(value, digits, entry.sign)} {span(interval, digits, entry.sign)}"

    rows = [[entry.name, *(cell(entry, name) for name in names)] for entry in entries(findings)]
    return Table("With 95 % intervals", ["model", *names], rows if names else [])


def classes_table(findings: Findings, digits: int) -> Table:
    columns = entries(findings)
    rows = [
        [
            printable(name),
            f"{count:,}",
            *(points(e.numbers.classes.get(name, {}).get("AP"), digits, e.sign) for e in columns),
        ]
        for name, count in findings.object_counts.items()
    ]
    return Table("AP by class, in points", ["class", "objects", *(e.name for e in columns)], rows)


def errors_table(findings: Findings, digits: int) -> Table:
    errors = [model.errors for model in findings.models]
    rows = [
        [kind, *(f"{points(e.kinds[kind].cost, digits)} ({e.kinds[kind].count:,})" for e in errors)]
        for kind in KINDS
    ]
    return Table(
        f"Errors at {findings.overlap_name} {errors[0].iou:g}: the points of AP that each kind "
        "costs (and its count)",
        ["error", *(printable(model.name) for model in findings.models)],
        rows,
    )


def kept(confusion: Confusion) -> str:
    return (
        "any confidence" if confusion.confidence is None else f"confidence {confusion.confidence}"
    )


def confusion_table(findings: Findings, model: Model) -> Table:
    """The matrix is mostly 0, and can have a million cells, so this lists its largest mistakes."""
    mistakes = [cell for cell in model.confusion.cells if cell.object_class != cell.detected_class]
    # Mistakes between two classes come first: the errors' table already counts the others.
    mistakes.sort(key=lambda c: (None in (c.object_class, c.detected_class), -c.count))
    rows = [
        [class_label(cell.object_class), class_label(cell.detected_class), f"{cell.count:,}"]
        for cell in mistakes[:MOST_CONFUSIONS]
    ]
    where = f"{findings.overlap_name} {model.errors.iou:g} and {kept(model.confusion)}"
    title = f"Main confusions of {printable(model.name)}, at {where}"
    return Table(title, ["object", "detected as", "count"], rows, name_columns=2)


def class_label(name: str | None) -> str:
    return BACKGROUND if name is None else printable(name)


def headline_tables(findings: Findings, digits: int) -> Iterator[Table]:
    tables = metrics_table(findings, digits), intervals_table(findings, digits)
    return (table for table in tables if table.rows)


def detail_tables(findings: Findings, digits: int) -> Iterator[Table]:
    confusions = (confusion_table(findings, model) for model in findings.models)
    tables = classes_table(findings, digits), errors_table(findings, digits), *confusions
    return (table for table in tables if table.rows)
