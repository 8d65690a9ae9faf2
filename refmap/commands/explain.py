"""refmap explain: every step behind the number."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from ..api import Result, evaluate
from ..errors import InputError
from ..explain.export import FORMAT_VERSION, write_csv
from ..explain.layout import prose
from ..explain.sections import Export, Section, Sections, Views
from ..plain_text import counted, decimal
from ..terminal import printable
from ..writing import refuse_to_overwrite
from .options import reading_options, setting_options

ROWS = 30
NARROWING = (
    "Look closer with --class NAME (ranked table), --image NAME, --f1, --per-image, --ties or "
    "--side-by-side. --csv FILE.csv writes every row, and --plot FILE.png draws."
)


@click.command()
@click.argument("ground_truth", metavar="GT")
@click.argument("detections", metavar="DT")
@click.option("--class", "class_name", metavar="NAME", help="A class's ranked table and terms.")
@click.option("--image", metavar="NAME", help="An image's matches and overlaps.")
@click.option("--f1", is_flag=True, help="The confidence threshold with the best F1.")
@click.option("--at-confidence", type=float, help="Precision, recall and F1 from this score up.")
@click.option("--per-image", is_flag=True, help="Each image alone, worst first. Not mAP.")
@click.option("--ties", is_flag=True, help="How far other orders of tied scores move each metric.")
@click.option("--side-by-side", is_flag=True, help="The same data under each protocol that fits.")
@click.option("--at-iou", type=float, help="Which of the IoU thresholds to show: 0.5 by default.")
@click.option("--size", metavar="NAME", help="Which size range to show: all, s, m or l.")
@click.option("--rows", type=click.IntRange(min=1), help=f"Rows of a table: {ROWS} by default.")
@click.option("--plot", type=Path, metavar="FILE", help="Draw to a .png or .svg.")
@click.option("--csv", type=Path, help="A .csv file for the first table, or a folder for all.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document, with every digit.")
@setting_options
@reading_options
def command(
    ground_truth: str,
    detections: str,
    class_name: str | None,
    at_iou: float | None,
    size: str | None,
    rows: int | None,
    plot: Path | None,
    csv: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Show every step behind the number for ground truth (GT) and detections (DT).

    With no view chosen this prints a summary. Classes and images go by name or id. --class
    narrows the other views, and --at-confidence narrows --image and --per-image. --plot draws the
    boxes of --image, else the curve of --class, else AP by class.
    """
    views = Views(**{name: options.pop(name) for name in Views._fields})
    result = evaluate(ground_truth, detections, **options)
    explanation = result.explain.at(at_iou, size)
    index = explanation.class_index(class_name)
    name = None if index is None else result.inputs.dataset.classes.names[index]
    limit = rows or (None if as_json else ROWS)
    sections = Sections(explanation, name, limit).of(views)

    exports = list(planned_exports(sections, csv)) if csv else []
    for path in filter(None, [plot, *(path for path, _ in exports)]):
        refuse_to_overwrite(path, [ground_truth, detections, *options.values()])
    notes = []
    if plot:
        explanation.plot(plot, name, views.image, views.at_confidence)
        notes.append(f"wrote {plot}")
    for path, table in exports:
        records = table.records()
        write_csv(path, records, table.kind)
        notes.append(f"wrote {path}: the {table.name} table, {counted(len(records), 'row')}")

    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(document(result, sections)), indent=2))
    else:
        is_summary = name is None and views == Views()
        click.echo("\n".join(report(result, sections, prose(NARROWING) if is_summary else [])))
    for note in notes:
        click.echo(printable(note), err=True)


def planned_exports(sections: list[Section], target: Path) -> Iterator[tuple[Path, Export]]:
    tables = [table for section in sections for table in section.tables]
    if target.suffix.lower() == ".csv":
        yield target, tables[0]
    elif not target.suffix or target.is_dir():
        yield from ((target / f"{table.name}.csv", table) for table in tables)
    else:
        raise InputError(f"cannot export to {target}: name a .csv file or a folder")


def document(result: Result, sections: list[Section]) -> dict[str, object]:
    return {
        "format_version": FORMAT_VERSION,
        "signature": result.signature,
        "metrics": result.metrics,
        "warnings": result.warnings,
        **{section.name: section.data for section in sections},
    }


def report(result: Result, sections: list[Section], advice: list[str]) -> Iterator[str]:
    reason = f": {result.undefined['AP']}" if "AP" in result.undefined else ""
    yield from prose(f"AP {decimal(result.metrics['AP'])}{reason} ({result.signature})")
    for warning in result.warnings:
        yield from prose(f"warning: {warning}", indent="  ")
    for lines in filter(None, [*(section.lines for section in sections), advice]):
        yield ""
        yield from lines
