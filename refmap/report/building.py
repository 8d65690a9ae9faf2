"""The one call: ground truth and some models' detections in, a Report out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..api import Result, evaluate
from ..engine.protocol import Value
from ..errors import InputError
from ..explain.confidence import checked_confidence
from ..geometry import iou_type_named
from ..terminal import with_progress
from .confusion import confusion_of
from .curves import curves_of
from .errors import errors_of, less, near_pairs
from .intervals import Matched, Samples, all_images, intervals_of, matched, resampled
from .output import Report
from .rankings import rows_of
from .record import Difference, Model
from .sentences import NOTHING, RARE_BELOW

DEFAULT_RESAMPLES = 1000
FEWEST_RESAMPLES, MOST_RESAMPLES = 40, 1_000_000  # of fewer, 2.5 % is less than one resample


def make_report(
    ground_truth: Any,
    *detections: Any,
    names: Sequence[str] | None = None,
    bootstrap: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    at_confidence: float | None = None,
    overlaps: Sequence[Any] | None = None,
    **options: Any,
) -> Report:
    """Score one or more models on one ground truth, and compare each later one with the first.

    `bootstrap` is the number of resamples, or 0 for no intervals. The confusion matrix is taken
    `at_confidence`, or else where each model's F1 is best. `names` and `overlaps` have an entry
    for each model. Every other option is that of `refmap.evaluate`.
    """
    check(detections, bootstrap, seed, names=names, overlaps=overlaps)
    if len(detections) > 1 and is_read_once(ground_truth):
        raise InputError("the ground truth is read for each model, so it cannot be a stream")
    confidence = None if at_confidence is None else checked_confidence(at_confidence)
    labels = distinct(list(map(str, names)) if names else names_of(detections))
    models, runs, signatures, counts = [], [], [], []
    for index in with_progress("Evaluating", range(len(detections))):
        given = overlaps[index] if overlaps else None
        result = evaluate(ground_truth, detections[index], overlaps=given, **options)
        models.append(model_of(labels[index], result, confidence))
        runs.append(matched(result))
        signatures.append(result.signature)
        counts.append(object_counts_of(result))
        del result  # so that only one model's data is in memory

    refuse_other_objects(labels, counts)
    samples = resampled(runs, bootstrap, seed)
    signature = " | ".join(dict.fromkeys(part for each in signatures for part in each.split(" | ")))
    return Report(
        models=[
            replace(model, intervals=intervals_of(own))
            for model, own in zip(models, samples, strict=True)
        ],
        differences=[
            difference(model, models[0], {name: own[name] - samples[0][name] for name in own})
            for model, own in zip(models[1:], samples[1:], strict=True)
        ],
        resamples=int(bootstrap),
        seed=int(seed),
        image_count=len(all_images(runs)),
        object_counts=counts[0],
        rare_classes=rare_classes(counts[0], runs[0]),
        overlap_name=iou_type_named(runs[0].protocol.settings.iou_type).overlap_name,
        signature=f"{signature} | bootstrap={bootstrap} | seed={seed}" if bootstrap else signature,
    )


def check(detections: Sequence[Any], bootstrap: Any, seed: Any, **lists: Any) -> None:
    if not detections:
        raise InputError("a report needs the detections of at least one model")
    is_whole = isinstance(bootstrap, Integral)
    if not is_whole or not (bootstrap == 0 or FEWEST_RESAMPLES <= bootstrap <= MOST_RESAMPLES):
        raise InputError(
            f"bootstrap must be from {FEWEST_RESAMPLES} to {MOST_RESAMPLES:,} resamples, "
            f"or 0 for no intervals, not {bootstrap!r}"
        )
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
        raise InputError(f"seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}")
    for name, given in lists.items():
        if given and (not isinstance(given, list | tuple) or len(given) != len(detections)):
            raise InputError(
                f"give a list of {name} with one for each of the {len(detections)} model(s)"
            )


def is_read_once(given: Any) -> bool:
    if isinstance(given, str | PathLike):
        return given == "-" or Path(given).is_fifo()
    return isinstance(given, Iterator)


def names_of(detections: Sequence[Any]) -> list[str]:
    """Each file's name, with as many of its folders as it takes to tell the models apart."""
    if not all(isinstance(each, str | PathLike) for each in detections):
        return [f"model {number + 1}" for number in range(len(detections))]
    paths = [Path(fspath(each)).absolute() for each in detections]
    parts = [(*path.parent.parts[1:], path.stem if path.is_file() else path.name) for path in paths]
    for depth in range(1, max(map(len, parts)) + 1):
        names = ["/".join(each[-depth:]) for each in parts]
        if len(set(names)) == len(set(paths)):
            return names
    return [path.name for path in paths]


def distinct(names: list[str]) -> list[str]:
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({number + 1})" for number, name in enumerate(names)]


def model_of(name: str, result: Result, confidence: float | None) -> Model:
    focus, best = result.explain.focus, result.explain.best_f1().confidence
    pairs, listed = near_pairs(focus), result.inputs.dataset.detections
    list_order = rows_of(focus.dataset.detections.position, listed.position)
    return Model(
        name=name,
        metrics=result.metrics,
        intervals={},
        classes=result.classes,
        errors=errors_of(focus, pairs, list_order),
        confusion=confusion_of(focus, pairs, best if confidence is None else confidence),
        curves=curves_of(focus, best),
        warnings=result.warnings,
        sha256=result.inputs.hashes(),
    )


def object_counts_of(result: Result) -> dict[str, int]:
    return dict(zip(result.classes, result.explain.focus.classified.object_counts, strict=True))


def refuse_other_objects(names: list[str], counts: list[dict[str, int]]) -> None:
    """A model's files can bear on which images are scored, and then no difference is fair."""
    totals = [sum(each.values()) for each in counts]
    for name, own, total in zip(names, counts, totals, strict=True):
        if Counter(own) != Counter(counts[0]):
            raise InputError(
                f"{names[0]} and {name} are not scored on the same objects ({totals[0]:,} and "
                f"{total:,}): name the images to score with --image-set (image_set=)"
            )


def rare_classes(object_counts: dict[str, int], run: Matched) -> list[str]:
    scored = zip(
        [name for name, count in object_counts.items() if count], run.rankings, strict=True
    )
    return [name for name, own in scored if len(np.unique(own.object_images)) < RARE_BELOW]


def difference(model: Model, baseline: Model, samples: Samples) -> Difference:
    intervals = intervals_of(samples)
    return Difference(
        model=model.name,
        baseline=baseline.name,
        metrics=each_less(model.metrics, baseline.metrics),
        intervals=intervals,
        is_clear={
            name: ends is not None and (ends[0] > NOTHING or ends[1] < -NOTHING)
            for name, ends in intervals.items()
        },
        classes={
            name: each_less(values, baseline.classes.get(name, {}))
            for name, values in model.classes.items()
        },
    )


def each_less(values: Mapping[str, Value], others: Mapping[str, Value]) -> dict[str, Value]:
    return {name: less(value, others.get(name)) for name, value in values.items()}
