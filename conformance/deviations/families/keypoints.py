"""Slips in OKS: in its points, its scale, its distance or its mean."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Detections, Flags, Floats, Integers, Objects
from refmap.engine.protocol import Protocol, SizeRange
from refmap.geometry.keypoints.overlap import is_labelled, points_of, x_and_y

from ..kinds.shapes import OKS
from ..record import KEYPOINTS, Kind, Parameter
from ..steps.edits import SIDES, Records, editing

keypoints = Kind(
    "geometry",
    iou_types=KEYPOINTS,
    family="Keypoints are rounded, moved or left out, or OKS has another scale, distance, set of "
    "sigmas or divisor.",
)


@dataclass(frozen=True)
class Poses:
    """The two sides of each pair."""

    truth: Objects
    found: Detections
    image_sizes: Floats


def mean_of(terms: Floats, is_compared: Flags, poses: Poses) -> Floats:
    return np.asarray((np.exp(-terms) * is_compared).sum(1) / is_compared.sum(1))


def from_region(
    places: Floats, corner: Floats, size: Floats, grown: tuple[int, int] = (1, 2)
) -> Floats:
    before, beyond = corner - grown[0] * size - places, places - corner - grown[1] * size
    return np.asarray(np.maximum(before, 0) + np.maximum(beyond, 0))


@dataclass(frozen=True)
class Similarity:
    """OKS with a switch for each part."""

    sigmas: Floats
    scale: Callable[[Poses], Floats] = lambda poses: poses.truth.area
    compared: Callable[[Poses], Flags] = lambda poses: is_labelled(poses.truth)
    least_confidence: float = -np.inf  # a detected keypoint below it is put at the origin
    distance: Callable[[Floats], Floats] = lambda offsets: (offsets**2).sum(0)
    variances: Callable[[Floats], Floats] = lambda sigmas: (2 * sigmas) ** 2
    has_points: Callable[[Flags], Any] = lambda compared: compared.any(axis=1)
    region: Callable[[Floats, Floats, Floats], Floats] = from_region
    mean: Callable[[Floats, Flags, Poses], Floats] = mean_of

    def __call__(self, dataset: Dataset, detections: Integers, objects: Integers) -> Floats:
        if not len(objects):
            return np.zeros(0)
        truth = dataset.objects.take(objects)
        poses = Poses(truth, dataset.detections.take(detections), dataset.images.sizes[truth.image])
        places, is_compared = x_and_y(points_of(poses.found)), self.compared(poses)
        has_none = ~self.has_points(is_compared)[:, None]
        around = self.region(places, truth.box.T[:2, :, None], truth.box.T[2:, :, None])
        is_sure = points_of(poses.found)[..., 2] >= self.least_confidence
        offsets = np.where(has_none, around, places * is_sure - x_and_y(points_of(truth)))
        scale = self.scale(poses)[:, None] + np.spacing(1)
        terms = self.distance(offsets) / self.variances(self.sigmas) / scale / 2
        return self.mean(terms, is_compared | has_none, poses)


def comparing(protocol: Protocol, **switches: Any) -> Protocol:
    current = protocol.overlap
    if not isinstance(current, Similarity):
        current = Similarity(np.array(protocol.settings.sigmas))
    return replace(protocol, overlap=replace(current, **switches))


def add(switch: str, template: str, options: dict[str, Any], rules: str = "K1") -> None:
    """It replaces the whole of OKS, and so conflicts with the common mistakes in it."""
    for words, option in options.items():
        mistake = template.format(words)
        keypoints.add(
            mistake.removesuffix("."),
            mistake,
            OKS if rules == "K1" else REGION,
            rules,
            partial(comparing, **{switch: option}),
            replaces=f"oks-{switch} sigmas visibility scale",
        )


REGION = "Without labelled keypoints, measure from the box grown by its own size on every side."


def labelled_extent(poses: Poses) -> Floats:
    places, labelled = x_and_y(points_of(poses.truth)), is_labelled(poses.truth)
    sides = places.max(2, where=labelled, initial=-np.inf) - places.min(
        2, where=labelled, initial=np.inf
    )
    return np.where(labelled.any(1), sides.prod(0), poses.truth.area)


add(
    "scale",
    "OKS is scaled by {}.",
    {
        "the labelled keypoints' extent": labelled_extent,
        "the square root of the area": lambda poses: np.sqrt(poses.truth.area),
        "the square of the area": lambda poses: poses.truth.area**2,
        "the area plus 1": lambda poses: poses.truth.area + 1,
        "the detection's area": lambda poses: poses.found.area,
        "the box's width plus its height": lambda poses: poses.truth.box[:, 2:].sum(1),
        "the box's width squared": lambda poses: poses.truth.box[:, 2] ** 2,
        "the mean of both areas": lambda poses: (poses.found.area + poses.truth.area) / 2,
        "the box's diagonal squared": lambda poses: (poses.truth.box[:, 2:] ** 2).sum(1),
        "the box's longer side squared": lambda poses: poses.truth.box[:, 2:].max(1) ** 2,
        "the image's area": lambda poses: poses.image_sizes.prod(1),
        "1, not by the area": lambda poses: np.ones(len(poses.truth)),
    },
)
add(
    "distance",
    "The squared distance in OKS is {}.",
    {
        "not squared": lambda offsets: np.hypot(*offsets),
        "squared twice": lambda offsets: (offsets**2).sum(0) ** 2,
        "of x alone": lambda offsets: offsets[0] ** 2,
        "of y alone": lambda offsets: offsets[1] ** 2,
        "of x twice": lambda offsets: 2 * offsets[0] ** 2,
        "of y twice": lambda offsets: 2 * offsets[1] ** 2,
        "the square of dx plus dy": lambda offsets: offsets.sum(0) ** 2,
        "the sum of the absolute offsets": lambda offsets: np.abs(offsets).sum(0),
        "dx squared plus dy": lambda offsets: offsets[0] ** 2 + offsets[1],
        "dx squared plus twice dy": lambda offsets: offsets[0] ** 2 + 2 * offsets[1],
        "dx squared plus dx times dy": lambda offsets: offsets[0] * offsets.sum(0),
        "dx squared minus dy squared": lambda offsets: offsets[0] ** 2 - offsets[1] ** 2,
    },
)
add(
    "variances",
    "The sigmas are {}.",
    {
        "doubled but not squared": lambda sigmas: 2 * sigmas,
        "multiplied by 4 and not squared": lambda sigmas: 4 * sigmas,
        "neither doubled nor squared": lambda sigmas: sigmas,
        "in reverse order": lambda sigmas: (2 * sigmas[::-1]) ** 2,
        "in rising order": lambda sigmas: (2 * np.sort(sigmas)) ** 2,
        "one place late": lambda sigmas: (2 * np.roll(sigmas, 1)) ** 2,
        "one place early": lambda sigmas: (2 * np.roll(sigmas, -1)) ** 2,
        "all their mean": lambda sigmas: (2 * sigmas.mean()) ** 2,
        "all the first one": lambda sigmas: (2 * sigmas[0]) ** 2,
        "all 1 over their number": lambda sigmas: (2 / len(sigmas)) ** 2,
        "divided by 10": lambda sigmas: (sigmas / 5) ** 2,
    },
)


def labelled_and(is_kept: Callable[[Floats, Poses], Any]) -> Callable[[Poses], Flags]:
    return lambda poses: is_labelled(poses.truth) & is_kept(points_of(poses.truth), poses)


def is_inside(points: Floats, poses: Poses) -> Any:
    return ((points[..., :2] >= 0) & (points[..., :2] < poses.image_sizes[:, None])).all(2)


add(
    "compared",
    "OKS leaves out {}.",
    {
        "keypoints with x or y at most 0": labelled_and(lambda at, _: (at[..., :2] > 0).all(2)),
        "keypoints with x at most 0": labelled_and(lambda at, _: at[..., 0] > 0),
        "keypoints with x or y below 0": labelled_and(lambda at, _: (at[..., :2] >= 0).all(2)),
        "keypoints at the origin": labelled_and(lambda at, _: at[..., :2].any(2)),
        "keypoints outside the image": labelled_and(is_inside),
        "visible keypoints": labelled_and(lambda at, _: at[..., 2] == 1),
        "the first keypoint": labelled_and(lambda at, _: np.arange(at.shape[1]) > 0),
        "the last keypoint": labelled_and(lambda at, _: np.arange(at.shape[1])[::-1] > 0),
        "keypoints detected with confidence 0": labelled_and(
            lambda _, poses: points_of(poses.found)[..., 2] > 0
        ),
    },
)


def over(count: Callable[[Flags, Poses], Any]) -> Callable[[Floats, Flags, Poses], Floats]:
    def mean(terms: Floats, is_compared: Flags, poses: Poses) -> Floats:
        total: Floats = (np.exp(-terms) * is_compared).sum(1)
        return np.asarray(total / count(is_compared, poses))

    return mean


def visible_count(is_compared: Flags, poses: Poses) -> Any:
    visible = (points_of(poses.truth)[..., 2] > 1).sum(1)
    return np.where(visible, visible, is_compared.sum(1))


add(
    "mean",
    "OKS is {}.",
    {
        "divided by the number of all keypoints": over(lambda compared, _: compared.shape[1]),
        "divided by the number of visible keypoints": over(visible_count),
        "divided by one keypoint too many": over(lambda compared, _: compared.sum(1) + 1),
        "divided by one keypoint too few": over(
            lambda compared, _: np.maximum(compared.sum(1) - 1, 1)
        ),
        "a sum and not a mean": over(lambda *_: 1),
        "summed over all keypoints and divided by the labelled": lambda terms, compared, _: (
            np.exp(-terms).sum(1) / compared.sum(1)
        ),
        "averaged before the exponential": lambda terms, compared, _: np.exp(
            -terms.mean(1, where=compared)
        ),
        "that of the best keypoint": lambda terms, compared, _: (np.exp(-terms) * compared).max(1),
        "a mean in which unlabelled keypoints are perfect": lambda terms, compared, _: np.exp(
            -terms * compared
        ).mean(1),
    },
)
add(
    "region",
    "Around an object without keypoints, the region {}.",
    {
        "is its box": partial(from_region, grown=(0, 1)),
        "is not grown to the right or below": partial(from_region, grown=(1, 1)),
        "is not grown to the left or above": partial(from_region, grown=(0, 2)),
        "has offsets that are not clamped at 0": lambda places, _, size: 0 * places - 3 * size,
        "is grown twice as far to the left and above": partial(from_region, grown=(2, 2)),
        "holds every keypoint": lambda places, *_: 0 * places,
        "is not used, and keypoints are measured from the origin": lambda places, *_: places,
    },
    "K2",
)
add(
    "has_points",
    "The region around the box stands in for the keypoints of an object {}.",
    {
        "with any unlabelled one": lambda compared: compared.all(axis=1),
        "with a single labelled one": lambda compared: compared.sum(axis=1) > 1,
    },
    "K2",
)


@keypoints(
    "Objects with fewer than {} labelled keypoints are ignored.",
    "Ignore an object only if it has no labelled keypoint.",
    "K2",
    kind="ignore-rules",
    replaces="unlabelled",
    parameter=Parameter((2, 3, 4, 5, 10, 17)),
)
def sparsely_labelled_objects_ignored(protocol: Protocol, least: float) -> Protocol:
    def ignored(dataset: Dataset, size: SizeRange) -> Flags:
        is_sparse: Flags = is_labelled(dataset.objects).sum(1) < least
        return protocol.ignored(dataset, size) | is_sparse

    return replace(protocol, ignored=ignored)


MOVES: dict[str, Callable[[Floats], Floats]] = {
    "are cut to whole numbers": np.trunc,
    "are rounded": np.round,
    "have x and y swapped": lambda places: places[..., ::-1],
    "are raised to 0 if negative": lambda places: np.maximum(places, 0),
    "are held in float16": lambda places: places.astype(np.float16),
}


def moving(side: str, move: Callable[[Floats], Floats], protocol: Protocol) -> Protocol:
    """`move` takes the points with their visibilities, and gives their places."""

    def moved(dataset: Dataset, rows: Records) -> Records:
        assert rows.shape is not None
        shape = rows.shape.copy()
        shape["points"][..., :2] = move(shape["points"])
        return replace(rows, shape=shape)

    return editing(protocol, side, moved)


def of_places(move: Callable[[Floats], Floats], points: Floats) -> Floats:
    return move(points[..., :2])


for (how, move), side in product(MOVES.items(), reversed(SIDES)):
    keypoints.add(
        f"keypoints of {side} {how}",
        f"The keypoints of {SIDES[side]} {how}.",
        "Keep keypoints as they are given, as doubles.",
        "K1",
        partial(moving, side, partial(of_places, move)),
        replaces="points",
    )


@keypoints(
    "Detected keypoints of confidence below {} are moved to the origin.",
    "Use every detected keypoint where it is, whatever its confidence.",
    "K1",
    parameter=Parameter((0.5, 0.3, 0.2, 0.1, 0.05, 1)),
)
def unsure_keypoints_zeroed(protocol: Protocol, least: float) -> Protocol:
    return moving("detections", lambda at: at[..., :2] * (at[..., 2:] >= least), protocol)


@keypoints(
    "Detected keypoints of confidence below {} are moved to the origin, where they are compared "
    "with labelled ones.",
    "Use every detected keypoint where it is, whatever its confidence.",
    "K1",
    replaces="sigmas visibility scale",
    parameter=Parameter((0.5, 0.3, 0.2, 0.1, 0.05, 1)),
)
def unsure_keypoints_zeroed_in_distances(protocol: Protocol, least: float) -> Protocol:
    return comparing(protocol, least_confidence=least)
