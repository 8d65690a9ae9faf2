"""refmap evaluate: the numbers, as a table or as JSON."""

import json
from collections.abc import Iterator
from typing import Any

import click
import numpy as np

from ..api import Result, evaluate
from ..engine.protocol import Metric
from ..geometry import iou_type_named
from ..plain_text import aligned, decimal
from ..terminal import printable
from .options import reading_options, setting_options

FORMAT_VERSION = 1


@click.command()
@click.argument("ground_truth", metavar="GT")
@click.argument("detections", metavar="DT")
@setting_options
@reading_options
@click.option("--literal", is_flag=True, help="Compute by the plain definition, which is slow.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document, with every digit.")
def command(ground_truth: str, detections: str, as_json: bool, **options: Any) -> None:
    """Compute mAP from ground truth (GT) and detections (DT).

    Each is a COCO JSON, CSV or TSV file, or a folder of VOC XML, YOLO or text files.
    A file may be JSON Lines, may end in .gz, or may be - for the standard input.
    """
    result = evaluate(ground_truth, detections, **options)
    if as_json:
        click.echo(json.dumps(document(result), indent=2, allow_nan=False))
    else:
        click.echo("\n".join(map(printable, report(result))))


def document(result: Result) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "metrics": result.metrics,
        "undefined": result.undefined,
        "classes": result.classes,
        "warnings": result.warnings,
        "signature": result.signature,
        "inputs": {
            "counts": result.inputs.counts(),
            "sha256": result.inputs.hashes(),
            "reading": result.inputs.reading(),
        },
    }


def report(result: Result) -> Iterator[str]:
    """The classes come first, so that the headline is still on the screen after many."""
    yield ", ".join(f"{name}: {count:,}" for name, count in result.inputs.counts().items())
    yield ""
    yield from class_table(result)
    yield ""
    yield from aligned(
        [
            [metric.name, decimal(result.metrics[metric.name]), meaning(result, metric)]
            for metric in result.run.protocol.metrics
        ],
        "<><",
    )
    yield ""
    yield result.inputs.reading_in_words()
    yield from (f"warning: {warning}" for warning in result.warnings)
    yield result.signature


def class_table(result: Result) -> Iterator[str]:
    dataset, protocol = result.inputs.dataset, result.run.protocol
    every_size = protocol.metrics[0].size
    names = [
        each.name
        for each in protocol.metrics
        if each.size == every_size and not (each.cap or each.frequency)
    ]
    objects = result.run.classified[every_size].object_counts
    detections = np.bincount(dataset.detections.category, minlength=len(objects)).tolist()
    rows = [
        [printable(name), f"{counted:,}", f"{found:,}", *(decimal(values[each]) for each in names)]
        for (name, values), counted, found in zip(
            result.classes.items(), objects, detections, strict=True
        )
    ]
    header = ["class", "counted objects", "detections", *names]
    yield from aligned([header, *rows], "<".ljust(len(header), ">"))
    if 0 in objects:
        yield "A class with no counted object has no AP, and stays out of the mean."


def meaning(result: Result, metric: Metric) -> str:
    if metric.name in result.undefined:
        return result.undefined[metric.name]
    protocol = result.run.protocol
    overlap = iou_type_named(protocol.settings.iou_type).overlap_name
    lowest, highest = min(protocol.thresholds), max(protocol.thresholds)
    if metric.threshold is not None or lowest == highest:
        parts = [f"{overlap} {metric.threshold or lowest:g}"]
    else:
        parts = [f"{overlap} {lowest:g} to {highest:g}"]
    if metric.size != protocol.metrics[0].size:
        parts.append(f"area {metric.size.lowest:g} to {metric.size.highest:g}")
    elif metric.frequency:
        parts.append(f"classes of frequency {metric.frequency}")
    elif metric.kind == "recall" and protocol.cap:
        parts.append(f"at most {metric.cap or protocol.cap} for each image and class")
    return ", ".join(parts)
