"""The doubles and the mask coding that the specification spells out are the authority's."""

import math
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask as coding
from pycocotools.cocoeval import Params

HEIGHT, WIDTH = 12, 16


def test_c3_thresholds():
    formula = [i * ((0.95 - 0.5) / 9) + 0.5 for i in range(9)] + [0.95]
    listed = [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.8999999999999999, 0.95]
    assert formula == listed == Params("bbox").iouThrs.tolist()


def test_c11_levels():
    levels = Params("bbox").recThrs.tolist()
    assert levels == [i * 0.01 for i in range(101)]
    assert all(level >= i / 100 for i, level in enumerate(levels))
    above = [i for i, level in enumerate(levels) if level > i / 100]
    assert above == [35, 41, 47, 57, 69, 70, 82, 83, 94, 95]


def test_k1_sigmas():
    pairs = [0.25, 0.35, 0.79, 0.72, 0.62, 1.07, 0.87, 0.89]
    tenfold = [0.26, *(sigma for sigma in pairs for _ in ("left", "right"))]
    assert [sigma / 10 for sigma in tenfold] == Params("keypoints").kpt_oks_sigmas.tolist()


def points_of_edge(start, end):
    """M2, step 2."""
    if abs(end[1] - start[1]) > abs(end[0] - start[0]):
        return [point[::-1] for point in points_of_edge(start[::-1], end[::-1])]
    if start[0] > end[0]:
        return points_of_edge(end, start)[::-1]
    extent = end[0] - start[0]
    slope = (end[1] - start[1]) / extent if extent else 0
    return [(start[0] + t, int(start[1] + slope * t + 0.5)) for t in range(extent + 1)]


def drawn(vertices):
    """M2, steps 1 and 3."""
    scaled = [(int(5 * x + 0.5), int(5 * y + 0.5)) for x, y in vertices]
    points = [point for edge in pairwise([*scaled, scaled[0]]) for point in points_of_edge(*edge)]
    pixels = np.zeros((HEIGHT, WIDTH), dtype=bool)
    for first, second in pairwise(points):
        column, remainder = divmod(min(first[0], second[0]), 5)
        if first[0] != second[0] and remainder == 2 and 0 <= column < WIDTH:
            pixels[max(0, math.ceil((min(first[1], second[1]) - 2) / 5)) :, column] ^= True
    return pixels


def runs_in(text):
    """M2, a string of runs."""
    runs, number, digits = [], 0, 0
    for code in (ord(character) - 48 for character in text):
        number += (code & 31) * 32**digits
        digits += 1
        if not code & 32:
            number -= 32**digits if code & 16 else 0
            runs.append(number + (runs[-2] if len(runs) >= 3 else 0))
            number = digits = 0
    return runs


coordinate = st.integers(-50, 200).map(lambda tenths: tenths / 10)


@given(st.lists(st.tuples(coordinate, coordinate), min_size=3, max_size=6))
def test_m2_polygons_and_strings(vertices):
    polygon = [value for vertex in vertices for value in vertex]
    (encoded,) = coding.frPyObjects([polygon], HEIGHT, WIDTH)
    runs = runs_in(encoded["counts"].decode())
    inside = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
    assert inside.tolist() == drawn(vertices).ravel(order="F").tolist()
