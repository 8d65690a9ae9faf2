"""The part of a run that is being looked at, and finding things in it by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import PurePath

import numpy as np

from ..dataset import Dataset, Identifier, Integers
from ..engine.curves import Outcomes
from ..engine.protocol import Classified, Metric, Protocol
from ..engine.summary import chosen_thresholds
from ..errors import InputError
from ..result import Evaluation

SIZE_WORDS = {"small": "s", "medium": "m", "large": "l"}


@dataclass(frozen=True, eq=False)
class Focus:
    """One IoU threshold of one size range."""

    classified: Classified
    threshold_index: int

    @property
    def protocol(self) -> Protocol:
        return self.classified.matching.protocol

    @property
    def dataset(self) -> Dataset:
        return self.classified.matching.dataset

    @property
    def threshold(self) -> float:
        return self.protocol.thresholds[self.threshold_index]

    @property
    def size(self) -> str:
        return self.classified.matching.size.name

    @property
    def outcomes(self) -> Outcomes:
        outcomes: Outcomes = self.classified.outcomes[self.threshold_index]
        return outcomes

    @cached_property
    def matched_objects(self) -> Integers:
        """For each detection, the object that it took, or −1."""
        matches = self.classified.matching.matches
        matches = matches.where(matches.threshold == self.threshold_index)
        objects = np.full(len(self.outcomes), -1)
        objects[matches.detection] = matches.object
        return objects


def focus_on(result: Evaluation, iou: float | None, size: str | None) -> Focus:
    """By default all sizes, at IoU 0.5 or else at the first threshold."""
    protocol = result.run.protocol
    sizes = list(result.run.classified)
    named = [each for each in sizes if size is None or each.name == size]
    word = str(size).lower()
    named = named or [each for each in sizes if each.name == SIZE_WORDS.get(word, word)]
    if not named:
        names = ", ".join(each.name for each in sizes)
        raise InputError(f"size range {size!r} is not known: use one of {names}")
    if named[0] != sizes[0] and not result.inputs.dataset.is_in_pixels:
        raise InputError("size ranges need pixels: the boxes are normalised, so give image sizes")

    wanted = Metric("AP", "precision", named[0], threshold=0.5 if iou is None else iou)
    indices = chosen_thresholds(protocol, wanted)
    if not indices and iou is not None:
        used = ", ".join(f"{each:g}" for each in protocol.thresholds)
        raise InputError(f"the run has no IoU threshold {iou:g}: use one of {used}, or add it")
    return Focus(result.run.classified[named[0]], indices[0] if indices else 0)


def index_of(wanted: Identifier, names: Sequence[str], ids: Sequence[Identifier], kind: str) -> int:
    """By name, by id, or by name in any letter case and without its folder or extension."""
    text = str(wanted)
    by_name = [index for index, name in enumerate(names) if name == text]
    by_id = [index for index, each in enumerate(ids) if str(each) == text]
    found = (by_name or by_id) if isinstance(wanted, str) else (by_id or by_name)
    found = found or [
        index for index, name in enumerate(names) if text.casefold() in spellings(name.casefold())
    ]
    if len(found) > 1:
        listed = ", ".join(str(ids[index]) for index in found[:5])
        raise InputError(f"more than one {kind} is called {text!r}: give its id ({listed})")
    if not found:
        hints = ", ".join(map(repr, get_close_matches(text, names) or names[:3]))
        remedy = f"use one such as {hints}" if hints else "the data has none"
        raise InputError(f"no {kind} has the name or id {text!r}: {remedy}")
    return found[0]


def spellings(name: str) -> tuple[str, ...]:
    path = PurePath(name)
    return name, path.name, path.stem
