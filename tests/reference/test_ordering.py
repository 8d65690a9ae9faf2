"""Long columns are sorted by another route than short ones, so that route is held to lexsort."""

import numpy as np
import pytest

from refmap.engine.ordering import LONG_COLUMN, order_by, stretches

AWKWARD_FLOATS = [0.0, -0.0, 5e-324, -5e-324, 1e308, -1e308, np.inf, -np.inf, 0.1, -0.1]
AWKWARD_INTEGERS = [0, 1, -1, 2**63 - 1, -(2**63), 2**62]


@pytest.mark.parametrize("seed", range(40))
def test_long_columns_sort_as_lexsort_does(seed):
    chance = np.random.default_rng(seed)
    count = LONG_COLUMN * int(chance.integers(1, 4))
    columns = [
        chance.choice(AWKWARD_FLOATS, count),
        chance.choice(AWKWARD_INTEGERS, count),
        chance.normal(size=count).round(1),
        chance.random(count).astype(np.float32),
        chance.integers(-3, 3, count),
        chance.integers(0, 2**40, count),
        chance.random(count) < 0.5,
        np.zeros(count, dtype=int),
    ]
    keys = [columns[index] for index in chance.permutation(len(columns))[: 1 + seed % 5]]
    before = [key.copy() for key in keys]
    assert np.array_equal(order_by(keys), np.lexsort(keys[::-1]))
    assert all(map(np.array_equal, keys, before))


def test_a_stretch_holds_the_rows_that_start_within_it():
    # The rows start at 0, 1, 2, 11 and 12.
    assert stretches(np.array([1, 1, 9, 1, 1]), 10) == [slice(0, 3), slice(3, 5)]
