"""One whole run of `identify`, for the command line and for Python."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from refmap.errors import InputError
from refmap.formats import Inputs, ReadOptions, read, review
from refmap.protocols import PROTOCOLS, build_protocol, checked_settings, protocols_for
from refmap.settings import Settings

from ..progress import Progress
from .findings import findings
from .names import number_in
from .record import Identification
from .reported import Reported
from .search import Search
from .trials import Trials

MOST_FOR_EVERY_WAY = 10_000  # detections; with more, the search ends at the likeliest fit


def identified(
    ground_truth: Any,
    detections: Any,
    numbers: Sequence[Reported],
    *,
    protocol: str | None,
    iou_type: str,
    iou_thresholds: Any,
    sigmas: Any,
    reading: ReadOptions,
    is_thorough: bool,
    progress: Progress,
) -> Identification:
    names = [protocol] if protocol else PROTOCOLS
    given = {"iou_thresholds": iou_thresholds, "sigmas": sigmas}
    chosen = [checked_settings(name, iou_type, **given) for name in names]
    inputs = read(ground_truth, detections, iou_type, reading)
    chosen = [replace(each, sigmas=each.sigmas or inputs.sigmas) for each in chosen]
    protocols, warnings = those_that_apply(chosen, inputs)
    named = [each.metrics[0] for each in numbers if len(each.metrics) == 1]
    refuse_unknown_metrics(named, protocols, inputs)
    search = Search(Trials(inputs.dataset, named, progress), protocols, numbers)
    is_small = len(inputs.dataset.detections) <= MOST_FOR_EVERY_WAY
    return findings(search, search.run(is_thorough or is_small), warnings)


def those_that_apply(chosen: list[Settings], inputs: Inputs) -> tuple[list[Settings], list[str]]:
    """The data's own protocol comes first, and the warnings are its own, as from evaluate.

    Raises the first refusal if every protocol refuses the data.
    """
    own = protocols_for(inputs.origins[0].made_for)
    chosen = sorted(chosen, key=lambda each: each.protocol not in own)
    warnings, refusals = {}, []
    for settings in chosen:
        try:
            warnings[settings] = review(inputs, build_protocol(settings).settings)
        except InputError as refusal:
            refusals.append(refusal)
    if not warnings:
        raise refusals[0]
    return list(warnings), next(iter(warnings.values()))


def refuse_unknown_metrics(named: list[str], protocols: list[Settings], inputs: Inputs) -> None:
    """Any threshold or cap can be computed; any other metric must be some protocol's own."""
    tables = [build_protocol(settings).metrics for settings in protocols]
    known = {each.name: each.size != table[0].size for table in tables for each in table}
    for name in named:
        if name not in known and number_in(name) is None:
            raise InputError(f"there is no metric {name} here: use one of {', '.join(known)}")
        if known.get(name) and not inputs.dataset.is_in_pixels:
            raise InputError(f"{name} needs areas in pixels: give --image-sizes")
