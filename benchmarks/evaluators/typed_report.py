"""COCO detection metrics over small immutable records. Standard library only."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean

THRESHOLDS = tuple(0.5 + i * ((0.95 - 0.5) / 9) for i in range(10))
BANDS = {"any": (0, 1e10), "small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}


@dataclass(frozen=True)
class Rect:
    left: float
    top: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    def shared_area(self, other: "Rect") -> float:
        right = min(self.left + self.width, other.left + other.width)
        bottom = min(self.top + self.height, other.top + other.height)
        across = right - max(self.left, other.left)
        down = bottom - max(self.top, other.top)
        return across * down if across > 0 and down > 0 else 0.0


@dataclass(frozen=True)
class Annotation:
    image: int
    label: str
    rect: Rect
    area: float
    is_group: bool = False


@dataclass(frozen=True)
class Prediction:
    image: int
    label: str
    rect: Rect
    confidence: float


def _similarity(p: Prediction, a: Annotation) -> float:
    shared = p.rect.shared_area(a.rect)
    whole = p.rect.area if a.is_group else p.rect.area + a.rect.area - shared
    return shared / whole if shared else 0.0


def _score(truth: list, ranked: list, threshold: float, band: str) -> tuple[float, ...] | None:
    """AP and the recalls at 1, 10 and 100 detections for one label."""
    low, high = BANDS[band]
    wanted = [not a.is_group and low <= a.area <= high for a in truth]
    total = sum(wanted)
    if not total:
        return None
    remaining, depth = defaultdict(list), defaultdict(int)
    for n, a in enumerate(truth):
        remaining[a.image].append(n)
    hits, hit_depths = [], []
    for p in ranked:
        depth[p.image] += 1
        if depth[p.image] > 100:
            continue
        options = [(wanted[n], _similarity(p, truth[n]), n) for n in remaining[p.image]]
        options = [o for o in options if o[1] >= threshold]
        if options:
            counts, _, n = max(options)
            if not truth[n].is_group:
                remaining[p.image].remove(n)
            if counts:
                hits.append(1)
                hit_depths.append(depth[p.image])
        elif low <= p.rect.area <= high:
            hits.append(0)
    curve = [(tp / total, tp / k) for k, tp in enumerate(accumulate(hits), 1)]
    ap = fmean(max((p for r, p in curve if r >= i * 0.01), default=0) for i in range(101))
    return ap, *(sum(d <= cap for d in hit_depths) / total for cap in (1, 10, 100))


def report(annotations: Iterable[Annotation], predictions: Iterable[Prediction]) -> dict:
    """Metrics that have no annotation to go by are None."""
    truth, ranked = defaultdict(list), defaultdict(list)
    for a in annotations:
        truth[a.label].append(a)
    for p in sorted(predictions, key=lambda p: (-p.confidence, p.image)):
        ranked[p.label].append(p)
    cells = {
        (band, t): [s for k in truth if (s := _score(truth[k], ranked[k], t, band))]
        for band in BANDS
        for t in THRESHOLDS
    }

    def mean(column: int, band: str = "any", thresholds: tuple = THRESHOLDS) -> float | None:
        values = [s[column] for t in thresholds for s in cells[band, t]]
        return fmean(values) if values else None

    out = {"ap": mean(0), "ap50": mean(0, thresholds=(0.5,)), "ap75": mean(0, thresholds=(0.75,))}
    out |= {"ar_top1": mean(1), "ar_top10": mean(2), "ar_top100": mean(3)}
    for band in ("small", "medium", "large"):
        out |= {f"ap_{band}": mean(0, band), f"ar_{band}": mean(3, band)}
    return out
