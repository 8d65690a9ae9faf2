"""Run-length masks. pycocotools trusts the runs that it is given, so they are checked here.

Runs go down each column in turn, and alternate between background and mask, background first.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...columns import as_objects
from ...dataset import Integers
from ..checks import Malformed, lengths_of, refuse_first
from .column import MaskFields
from .compression import text_of_runs

Runs = NDArray[np.int64]

MOST_CHARACTERS = 6  # in one number: pycocotools' arithmetic holds no more
MOST_PIXELS = 2 ** (5 * MOST_CHARACTERS - 1) - 1  # in one image
ENCODE_AGAIN = "encode the mask again, with pycocotools.mask.encode"
BAD_CHARACTER = (
    "the mask's counts have a character that compressed RLE never uses: "
    f"save them with .decode(), not str(), or {ENCODE_AGAIN}"
)


def end_to_end(texts: Sequence[str], rows: Integers) -> tuple[bytes, Integers]:
    """The texts as one, and the length of each."""
    lengths = lengths_of(texts)
    refuse_first(lengths == 0, rows, f"the mask's counts are empty: {ENCODE_AGAIN}")
    joined = "".join(texts)
    if not joined.isascii():
        refuse_first(np.array([not text.isascii() for text in texts]), rows, BAD_CHARACTER)
    return joined.encode(), lengths


def written_numbers(joined: bytes, lengths: Integers, rows: Integers) -> tuple[Runs, Integers]:
    """The numbers in all the texts, and where each text's numbers start.

    A character is 48 plus six bits: five of a signed number, lowest first, and "more follow".
    """
    ends = lengths.cumsum()
    starts = ends - lengths
    codes = np.frombuffer(joined, np.uint8) - np.uint8(48)
    if codes.max() > 63:
        refuse_first(np.maximum.reduceat(codes, starts) > 63, rows, BAD_CHARACTER)
    refuse_first(codes[ends - 1] > 31, rows, f"the mask's counts are cut short: {ENCODE_AGAIN}")

    numbers = ((codes[codes < 32].view(np.int8) ^ 16) - 16).astype(np.int64)
    unfinished = (codes > 31).nonzero()[0]
    # From each number's highest five bits, which were read above, down to its lowest.
    highest = (codes.take(unfinished + 1) < 32).nonzero()[0]
    place = unfinished.take(highest)
    number = place - highest
    for _ in range(MOST_CHARACTERS - 1):
        numbers[number] = numbers.take(number) * 32 + (codes.take(place) & 31)
        longer = (codes.take(place - 1) > 31).nonzero()[0]
        place, number = place.take(longer) - 1, number.take(longer)
        if not len(place):
            break
    else:
        row = rows[ends.searchsorted(place[0], side="right")]
        raise Malformed(row, f"a run in the mask is longer than any image: {ENCODE_AGAIN}")
    return numbers, starts - unfinished.searchsorted(starts)


def undo_differences(numbers: Runs, firsts: Integers) -> None:
    """From its fourth on, a mask's runs are written as differences from the run two before."""
    is_written_whole = np.zeros(len(numbers) + 2, dtype=bool)
    is_written_whole[firsts[:, None] + np.arange(3)] = True
    written_whole = is_written_whole[:-2].nonzero()[0]
    for parity in (0, 1)[: len(numbers)]:
        chain = numbers[parity::2].copy()  # numpy adds up neighbours several times faster
        restarts = written_whole[written_whole & 1 == parity] >> 1
        chain[restarts[1:]] -= np.add.reduceat(chain, restarts)[:-1]
        numbers[parity::2] = chain.cumsum()


def runs_of(texts: list[bytes]) -> tuple[Runs, Integers]:
    """The runs of one or more checked masks, end to end, and where each mask's runs start."""
    runs, firsts = written_numbers(b"".join(texts), lengths_of(texts), np.arange(len(texts)))
    undo_differences(runs, firsts)
    return runs, firsts


def check_runs(runs: Runs, firsts: Integers, sizes: Integers, rows: Integers) -> None:
    """The runs of each mask must cover its image exactly."""
    pixels = sizes[:, 0] * sizes[:, 1]
    is_wrong = np.add.reduceat(runs, firsts) != pixels
    if runs.view(np.uint64).max() > MOST_PIXELS:  # or negative: either can give the right sum
        is_negative = np.minimum.reduceat(runs, firsts) < 0
        refuse_first(is_negative, rows, f"a run in the mask is negative: {ENCODE_AGAIN}")
        is_wrong |= np.maximum.reduceat(runs, firsts) > pixels
    message = f"the mask's runs do not add up to its height × width: {ENCODE_AGAIN}"
    refuse_first(is_wrong, rows, message)


def where_set(values: Runs, firsts: Integers) -> Runs:
    """Of a value for each run, those of each mask's second, fourth and so on. The rest are 0."""
    is_set = (firsts & 1).astype(np.int8).repeat(np.append(firsts[1:], len(values)) - firsts)
    is_set[1::2] ^= 1
    return values * is_set


def columns_spanned(runs: Runs, firsts: Integers, sizes: Integers) -> tuple[Integers, Integers]:
    """From the background before and after each mask: the x of its left and right edges."""
    ends = np.append(firsts[1:], len(runs))
    background_after = runs[ends - 1] * ((ends - firsts) % 2)
    height, width = sizes.T
    return runs[firsts] // height, width - background_after // height


def checked(texts: Sequence[str], sizes: Integers, rows: Integers) -> MaskFields:
    """One or more masks of these compressed runs. `rows` name them in a refusal."""
    joined, lengths = end_to_end(texts, rows)
    runs, firsts = written_numbers(joined, lengths, rows)
    undo_differences(runs, firsts)
    check_runs(runs, firsts, sizes, rows)
    left, right = columns_spanned(runs, firsts, sizes)
    source, ends = as_objects([joined]).repeat(len(rows)), lengths.cumsum()
    starts = ends - lengths

    is_empty = runs == 0
    is_empty[firsts] = False
    if is_empty.any():
        spans = list(pairwise([*firsts, len(runs)]))
        for index in np.logical_or.reduceat(is_empty, firsts).nonzero()[0]:
            source[index] = text_of_runs(runs[slice(*spans[index])]).encode()
            starts[index], ends[index] = 0, len(source[index])
    return {
        "source": source,
        "span": np.column_stack([starts, ends]),
        "size": sizes,
        "pixels": np.add.reduceat(where_set(runs, firsts), firsts),
        "left": left,
        "right": right,
        "tallest": sizes[:, 0],
    }
