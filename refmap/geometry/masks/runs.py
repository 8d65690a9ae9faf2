"""Run-length masks. pycocotools trusts the runs that it is given, so they are checked here.

Runs go down each column in turn, and alternate between background and mask, background first.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...dataset import Integers
from ..checks import Malformed, lengths_of, refuse_first
from .compression import text_of_runs
from .overlap import Masks

Runs = NDArray[np.int64]

MOST_CHARACTERS = 6  # in one number: pycocotools' arithmetic holds no more
MOST_PIXELS = 2 ** (5 * MOST_CHARACTERS - 1) - 1  # in one image
ENCODE_AGAIN = "encode the mask again, with pycocotools.mask.encode"
BAD_CHARACTER = (
    "the mask's counts have a character that compressed RLE never uses: "
    f"save them with .decode(), not str(), or {ENCODE_AGAIN}"
)


def written_numbers(texts: Sequence[str], rows: Integers) -> tuple[Runs, Integers]:
    """The numbers in all the texts, and where each text's numbers start.

    A character is 48 plus six bits: five of a signed number, lowest first, and "more follow".
    """
    lengths = lengths_of(texts)
    refuse_first(lengths == 0, rows, f"the mask's counts are empty: {ENCODE_AGAIN}")
    ends = lengths.cumsum()
    starts = ends - lengths
    joined = "".join(texts)
    if not joined.isascii():
        refuse_first(np.array([not text.isascii() for text in texts]), rows, BAD_CHARACTER)
    codes = np.frombuffer(joined.encode(), np.uint8) - np.uint8(48)
    refuse_first(np.maximum.reduceat(codes, starts) > 63, rows, BAD_CHARACTER)
    refuse_first(codes[ends - 1] > 31, rows, f"the mask's counts are cut short: {ENCODE_AGAIN}")

    numbers = ((codes[codes < 32].view(np.int8) ^ 16) - 16).astype(np.int64)
    unfinished = (codes > 31).nonzero()[0]
    number_of = unfinished - np.arange(len(unfinished))
    # From each number's highest five bits, which were read above, down to its lowest.
    is_highest = codes[unfinished + 1] < 32
    place, number = unfinished[is_highest], number_of[is_highest]
    for _ in range(MOST_CHARACTERS - 1):
        numbers[number] = numbers[number] * 32 + (codes[place] & 31)
        has_more = codes[place - 1] > 31
        place, number = place[has_more] - 1, number[has_more]
    if len(place):
        row = rows[ends.searchsorted(place[0], side="right")]
        raise Malformed(row, f"a run in the mask is longer than any image: {ENCODE_AGAIN}")
    return numbers, starts - unfinished.searchsorted(starts)


def undo_differences(numbers: Runs, firsts: Integers) -> Runs:
    """From its fourth on, a mask's runs are written as differences from the run two before."""
    written_whole = np.zeros(len(numbers) + 2, dtype=bool)
    written_whole[firsts[:, None] + np.arange(3)] = True
    runs = numbers.copy()
    for parity in (0, 1)[: len(runs)]:
        chain = runs[parity::2]
        restarts = written_whole[parity : len(runs) : 2].nonzero()[0]
        chain[restarts[1:]] -= np.add.reduceat(chain, restarts)[:-1]
        chain.cumsum(out=chain)
    return runs


def check_runs(runs: Runs, firsts: Integers, sizes: Integers, rows: Integers) -> None:
    """The runs of each mask must cover its image exactly."""
    pixels = sizes[:, 0] * sizes[:, 1]
    is_negative = np.minimum.reduceat(runs, firsts) < 0
    refuse_first(is_negative, rows, f"a run in the mask is negative: {ENCODE_AGAIN}")
    # The longest run is looked at too, since a sum could wrap round to the right value.
    is_wrong = np.maximum.reduceat(runs, firsts) > pixels
    is_wrong |= np.add.reduceat(runs, firsts) != pixels
    message = f"the mask's runs do not add up to its height × width: {ENCODE_AGAIN}"
    refuse_first(is_wrong, rows, message)


def set_pixels(runs: Runs, firsts: Integers, sizes: Integers) -> Integers:
    """The sum of each mask's second, fourth and so on runs."""
    at_odd_places = runs.copy()
    at_odd_places[::2] = 0
    sums = np.add.reduceat(at_odd_places, firsts)
    return np.where(firsts % 2 == 0, sums, sizes[:, 0] * sizes[:, 1] - sums)


def columns_spanned(runs: Runs, firsts: Integers, sizes: Integers) -> tuple[Integers, Integers]:
    """From the background before and after each mask: the x of its left and right edges."""
    ends = np.append(firsts[1:], len(runs))
    background_after = runs[ends - 1] * ((ends - firsts) % 2)
    height, width = sizes.T
    return runs[firsts] // height, width - background_after // height


class Checked(NamedTuple):
    """What the runs of some masks show."""

    left: Integers
    right: Integers
    pixels: Integers
    rewritten: dict[int, str]  # by row: texts that had empty runs, without them


def checked(masks: Masks, rows: Integers) -> Checked:
    """These rows are all compressed runs."""
    sizes = masks["size"][rows]
    numbers, firsts = written_numbers(masks["source"][rows].tolist(), rows)
    runs = undo_differences(numbers, firsts)
    check_runs(runs, firsts, sizes, rows)
    is_empty = runs == 0
    is_empty[firsts] = False
    rewritten = {}
    if is_empty.any():
        spans = list(pairwise([*firsts, len(runs)]))
        for index in np.logical_or.reduceat(is_empty, firsts).nonzero()[0]:
            rewritten[int(rows[index])] = text_of_runs(runs[slice(*spans[index])])
    left, right = columns_spanned(runs, firsts, sizes)
    return Checked(left, right, set_pixels(runs, firsts, sizes), rewritten)
