"""Whole images are lost or repeated, mostly where a batch ends."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from refmap.dataset import Dataset, Images, Integers
from refmap.engine.protocol import Protocol

from ..record import Kind, Parameter
from ..steps.edits import IMAGE_ORDERS, Records, editing, selecting

images = Kind(
    "ignore-rules",
    family="Images are lost or repeated: at an end of the list, at an end of each batch, or to "
    "fill the last batch.",
)

# From the images in order, and a batch's size, to those that are chosen.
Choice = Callable[[Integers, int], Any]

ONCE = "Score every listed image once: keep a short batch, and remove the images that pad one."
BATCH = Parameter((4, 8, 2, 16, 32), (3, 5, 6, 10, 20, 50, 64, 100, 128, 256))
MOST = Parameter((100, 10, 50, 500, 1000), (20, 32, 64, 128, 200, 255, 256))


def short_batch(order: Integers, size: int) -> Integers:
    return order[len(order) // size * size :]


LOST: list[tuple[str, Choice, Parameter | None]] = [
    ("the first image", lambda order, _: order[:1], None),
    ("the last image", lambda order, _: order[-1:], None),
    ("the last of several images", lambda order, _: order[1:][-1:], None),
    ("every image but the first", lambda order, _: order[1:], None),
    ("every image but the last", lambda order, _: order[:-1], None),
    ("every image after the first {}", lambda order, size: order[size:], MOST),
    ("a short batch of under {} images", short_batch, BATCH),
    (
        "a short batch after full ones of {} images",
        lambda order, size: short_batch(order, size) if len(order) > size else order[:0],
        BATCH,
    ),
    ("the first image of each batch of {}", lambda order, size: order[::size], BATCH),
    ("the last image of each full batch of {}", lambda order, size: order[size - 1 :: size], BATCH),
    (
        "the last image of each batch of {}",
        lambda order, size: np.append(order[size - 1 :: size], order[-1:]),
        BATCH,
    ),
    (
        "all but the first image of each batch of {}",
        lambda order, size: np.delete(order, np.s_[::size]),
        BATCH,
    ),
    (
        "all but the last batch of {} images",
        lambda order, size: order[: (len(order) - 1) // size * size],
        BATCH,
    ),
]
REPEATED: list[tuple[str, Choice, Parameter | None]] = [
    ("the first image", lambda order, _: order[:1], None),
    ("the last image", lambda order, _: order[-1:], None),
    ("every image", lambda order, _: order, None),
    (
        "the first images, to fill a multiple of {}",
        lambda order, size: np.resize(order, -len(order) % size),
        BATCH,
    ),
    (
        "the last image, to fill a multiple of {}",
        lambda order, size: np.resize(order[-1:], -len(order) % size),
        BATCH,
    ),
    ("the first image of each later batch of {}", lambda order, size: order[size::size], BATCH),
]


def losing(side: str, order: str, choose: Choice, protocol: Protocol, size: float = 1) -> Protocol:
    def kept(dataset: Dataset, rows: Records) -> Records:
        lost = choose(IMAGE_ORDERS[order](dataset), int(size))
        return rows.where(np.isin(rows.image, lost, invert=True))

    return editing(protocol, side, kept)


def repeating(order: str, choose: Choice, protocol: Protocol, size: float = 1) -> Protocol:
    return selecting(
        protocol, lambda data: with_copies(data, choose(IMAGE_ORDERS[order](data), int(size)))
    )


def with_copies(dataset: Dataset, copied: Integers) -> Dataset:
    """Each copy is an image of its own, after all the others."""
    old = dataset.images
    sources = np.concatenate([np.arange(len(old.ids)), copied])

    def extended(rows: Any) -> Any:
        copy, row = np.nonzero(copied[:, None] == rows.image)
        copies = rows.take(row)
        later = copies.position + (copy + 1) * len(rows)
        return rows.joined([rows, replace(copies, image=len(old.ids) + copy, position=later)])

    new = Images(
        tuple(old.ids[each] for each in sources),
        tuple(old.names[each] for each in sources),
        old.sizes[sources],
        np.concatenate([old.listed_at, np.arange(len(old.ids), len(sources))]),
    )
    return replace(
        dataset,
        images=new,
        objects=extended(dataset.objects),
        detections=extended(dataset.detections),
    )


for order, (which, choose, parameter) in product(IMAGE_ORDERS, LOST):
    for side, lost in (("records", "It loses"), ("detections", "It loses the detections of")):
        images.add(
            f"{lost.removeprefix('It ')} {which} {order}",
            f"{lost} {which}, with the images taken {order}.",
            ONCE,
            "S2",
            partial(losing, side, order, choose),
            parameter=parameter,
            replaces="lost-images",
        )

for order, (which, choose, parameter) in product(IMAGE_ORDERS, REPEATED):
    images.add(
        f"repeats {which} {order}",
        f"It repeats {which}, with the images taken {order}.",
        ONCE,
        "S2",
        partial(repeating, order, choose),
        parameter=parameter,
        replaces="repeated-images",
    )
