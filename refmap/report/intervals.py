"""The paired bootstrap: every model is scored on the same resamples of the images."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..api import Result
from ..dataset import Floats, Identifier
from ..engine.protocol import Protocol, Value
from ..engine.summary import chosen_thresholds
from ..errors import InputError
from ..formats.joining.catalogue import final_ids
from ..terminal import with_progress
from .rankings import Ranking, rankings_of
from .record import Interval
from .resampling import WeightedClass, Weights, mean_over_classes

WITH_INTERVALS = ("AP", "AP50", "AP75")
PERCENTILES = (2.5, 97.5)
RESAMPLES_AT_ONCE, WEIGHTS_AT_ONCE = 100, 2**22  # so that memory is bounded

Samples = dict[str, Floats]  # each metric, in each resample; NaN where it is undefined


@dataclass(frozen=True, eq=False)
class Matched:
    """All that resampling needs of one model's run."""

    protocol: Protocol
    metrics: dict[str, Value]
    image_ids: tuple[Identifier, ...]
    rankings: list[Ranking]


def matched(result: Result) -> Matched:
    # One model's file may keep the id "7" as text, where another's makes it a number.
    image_ids = final_ids(list(result.inputs.dataset.images.ids))
    return Matched(result.run.protocol, result.metrics, image_ids, rankings_of(result))


def all_images(models: Sequence[Matched]) -> list[Identifier]:
    """Where the ground truth has no list of images, a model may name some that another does not."""
    first = models[0].image_ids
    others = {image for model in models for image in model.image_ids}.difference(first)
    return [*first, *sorted(others, key=str)]


def batch_sizes(image_count: int, resample_count: int) -> list[int]:
    step = min(RESAMPLES_AT_ONCE, WEIGHTS_AT_ONCE // max(image_count, 1) + 1)
    return [min(step, resample_count - start) for start in range(0, resample_count, step)]


def drawn_weights(image_count: int, resample_count: int, seed: int) -> Iterator[Weights]:
    """In batches. Only of RandomState does numpy promise the same numbers in every version."""
    random = np.random.RandomState(seed)
    for size in batch_sizes(image_count, resample_count):
        drawn = random.randint(image_count, size=(size, image_count), dtype=np.int32)
        yield np.array([np.bincount(row, minlength=image_count) for row in drawn], dtype=np.int32)


def resampled(models: Sequence[Matched], resample_count: int, seed: int) -> list[Samples]:
    images = all_images(models)
    if not (resample_count and images):
        return [{} for _ in models]
    most_copies = max(int(each.max()) for each in drawn_weights(len(images), resample_count, seed))
    scorers = [scorer_of(model, images, most_copies) for model in models]
    for model, scorer in zip(models, scorers, strict=True):
        check(model, scorer(np.ones((1, len(images)), dtype=np.int32)))

    steps = with_progress("Resampling", batch_sizes(len(images), resample_count))
    batches = [
        [scorer(weights) for scorer in scorers]
        for _, weights in zip(steps, drawn_weights(len(images), resample_count, seed), strict=True)
    ]
    return [
        {name: np.concatenate([batch[name] for batch in own]) for name in own[0]}
        for own in zip(*batches, strict=True)
    ]


def scorer_of(
    model: Matched, images: list[Identifier], most_copies: int
) -> Callable[[Weights], Samples]:
    """From the weights of all the models' images, to this model's metrics."""
    place_of = {image: place for place, image in enumerate(images)}
    places = np.array([place_of[image] for image in model.image_ids], dtype=np.intp)
    protocol, width = model.protocol, len(model.protocol.thresholds)
    classes = [WeightedClass(ranking, protocol, most_copies) for ranking in model.rankings]
    return lambda weights: by_metric(
        protocol, mean_over_classes(classes, weights.take(places, axis=1), width)
    )


def by_metric(protocol: Protocol, by_threshold: Floats) -> Samples:
    return {
        metric.name: by_threshold[:, chosen].mean(axis=1)
        for metric in protocol.metrics
        if metric.name in WITH_INTERVALS and (chosen := chosen_thresholds(protocol, metric))
    }


def check(model: Matched, unweighted: Samples) -> None:
    """A protocol from outside may average in its own way, which weights would not follow."""
    for name, [value] in unweighted.items():
        expected = model.metrics[name]
        if expected is not None and not abs(value - expected) <= 1e-9:
            raise InputError(
                f"{name} under {model.protocol.settings.protocol} is not a plain mean, "
                "so it cannot be resampled: give --bootstrap 0 (bootstrap=0)"
            )


def intervals_of(samples: Samples) -> dict[str, Interval]:
    return {name: interval_of(values[~np.isnan(values)]) for name, values in samples.items()}


def interval_of(values: Floats) -> Interval:
    if not len(values):
        return None
    low, high = np.percentile(values, PERCENTILES).tolist()
    return low, high
