"""A metric is read at another threshold, size or cap, or the thresholds or caps are a little off.

Such a slip often reaches one metric only, which diagnosis finds and says.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from refmap.dataset import Dataset, Integers
from refmap.engine.ordering import by_image, by_image_and_class, places_within
from refmap.engine.protocol import Metric, Protocol

from ..kinds.cap import COCO_CAP
from ..kinds.matching import turns_by_rising_score
from ..kinds.reporting import NAMES, swapping
from ..kinds.size_rules import BOUNDS, moving_bounds
from ..kinds.thresholds import TEN, defaulting_to, moving
from ..record import Kind, Parameter
from ..steps.edits import keeping_detections, places_in_order

metrics = Kind(
    "reporting",
    family="A metric is read at another threshold, size range or cap, or the thresholds or the "
    "caps are a little off.",
)

THRESHOLDS = "Compare the overlap with each threshold that is asked for, as it is."


def reading_each(change: Callable[[Metric], Metric], protocol: Protocol) -> Protocol:
    return replace(protocol, metrics=tuple(map(change, protocol.metrics)))


@metrics("Values are read at the threshold {}.", NAMES, "C12", parameter=Parameter(TEN))
def read_at_one_threshold(protocol: Protocol, threshold: float) -> Protocol:
    return reading_each(lambda metric: metric._replace(threshold=threshold), protocol)


@metrics(
    "A metric of one threshold is read at the place {} in the list of thresholds, from 0.",
    NAMES,
    "C12",
    parameter=Parameter(tuple(range(10))),
)
def read_at_a_fixed_place(protocol: Protocol, place: float) -> Protocol:
    there = protocol.thresholds[min(int(place), len(protocol.thresholds) - 1)]
    return reading_each(lambda each: each._replace(threshold=each.threshold and there), protocol)


@metrics("Values are means over all thresholds.", NAMES, "C12")
def read_over_all_thresholds(protocol: Protocol) -> Protocol:
    return reading_each(lambda metric: metric._replace(threshold=None), protocol)


@metrics("The AP metrics hold recall.", NAMES, "C12", replaces="names")
def ar_reported_as_ap(protocol: Protocol) -> Protocol:
    return reading_each(lambda metric: metric._replace(kind="recall"), protocol)


def in_size(name: str, protocol: Protocol) -> Protocol:
    sizes = {each.size.name: each.size for each in protocol.metrics}
    return reading_each(lambda metric: metric._replace(size=sizes.get(name, metric.size)), protocol)


for name, size in {"all": "all", "s": "small", "m": "medium", "l": "large"}.items():
    mistake = f"Values are those for {size} objects."
    metrics.add(f"read for {size} objects", mistake, NAMES, "C9", partial(in_size, name))


SWAPS = {
    "small and medium objects": (("APs", "APm"), ("ARs", "ARm")),
    "the two smaller caps": (("AR1", "AR10"),),
    "the two larger caps": (("AR10", "AR100"),),
    "the smallest and largest caps": (("AR1", "AR100"),),
}


def swapped(pairs: tuple[tuple[str, str], ...], protocol: Protocol) -> Protocol:
    return swapping(protocol, *pairs)


for things, pairs in SWAPS.items():
    mistake = f"The values for {things} are under each other's names."
    change = partial(swapped, pairs)
    metrics.add(f"{things} swapped", mistake, NAMES, "C12", change, replaces="names")


def moving_bound(end: str, side: int, protocol: Protocol, to: float) -> Protocol:
    def moved(bound: float) -> float:
        return to**2 if bound == side**2 else bound

    return moving_bounds(protocol, *((moved, float) if end == "lower" else (float, moved)))


for end in ("lower", "upper"):
    for side, near in ((32, (16, 23, 24, 30, 31, 33, 36, 64, 96)), (96, (32, 64, 69, 128))):
        nothing = (0,) if end == "lower" else (1e5,)
        metrics.add(
            f"{end} bound of {side} moved",
            f"Where {side}² is a size range's {end} bound, it is {{}}² instead.",
            BOUNDS,
            "C9",
            partial(moving_bound, end, side),
            kind="ignore-rules",
            parameter=Parameter(
                (*near, *nothing), (90, 92, 94, 95, 97, 98, 99, 100) if side == 96 else ()
            ),
        )


@metrics(
    "{} is added to each threshold.",
    THRESHOLDS,
    "C2 V2",
    kind="thresholds",
    replaces="threshold-doubles",
    parameter=Parameter(
        tuple(
            sign * by for by in (0.05, 0.01, 0.005, 1e-3, 1e-4, 0.1, 0.2, 0.25) for sign in (1, -1)
        )
    ),
)
def thresholds_shifted(protocol: Protocol, by: float) -> Protocol:
    return moving(protocol, lambda threshold: threshold + by)


@metrics(
    "Every match needs an overlap of {}, whatever the threshold.",
    THRESHOLDS,
    "C2 V2",
    kind="thresholds",
    replaces="thresholds",
    parameter=Parameter(
        (0.5, 0.95, 0.75, 0.7, 0.3, 0.25, 0.1, 1e-300), spell=lambda at: f"{at:.2f}"
    ),
)
def threshold_fixed(protocol: Protocol, threshold: float) -> Protocol:
    return moving(protocol, lambda _: threshold)


LISTS = {
    "start at 0.55": TEN[1:],
    "go in steps of 0.1": TEN[::2],
    "are ten from 0.5 to 1": tuple(0.5 + step / 18 for step in range(10)),
    "are ten from 0.5 to 0.9": tuple(0.5 + step * 0.4 / 9 for step in range(10)),
    "are nine from 0.5 to 0.95": tuple(0.5 + step * 0.45 / 8 for step in range(9)),
    "are eleven from 0.5 to 0.95": tuple(0.5 + step * 0.045 for step in range(11)),
    "are ten from 0.5 to 0.905": tuple(0.5 + step * 0.045 for step in range(10)),
}
for how, others in LISTS.items():
    metrics.add(
        f"thresholds {how}",
        f"The thresholds {how}.",
        "Use the ten doubles of numpy.linspace(0.5, 0.95, 10).",
        "C2",
        partial(defaulting_to, others=others),
        kind="thresholds",
        replaces="thresholds",
    )

cap = partial(metrics, fix=COCO_CAP, rules="C5", kind="cap", replaces="cap-groups")


@cap("Each cap admits {} more than it should.", parameter=Parameter((1, -1)))
def caps_off_by_one(protocol: Protocol, by: float) -> Protocol:
    return replace(protocol, places=lambda data: protocol.places(data) - int(by))


@cap("Each cap but the largest admits {} more than it should.", parameter=Parameter((1, -1)))
def smaller_caps_off_by_one(protocol: Protocol, by: float) -> Protocol:
    def moved(metric: Metric) -> Metric:
        return metric._replace(cap=metric.cap and metric.cap + int(by))

    return reading_each(moved, protocol)


@cap("Recall is read at a cap of {}.", parameter=Parameter((1, 10)))
def recall_read_at_one_cap(protocol: Protocol, most: float) -> Protocol:
    return reading_each(lambda metric: metric._replace(cap=int(most)), protocol)


def worst_first(dataset: Dataset) -> Integers:
    groups = by_image_and_class(dataset).detections
    return places_in_order(groups, dataset.detections.score.argsort(kind="stable"))


def running_on(dataset: Dataset) -> Integers:
    found = dataset.detections
    return places_in_order(found.category, found.image.argsort(kind="stable"))


PLACES: dict[str, Callable[[Dataset], Integers]] = {
    "keep the lowest scores": worst_first,
    "count a class over all images": lambda data: places_within(data.detections.category),
    "count on from one image into the next": running_on,
    "keep the first detections of an image in the file, over all classes": lambda data: (
        places_in_order(by_image(data).detections, data.detections.position.argsort())
    ),
}
for how, places in PLACES.items():
    capping = partial(replace, places=places)
    details = {"kind": "cap", "replaces": "cap-groups"}
    metrics.add(f"caps {how}", f"The caps {how}.", COCO_CAP, "C5", capping, **details)


@cap(
    "Each image's detections are sorted by rising score, for the caps and for matching.",
    replaces="cap-groups turns",
)
def images_sorted_ascending(protocol: Protocol) -> Protocol:
    return replace(turns_by_rising_score(protocol), places=worst_first)


@cap("The largest cap keeps the lowest scores.")
def largest_cap_keeps_the_worst(protocol: Protocol) -> Protocol:
    return keeping_detections(protocol, lambda data: worst_first(data) < (protocol.cap or 1e18))
